#include <QJsonArray>
#include <bit>
#include <random>

#include "convert/tokens.h"
#include "support/conversion.h"
#include "text/tokenizer.h"

using namespace qs;
using namespace qs::test;

namespace {

using Ids = std::vector<text::Token>;

struct Entry {
    std::string text;
    float score = 0;
    convert::TokenType type = convert::Normal;
};

// "bc" is merged before "ab", though it comes after it. The last of the 264 rows has no token.
enum Id { Unknown, Bos, Eos, FirstByte, Space = FirstByte + 256, Ab, Bc, B, Spare };

std::vector<Entry> entries() {
    std::vector<Entry> list = {
        {"<unk>", 0, convert::Unknown}, {"<s>", 0, convert::Control}, {"</s>", 0, convert::Control}};
    for (int byte = 0; byte < 256; ++byte)
        list.push_back({fmt::format("<0x{:02X}>", byte), 0, convert::Byte});
    list.insert(list.end(), {{"▁", -3}, {"ab", -2}, {"bc", -1}, {"b", -4}});
    return list;
}

std::string varint(uint64_t number) {
    return number < 128 ? std::string(1, static_cast<char>(number))
                        : static_cast<char>(number | 128) + varint(number >> 7);
}

std::string numberField(int field, uint64_t number) {
    return varint(field << 3) + varint(number);
}

std::string bytesField(int field, const std::string& bytes) {
    return varint(field << 3 | 2) + varint(bytes.size()) + bytes;
}

/// By default it is BPE, and keeps runs of spaces.
std::string modelFile(const std::string& trainer = numberField(3, 2),
                      const std::string& normalizer = numberField(4, 0)) {
    std::string file;
    for (const auto& [text, score, type] : entries()) {
        const auto bits = std::bit_cast<std::array<char, 4>>(score);
        file += bytesField(1, bytesField(1, text) + varint(2 << 3 | 5) +
                                  std::string(bits.data(), bits.size()) + numberField(3, type));
    }
    return file + bytesField(2, trainer) + bytesField(3, normalizer);
}

/// With a tokenizer.json like Llama 2's.
TinyCheckpoint checkpoint() {
    TinyCheckpoint model;
    QJsonObject vocab;
    for (const Entry& entry : entries()) vocab.insert(QString::fromStdString(entry.text), vocab.count());
    model.tokenizer = jsonObject(R"({
        "added_tokens": [{"id": 1, "content": "<s>", "special": true}, {"id": 2, "content": "</s>", "special": true}],
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"},
            {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}]}})");
    model.tokenizer["model"] = QJsonObject{{"type", "BPE"},
                                           {"byte_fallback", true},
                                           {"unk_token", "<unk>"},
                                           {"vocab", vocab},
                                           {"merges", QJsonArray{"b c", QJsonArray{"a", "b"}}}};
    model.tokenizerConfig = jsonObject(R"({"bos_token": "<s>", "eos_token": {"content": "</s>"}})");
    model.generation = {};
    return model;
}

void addToVocabulary(TinyCheckpoint& model, const char* json) {
    QJsonObject bpe = model.tokenizer["model"].toObject();
    bpe["vocab"] = patched(bpe["vocab"].toObject(), json);
    model.tokenizer["model"] = bpe;
}

Files withModelFile(const TinyCheckpoint& model, const std::string& bytes = modelFile()) {
    Files files = model.files();
    files["tokenizer.model"] = bytes;
    return files;
}

Files withModelFileAlone(const std::string& bytes = modelFile()) {
    Files files = withModelFile(checkpoint(), bytes);
    files.erase("tokenizer.json");
    return files;
}

Ids idsOf(const Files& files, const char* text) {
    return text::Tokenizer(converted(files)->metadata()).encode(text, true);
}

bool notes(const Files& files, const char* part) {
    const auto all = notesOn(files);
    return all.size() == 1 && all[0].contains(part);
}

}  // namespace

class SentencePieceTest : public QObject {
    Q_OBJECT

private slots:
    void eitherFileGivesTheSameTokens() {
        for (const Files& files : {checkpoint().files(), withModelFile(checkpoint()), withModelFileAlone()}) {
            QCOMPARE(idsOf(files, "abc ab</s>"), (Ids{Space, FirstByte + 'a', Bc, Space, Ab, Eos}));
            QVERIFY(notesOn(files).empty());
            const auto file = converted(files);
            const gguf::Metadata& metadata = file->metadata();
            QCOMPARE(metadata.string("tokenizer.ggml.model"), "llama");
            QCOMPARE(metadata.integer("tokenizer.ggml.bos_token_id"), Bos);
            QCOMPARE(metadata.boolean("tokenizer.ggml.add_bos_token"), true);
            QCOMPARE(metadata.find("tokenizer.ggml.tokens")->string(Spare), "[PAD263]");
            const gguf::Value& types = *metadata.find("tokenizer.ggml.token_type");
            QCOMPARE(types.integer(Unknown), 2);
            QCOMPARE(types.integer(FirstByte), 6);
            QCOMPARE(types.integer(Spare), 5);
        }
    }

    void scoresComeFromTheModelFileUnlessItIsStale() {
        const auto scoreOfB = [](const Files& files) {
            return converted(files)->metadata().find("tokenizer.ggml.scores")->number(B);
        };
        TinyCheckpoint model = checkpoint();
        QCOMPARE(scoreOfB(withModelFile(model)), -4);

        addToVocabulary(model, R"({"z": 263})");
        QCOMPARE(scoreOfB(withModelFile(model)), -2);
        QCOMPARE(idsOf(withModelFile(model), "z"), (Ids{Space, Spare}));
        QVERIFY(notes(withModelFile(model), "tokenizer.model has other tokens"));
    }

    void theSpacePrefixFollowsTheFiles() {
        QCOMPARE(idsOf(withModelFileAlone(modelFile(numberField(3, 2), numberField(3, 0))), "b"), Ids{B});
        TinyCheckpoint model = checkpoint();
        model.tokenizer = patched(model.tokenizer, R"({"normalizer": null, "pre_tokenizer":
            {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "first"}})");
        QCOMPARE(idsOf(model.files(), "b"), (Ids{Space, B}));
        QVERIFY(notes(model.files(), "Metaspace"));
        model.tokenizer = patched(model.tokenizer, R"({"pre_tokenizer":
            {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never"}})");
        QCOMPARE(idsOf(model.files(), "b"), Ids{B});

        model = checkpoint();
        model.tokenizerConfig["add_prefix_space"] = false;
        QCOMPARE(idsOf(model.files(), "b"), Ids{B});
    }

    void gemmaHasRunsOfSpacesAndATokenTooMany() {
        TinyCheckpoint model = checkpoint();
        model.tokenizer = patched(model.tokenizer, R"({
            "normalizer": {"type": "Replace", "pattern": {"String": " "}, "content": "▁"},
            "pre_tokenizer": {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious"},
            "added_tokens": [{"id": 263, "content": "▁▁"}, {"id": 264, "content": "<image_soft_token>"}]})");
        QCOMPARE(idsOf(withModelFile(model), "b   b"), (Ids{B, Spare, Space, B}));
        QVERIFY(notes(withModelFile(model), "<image_soft_token>"));

        addToVocabulary(model, R"({"<image_soft_token>": 264})");
        QVERIFY(notes(model.files(), "<image_soft_token>"));
        addToVocabulary(model, R"({"z": 265})");
        QS_VERIFY_ERROR(notesOn(model.files()), "vocab_size is 264");
    }

    void olderFoldersListAddedTokensApart() {
        Files files = withModelFileAlone();
        files["added_tokens.json"] = R"({"<|im_end|>": 263})";
        QCOMPARE(idsOf(files, "<|im_end|>"), Ids{Spare});
    }

    void whatGgufCannotHoldIsNamed() {
        QVERIFY(notes(withModelFileAlone(modelFile(numberField(3, 2), "")), "normalizes"));
        QS_VERIFY_ERROR(notesOn(withModelFileAlone(modelFile(""))), "unigram");
        QS_VERIFY_ERROR(notesOn(withModelFileAlone(modelFile(numberField(3, 2) + numberField(24, 1)))),
                        "treat_whitespace_as_suffix");
        for (const auto& [json, named] : {std::pair{R"({"normalizer": {"type": "NFKC"}})", "NFKC"},
                                          std::pair{R"({"pre_tokenizer": {"type": "Digits"}})", "Digits"},
                                          std::pair{R"({"normalizer": null})", "normalizer"}}) {
            TinyCheckpoint model = checkpoint();
            model.tokenizer = patched(model.tokenizer, json);
            QS_VERIFY_ERROR(notesOn(model.files()), named);
        }
    }

    void damagedFilesAreNamed() {
        const std::string whole = modelFile();
        Files files = withModelFileAlone("version https://git-lfs.github.com/spec/v1\n");
        QS_VERIFY_ERROR(notesOn(files), "tokenizer.model is a Git LFS pointer");
        std::mt19937 random(1);
        for (int round = 0; round < 20; ++round) {
            files["tokenizer.model"] =
                round == 0 ? "<!DOCTYPE html>" : whole.substr(0, random() % whole.size());
            QS_VERIFY_ERROR(notesOn(files), "tokenizer.model is damaged");
        }
        files.erase("tokenizer.model");
        QS_VERIFY_ERROR(notesOn(files), "no tokenizer.json or tokenizer.model");
        files["tokenizer.json"] = "version https://git-lfs.github.com/spec/v1\n";
        QS_VERIFY_ERROR(notesOn(files), "tokenizer.json is a Git LFS pointer");
    }
};

QTEST_GUILESS_MAIN(SentencePieceTest)
#include "sentence_piece_test.moc"

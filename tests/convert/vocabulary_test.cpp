#include <QJsonArray>

#include "support/conversion.h"
#include "text/tokenizer.h"

using namespace qs;
using namespace qs::test;

namespace {

using Ids = std::vector<text::Token>;

std::optional<std::string> nameOfSplit(const char* pattern, bool ignoreMerges) {
    TinyCheckpoint model;
    const QJsonObject split{
        {"type", "Split"}, {"pattern", QJsonObject{{"Regex", pattern}}}, {"behavior", "Isolated"}};
    model.tokenizer["pre_tokenizer"] = QJsonObject{
        {"type", "Sequence"},
        {"pretokenizers", QJsonArray{split, jsonObject(R"({"type": "ByteLevel", "use_regex": false})")}}};
    QJsonObject bpe = model.tokenizer["model"].toObject();
    bpe["ignore_merges"] = ignoreMerges;
    model.tokenizer["model"] = bpe;
    return converted(model.files())->metadata().string("tokenizer.ggml.pre");
}

}  // namespace

class VocabularyTest : public QObject {
    Q_OBJECT

private slots:
    void tokensKeepTheirIdsAndKinds() {
        const auto file = converted(TinyCheckpoint().files());
        const gguf::Metadata& metadata = file->metadata();
        QCOMPARE(metadata.string("general.name"), "Tiny");
        QCOMPARE(metadata.string("tokenizer.ggml.pre"), "smollm");
        QCOMPARE(metadata.boolean("tokenizer.ggml.add_bos_token"), false);
        QCOMPARE(metadata.find("tokenizer.ggml.tokens")->string(263), "[PAD263]");
        const text::Tokenizer tokenizer(metadata);
        QCOMPARE(tokenizer.size(), TinyCheckpoint::vocabulary);
        QCOMPARE(tokenizer.encode("<|im_start|>hi hi!<think>", true), (Ids{259, 256, 257, '!', 261}));
        QCOMPARE(tokenizer.eos(), 260);
        QVERIFY(tokenizer.isControl(259) && !tokenizer.isControl(261));
    }

    void preTokenizersAreKnownByTheirPatterns() {
        const char* llama3 =
            R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
        const char* qwen2 =
            R"((?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
        const char* tekken =
            R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+|)"
            R"([^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*|)"
            R"(\p{N}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+)";
        QCOMPARE(nameOfSplit(llama3, true), "llama-bpe");
        QCOMPARE(nameOfSplit(llama3, false), "smaug-bpe");
        QCOMPARE(nameOfSplit(qwen2, false), "qwen2");
        QCOMPARE(nameOfSplit(tekken, true), "tekken");
        QS_VERIFY_ERROR(nameOfSplit(qwen2, true), "ignore_merges");
        QS_VERIFY_ERROR(nameOfSplit("[a-z]+", false), "[a-z]+");
    }

    void thePostProcessorDecidesOnBos() {
        TinyCheckpoint model;
        model.tokenizer = patched(model.tokenizer, R"({"normalizer": {"type": "NFC"}, "post_processor": {
            "type": "Sequence", "processors": [{"type": "ByteLevel"}, {"type": "TemplateProcessing", "single": [
                {"SpecialToken": {"id": "<|endoftext|>"}}, {"Sequence": {"id": "A"}}]}]}})");
        const auto file = converted(model.files());
        QCOMPARE(file->metadata().boolean("tokenizer.ggml.add_bos_token"), true);
        QCOMPARE(file->metadata().integer("tokenizer.ggml.bos_token_id"), 258);
        QCOMPARE(file->metadata().boolean("tokenizer.ggml.normalizer.nfc"), true);
    }

    void generationSettingsCarryOver() {
        TinyCheckpoint model;
        model.generation = jsonObject(
            R"({"eos_token_id": [260, 258, 262], "temperature": 0.5, "top_k": 20, "repetition_penalty": 1.25})");
        model.tokenizerConfig =
            patched(model.tokenizerConfig, R"({"added_tokens_decoder": {"262": {"content": "<|done|>"}}})");
        const auto file = converted(model.files());
        QCOMPARE(file->metadata().number("general.sampling.temp"), 0.5);
        QCOMPARE(file->metadata().integer("general.sampling.top_k"), 20);
        QCOMPARE(file->metadata().number("general.sampling.penalty_repeat"), 1.25);
        const text::Tokenizer tokenizer(file->metadata());
        QVERIFY(tokenizer.isEnd(260) && tokenizer.isEnd(258) && tokenizer.isEnd(262) &&
                !tokenizer.isEnd(259));
        QVERIFY(tokenizer.isControl(262));
    }

    void templatesComeFromEitherPlace() {
        TinyCheckpoint model;
        model.tokenizerConfig = patched(model.tokenizerConfig, R"({"chat_template": [
            {"name": "default", "template": "plain"}, {"name": "tool use", "template": "tools"}]})");
        Files files = model.files();
        const auto listed = converted(files);
        QCOMPARE(listed->metadata().string("tokenizer.chat_template"), "plain");
        QCOMPARE(listed->metadata().string("tokenizer.chat_template.tool_use"), "tools");

        files["chat_template.jinja"] = "one\r\ntwo";
        for (auto& [name, bytes] : files) {
            if (!name.ends_with(".safetensors")) bytes.insert(0, "\xEF\xBB\xBF").append("\r\n");
        }
        QCOMPARE(converted(files)->metadata().string("tokenizer.chat_template"), "one\ntwo\n");
    }

    void tokensThatSwallowSpacesAreNamed() {
        TinyCheckpoint model;
        QVERIFY(notesOn(model.files()).empty());
        model.tokenizerConfig["added_tokens_decoder"] =
            jsonObject(R"({"260": {"content": "<|im_end|>", "special": true, "rstrip": true}})");
        const auto notes = notesOn(model.files());
        QCOMPARE(notes.size(), 1);
        QVERIFY(notes[0].contains("rstrip") && notes[0].contains("<|im_end|>"));
    }

    void otherTokenizersAreRefusedByName_data() {
        QTest::addColumn<QByteArray>("json");
        for (const auto& [named, json] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"Unigram", R"({"model": {"type": "Unigram", "byte_fallback": true}})"},
                 {"WordPiece", R"({"model": {"type": "WordPiece"}})"},
                 {"lacks model.vocab", R"({"model": {"type": "BPE"}})"},
                 {"Lowercase", R"({"normalizer": {"type": "Lowercase"}})"},
                 {"Whitespace", R"({"pre_tokenizer": {"type": "Whitespace"}})"},
                 {"add_prefix_space",
                  R"({"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": true}})"},
                 {"RobertaProcessing", R"({"post_processor": {"type": "RobertaProcessing"}})"},
                 {"vocab_size is 264", R"({"added_tokens": [{"id": 264, "content": "x"}]})"},
                 {"id 256 to both", R"({"added_tokens": [{"id": 256, "content": "x"}]})"}}) {
            QTest::newRow(named) << QByteArray(json);
        }
    }

    void otherTokenizersAreRefusedByName() {
        QFETCH(QByteArray, json);
        TinyCheckpoint model;
        model.tokenizer = patched(model.tokenizer, json);
        QS_VERIFY_ERROR(converted(model.files()), QTest::currentDataTag());
    }
};

QTEST_GUILESS_MAIN(VocabularyTest)
#include "vocabulary_test.moc"

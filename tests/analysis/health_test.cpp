#include "analysis/health.h"

#include <cmath>
#include <cstring>

#include "analysis/model_statistics.h"
#include "integrity/pins.h"
#include "runtime/chat.h"
#include "support/raw_gguf.h"
#include "support/support.h"
#include "support/tiny_model.h"
#include "support/vocabulary_builder.h"
#include "text/model_template.h"

using namespace qs;
using analysis::Health;
using gguf::Value;
using test::RawGguf;
using test::TinyModel;
using test::VocabularyBuilder;

namespace {

using File = std::shared_ptr<const gguf::File>;
using Change = std::function<void(TinyModel&)>;

Change withKey(const char* key, const Value& value) {
    return [=](TinyModel& model) { model.metadata.set(key, value); };
}

Change withText(const char* key, const std::string& text) {
    return withKey(key, Value::scalar(text));
}

Change withTemplate(const std::string& source) {
    return withText("tokenizer.chat_template", source);
}

Change closingTurnsWith(const std::string& closing) {
    return withTemplate("{% for m in messages %}{{ m.content }}" + closing + "{% endfor %}");
}

Change without(const char* prefix) {
    return [=](TinyModel& model) {
        std::erase_if(model.tensors, [&](const auto& tensor) { return tensor.name.starts_with(prefix); });
    };
}

/// A byte-pair vocabulary of the tiny model's size, or with `spare` tokens before the ones that end turns.
Change withBytePairs(const std::string& pre, VocabularyBuilder::Type endType, bool namesEos = true,
                     int spare = 0) {
    return [=](TinyModel& model) {
        VocabularyBuilder vocabulary(VocabularyBuilder::Model::BytePair);
        for (int id = 256; id < TinyModel::vocabulary - 1 + spare; ++id) vocabulary.add(std::to_string(id));
        const text::Token end = vocabulary.add("<|im_end|>", endType);
        vocabulary.set("pre", pre);
        vocabulary.set<int32_t>("eos_token_id", namesEos ? end : -1);
        const gguf::Metadata keys = vocabulary.metadata();
        for (const auto& [key, value] : keys.entries()) model.metadata.set(key, value);
    };
}

QString idsOf(const Health& health) {
    QStringList ids;
    for (const analysis::Finding& finding : health.findings)
        ids << QString::fromStdString(std::string(finding.id));
    return ids.join(' ');
}

QStringList namesIn(const analysis::Finding& finding) {
    QStringList names;
    for (const analysis::AffectedTensor& tensor : finding.tensors)
        names << QString::fromStdString(tensor.name);
    return names;
}

Health checkAll(const File& file) {
    return withValueChecks(analysis::checkHeader(file), *file,
                           analysis::measureModel(*file, analysis::cachedStatistics(*file)));
}

}  // namespace

class HealthTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    int files_ = 0;

    File make(const Change& change, const std::string& architecture = "llama") {
        TinyModel model({.architecture = architecture, .width = 64, .feedForward = 128, .headSize = 16});
        change(model);
        return gguf::File::open(model.write(scratch_ / std::to_string(++files_)));
    }

    File open(const std::string& bytes) {
        return gguf::File::open(scratch_.write(std::to_string(++files_), bytes));
    }

    /// Holds the verdict against what a real chat does.
    static void verifyVerdict(const File& file, const analysis::Verdict& verdict) {
        std::optional<runtime::Chat> chat;
        const QString refusal = test::errorOf([&] { chat.emplace(file, runtime::ChatOptions()); });
        QCOMPARE(verdict.runs, refusal.isEmpty());
        const std::vector<text::ChatMessage> hello = {{"user", "Hello"}};
        QCOMPARE(verdict.chats,
                 chat && test::errorOf([&] { chat->reply(hello, {.maxTokens = 1}); }).isEmpty());
        QCOMPARE(verdict.reason.empty(), verdict.chats);
        if (!chat) QCOMPARE(QString::fromStdString(verdict.reason), refusal);
    }

private slots:
    void soundModelsHaveNoFindings() {
        for (const char* architecture : {"llama", "qwen2", "qwen3"}) {
            const Health health = checkAll(make([](TinyModel&) {}, architecture));
            QCOMPARE(idsOf(health), "");
            QVERIFY(health.verdict.chats && health.valuesChecked());
        }
    }

    void namesEachFaultAndAgreesWithChat() {
        using enum VocabularyBuilder::Type;
        const std::vector<std::pair<Change, const char*>> cases = {
            {without("token_embd"), "missing-tensors"},
            {without("output."), ""},
            {without(""), ""},
            {[](TinyModel& m) { m.addVector("v.patch_embd.weight", 4, 1); }, "media-tensors"},
            {[](TinyModel& m) { m.addVector("blk.0.mystery", 4, 1); }, "unused-tensors"},
            {[](TinyModel& m) { m.tensor("output_norm.weight").type = quant::Type::I32; }, ""},
            {withText("general.architecture", "mamba"), ""},
            {withKey("llama.attention.max_alibi_bias", Value::scalar(8.0F)), ""},
            {withKey("llama.expert_count", Value::scalar(8U)), "bad-metadata"},
            {withKey("llama.attention.head_count", Value::scalar(0U)), "bad-metadata"},
            {withKey("llama.context_length", Value::scalar(8U)), ""},
            {withText("tokenizer.ggml.model", "bert"), "foreign-tokenizer"},
            {withKey("tokenizer.ggml.scores", Value::scalar(1)), "bad-tokenizer"},
            {withKey("tokenizer.ggml.tokens", Value::scalar(1)), "token-out-of-range token-out-of-range"},
            {withKey("tokenizer.ggml.eos_token_id", Value::scalar(384U)), "token-out-of-range"},
            {withBytePairs("gpt-2", Control), ""},
            {withBytePairs("", Control), "unknown-pre-tokenizer"},
            {withBytePairs("novel", Normal), "unknown-pre-tokenizer end-token-not-control"},
            {withBytePairs("gpt-2", Control, false), "no-eos"},
            {withBytePairs("gpt-2", Control, true, 1), "vocabulary-too-large"},
            {withBytePairs("gpt-2", Control, true, -1), "padded-embedding"},
            {withTemplate(""), "no-template"},
            {withKey("tokenizer.chat_template", Value::scalar(1)), "no-template"},
            {withTemplate("{% if %}"), "unreadable-template"},
            {withTemplate("{{ nothing.here }}"), "failing-template"},
            {withTemplate("Hello"), "template-drops-message no-system-role"},
            {closingTurnsWith("{{ raise_exception('No') if m.role == 'system' }}</s>"), "no-system-role"},
            {closingTurnsWith("{{ raise_exception('No') if m.role == 'assistant' }}"), "failing-template"},
            {closingTurnsWith("<|im_start|>"), "turn-end-not-an-end-token"},
            {closingTurnsWith("<|eot_id|>"), "turn-end-not-a-token"},
            {closingTurnsWith("\n\nNext: "), "turn-end-is-text"},
            {closingTurnsWith("{{ eos_token if loop.last else '<|im_start|>' }}"), ""},
            {withTemplate("<s>{{ bos_token }}{{ messages | join(eos_token, 'content') }}"), "doubled-bos"}};
        for (const auto& [change, ids] : cases) {
            const File file = make(change);
            const Health health = analysis::checkHeader(file);
            QCOMPARE(idsOf(health), ids);
            verifyVerdict(file, health.verdict);
        }
    }

    void listsEveryFaultyTensorEvenInACutFile() {
        const File whole = make([](TinyModel& m) {
            without("blk.0.attn_k")(m);
            without("blk.1.attn_norm")(m);
            m.tensor("token_embd.weight").shape = {384, 64};
            m.tensor("blk.1.ffn_down.weight").shape = {64, 128};
            m.addVector("blk.2.attn_norm.weight", 64, 1);
            m.addVector("extra", 4, 1);
        });
        std::filesystem::resize_file(whole->path(), whole->fileBytes() - 40);
        const File file = gguf::File::open(whole->path());
        const Health health = analysis::checkHeader(file);
        QCOMPARE(idsOf(health), "truncated missing-tensors misshapen-tensors unused-tensors");
        QCOMPARE(namesIn(health.findings[0]), QStringList({"blk.2.attn_norm.weight", "extra"}));
        QCOMPARE(namesIn(health.findings[1]), QStringList({"blk.0.attn_k.weight", "blk.1.attn_norm.weight"}));
        QCOMPARE(namesIn(health.findings[2]), QStringList({"token_embd.weight", "blk.1.ffn_down.weight"}));
        QCOMPARE(health.findings[2].tensors[1].detail, "is 64 x 128, should be 128 x 64");
        QCOMPARE(namesIn(health.findings[3]), namesIn(health.findings[0]));
        QCOMPARE(file->tensors().at(health.findings[3].tensors[1].index).name, "extra");
        verifyVerdict(file, health.verdict);
    }

    void countsTheLayersOfOtherArchitectures() {
        const auto check = [&](const char* key, const Value& value, uint32_t layers) {
            return idsOf(analysis::checkHeader(make(
                [&](TinyModel& m) {
                    m.metadata.set(key, value);
                    m.metadata.set("other.block_count", Value::scalar(layers));
                },
                "other")));
        };
        const char* predicting = "other.nextn_predict_layers";
        QCOMPARE(check(predicting, Value::scalar(0U), 2), "");
        QCOMPARE(check(predicting, Value::scalar(0U), 1), "extra-layers");
        QCOMPARE(check(predicting, Value::scalar(0U), 4'000'000'000), "missing-layers");
        QCOMPARE(check(predicting, Value::scalar(1U), 3), "");
        QCOMPARE(check("other.feed_forward_length", Value::array(std::vector{128, 128, 0}), 3), "");
    }

    void companionsAreLabelledAndNotNagged() {
        for (const auto& [type, label] :
             {std::pair("mmproj", "projector"), {"adapter", "adapter"}, {"imatrix", "importance"}}) {
            const File file = open(RawGguf()
                                       .label("general.type", type)
                                       .label("general.architecture", "llama")
                                       .floats("a", {1})
                                       .bytes());
            const Health health = checkAll(file);
            QCOMPARE(idsOf(health), "");
            QVERIFY(QString::fromStdString(health.verdict.headline).contains(label));
            verifyVerdict(file, health.verdict);
        }
    }

    void aBrokenPinStopsTheModel() {
        const File before = make([](TinyModel&) {});
        integrity::pin(*before, integrity::computeChecksums(*before));
        QCOMPARE(idsOf(analysis::checkHeader(before)), "");
        const File after = gguf::File::open(TinyModel().write(before->path()));
        const Health health = analysis::checkHeader(after);
        QCOMPARE(idsOf(health), "pin");
        QVERIFY(!health.verdict.runs);
        QS_VERIFY_ERROR(runtime::Chat(after, {}), health.verdict.reason.c_str());
    }

    void checksValuesAsFarAsTheyAreKnown() {
        RawGguf raw;
        raw.floats("nan.weight", {NAN, 1, NAN})
            .floats("inf.weight", {-INFINITY, 1})
            .floats("big.weight", {1, -1e9});
        raw.floats("hole.weight", {0, 0}).floats("flat.bias", {0, 0}).floats("rope_freqs.weight", {1, 1e30});
        raw.floats("clamp.input_max", {INFINITY}).values<int32_t>("ids.weight", 26, {0, 0});
        const File file = open(raw.bytes());
        const Health all = checkAll(file);
        QCOMPARE(idsOf(all), "nan inf huge-values all-zeros zero-biases");
        QCOMPARE(all.concerns(), 4U);
        for (size_t index = 0; index < all.findings.size(); ++index) {
            QCOMPARE(namesIn(all.findings[index]), {QString::fromStdString(file->tensors()[index].name)});
        }
        QCOMPARE(all.findings[0].tensors[0].detail, "2 NaN");

        analysis::ModelStatistics some(file->tensors().size());
        some[1] = analysis::tensorStatistics(*file, file->tensors()[1]);
        const Health part = withValueChecks(analysis::checkHeader(file), *file, some);
        QCOMPARE(idsOf(part), "inf");
        QCOMPARE(part.coverage(), "Tensors whose values are not checked yet: 7 of 8.");
    }

    void aNanTakesBackTheGoodVerdict() {
        const File file = make([](TinyModel& m) {
            const float nan = NAN;
            std::memcpy(m.tensor("output_norm.weight").bytes.data(), &nan, sizeof nan);
        });
        verifyVerdict(file, checkAll(file).verdict);
    }

    void templatesGetTheTokenizersBosAndEos() {
        VocabularyBuilder bytePairs(VocabularyBuilder::Model::BytePair);
        bytePairs.set<uint32_t>("eos_token_id", '\n');
        for (const gguf::Metadata& metadata :
             {VocabularyBuilder(VocabularyBuilder::Model::SentencePiece).metadata(), bytePairs.metadata()}) {
            const text::Tokenizer tokenizer(metadata);
            const auto piece = [&](std::optional<text::Token> token) {
                return std::string(token ? tokenizer.piece(*token) : "");
            };
            QCOMPARE(text::modelTemplate(metadata, "{{ bos_token }}|{{ eos_token }}").render({}).text,
                     piece(tokenizer.bos()) + "|" + piece(tokenizer.eos()));
        }
    }

    void theReportKeepsSecretsAndStaysInItsBlock() {
        const File file = make([](TinyModel& m) {
            withText("general.name", "Alice's\n```\n# Heading \x1b[2J\xff malice")(m);
            withTemplate("{{ raise_exception('see /srv/people/alice/notes\n```') }}")(m);
        });
        const QByteArray home = qgetenv("HOME");
        qputenv("HOME", "/srv/people/alice/");
        const QString report =
            QString::fromStdString(healthReport(*file, gguf::summarize(*file), checkAll(file)));
        qputenv("HOME", home);
        QVERIFY2(report.contains("Name: <user>'s\\n'''\\n# Heading \\x1b[2J\\xff malice\n"),
                 qPrintable(report));
        QVERIFY(report.contains("see ~/notes") && !report.contains(scratch_.path().c_str()));
        QVERIFY(report.contains(QUANTSCOPE_VERSION) && report.contains("Problem: The chat template fails"));
        QVERIFY(report.startsWith("```text\n") && report.endsWith("\n```\n"));
        QCOMPARE(report.count('`'), 6);
    }
};

QTEST_GUILESS_MAIN(HealthTest)
#include "health_test.moc"

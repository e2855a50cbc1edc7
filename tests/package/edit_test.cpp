#include "package/edit.h"

#include <algorithm>

#include "support/packages.h"
#include "support/tiny_model.h"

using namespace qs;
using gguf::Value;
using gguf::ValueType;
using package::Edit;
namespace fs = std::filesystem;

class EditTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const fs::path model_ = test::TinyModel().write(scratch_ / "model.gguf");
    const fs::path output_ = scratch_ / "edited.gguf";

    package::EditPlan plan(const std::vector<Edit>& edits) const {
        return package::planEdit(gguf::File::open(model_), edits);
    }

private slots:
    void changesOnlyWhatIsAsked() {
        const package::EditPlan planned = plan({{"general.name", "Näme = {0}"},
                                                {"llama.context_length", "4096"},
                                                {"tokenizer.ggml.bos_token_id", "1"},
                                                {"tokenizer.ggml.eos_token_id", "<|im_end|>"},
                                                {"general.alignment", "4096"},
                                                {"my.ratio", "0.5", ValueType::F64},
                                                {"general.author", "Me"}});
        QCOMPARE(planned.changes.size(), 6);
        package::writeEdit(planned, output_);
        QCOMPARE(fs::file_size(output_), planned.bytes);

        const auto edited = gguf::File::open(output_);
        gguf::Metadata expected = planned.source->metadata();
        expected.set("general.name", Value::scalar<std::string>("Näme = {0}"));
        expected.set("llama.context_length", Value::scalar<uint32_t>(4096));
        expected.set("tokenizer.ggml.eos_token_id", Value::scalar<uint32_t>(test::TinyModel::turnEnd));
        expected.set("general.alignment", Value::scalar<uint32_t>(4096));
        expected.set("my.ratio", Value::scalar(0.5));
        expected.set("general.author", Value::scalar<std::string>("Me"));
        QVERIFY(edited->metadata().entries() == expected.entries());
        QCOMPARE(edited->tensors().size(), planned.source->tensors().size());
        for (const gguf::Tensor& tensor : planned.source->tensors())
            QVERIFY(
                std::ranges::equal(planned.source->data(tensor), edited->data(*edited->find(tensor.name))));
    }

    void undoingAnEditRestoresTheBytes() {
        package::writeEdit(plan({{"my.note", "text"}}), output_);
        package::writeEdit(package::planEdit(gguf::File::open(output_), {{"my.note"}}),
                           scratch_ / "again.gguf");
        QVERIFY(readFile(scratch_ / "again.gguf") == readFile(model_));
    }

    void everyTypeHasItsRange() {
        const std::tuple<const char*, const char*, const char*> limits[] = {
            {"u8", "255", "256"},
            {"i8", "-128", "-129"},
            {"u16", "65535", "-1"},
            {"i16", "32767", "32768"},
            {"u32", "4294967295", "4294967296"},
            {"i32", "-2147483648", "1.5"},
            {"u64", "18446744073709551615", "18446744073709551616"},
            {"i64", "-9223372036854775808", "12 monkeys"},
            {"f32", "0.25", "1e39"},
            {"f64", "1e+300", "nan"},
            {"bool", "true", "yes"},
            {"string", "text", "\xFF"}};
        for (const auto& [name, fits, fails] : limits) {
            const std::optional<ValueType> type = package::scalarTypeNamed(name);
            const Value value = *plan({{"my.key", fits, type}}).metadata.find("my.key");
            QCOMPARE(value.typeText(), name);
            QCOMPARE(value.elementText(0), fits);
            QS_VERIFY_ERROR(plan({{"my.key", fails, type}}), "my.key");
        }
    }

    void refusesWhatAKeyCannotHold() {
        const std::pair<Edit, const char*> cases[] = {
            {{"tokenizer.ggml.eos_token_id", "384"}, "the vocabulary has 384 tokens"},
            {{"tokenizer.ggml.padding_token_id", "-1"}, "the vocabulary has 384 tokens"},
            {{"tokenizer.ggml.eos_token_id", "<none>"}, "no such token"},
            {{"tokenizer.ggml.tokens", "a"}, "holds a list"},
            {{"llama.context_lenght", "4096"}, "Check its spelling"},
            {{"two words", "a"}, "cannot be a key"},
            {{"general.alignment", "48"}, "power of two"},
            {{"split.count", "2"}, "Split or merge"},
            {{"absent.key"}, "no key absent.key"}};
        for (const auto& [edit, cause] : cases) QS_VERIFY_ERROR(plan({edit}), cause);
    }

    void refusesToBreakTheFile() {
        fs::remove(output_);
        for (const Edit& edit : std::vector<Edit>{{"llama.block_count", "3"},
                                                  {"llama.block_count", "1"},
                                                  {"llama.embedding_length", "128"},
                                                  {"llama.attention.head_count", "0"},
                                                  {"llama.context_length", "4096", ValueType::U64},
                                                  {"llama.context_length"},
                                                  {"general.architecture", "unheard-of"},
                                                  {"tokenizer.ggml.tokens"},
                                                  {"tokenizer.ggml.model", "unheard-of"},
                                                  {"tokenizer.chat_template", "{% if %}"}}) {
            const package::EditPlan planned = plan({edit});
            QVERIFY2(!planned.breaks.empty(), edit.key.c_str());
            QS_VERIFY_ERROR(package::writeEdit(planned, output_), "would break the file");
        }
        QVERIFY(!fs::exists(output_));
    }

    void repairsAFileThatIsBrokenAlready() {
        test::TinyModel faulty;
        faulty.metadata.set("tokenizer.ggml.eos_token_id", Value::scalar<uint32_t>(9999));
        faulty.metadata.set("tokenizer.chat_template", Value::scalar<std::string>("{% if %}"));
        const auto file = gguf::File::open(faulty.write(scratch_ / "faulty.gguf"));
        package::writeEdit(package::planEdit(file, {{"tokenizer.ggml.eos_token_id", "2"}}), output_);
        QCOMPARE(gguf::File::open(output_)->metadata().integer("tokenizer.ggml.eos_token_id"), 2);
    }

    void readsTemplatesAsEditorsSaveThem() {
        QCOMPARE(package::readChatTemplate(scratch_.write("saved.jinja", "\xEF\xBB\xBF{{ a }}\r\nb")),
                 "{{ a }}\nb");
        QCOMPARE(
            package::readChatTemplate(scratch_.write("config.json", R"({"chat_template": "{{ a }}\n"})")),
            "{{ a }}\n");
        QS_VERIFY_ERROR(package::readChatTemplate(scratch_.write("other.json", "{}")), "lacks chat_template");
    }

    void aBigEndianSourceKeepsItsValues() {
        test::RawGguf raw{.bigEndian = true};
        const fs::path path =
            scratch_.write("big.gguf", raw.label("general.name", "a").floats("t", {1.5, -2}).bytes());
        package::writeEdit(package::planEdit(gguf::File::open(path), {{"general.name", "b"}}), output_);
        const auto edited = gguf::File::open(output_);
        std::vector<float> values(2);
        edited->decode(edited->tensors()[0], 0, values);
        QVERIFY(!edited->bigEndian());
        QCOMPARE(values, (std::vector<float>{1.5, -2}));
    }

    void neverTouchesTheSource() {
        const std::string before = readFile(model_);
        fs::create_symlink(model_, scratch_ / "soft.gguf");
        fs::create_hard_link(model_, scratch_ / "hard.gguf");
        for (const char* name : {"model.gguf", "soft.gguf", "hard.gguf"})
            QS_VERIFY_ERROR(package::writeEdit(plan({{"general.name", "b"}}), scratch_ / name),
                            "one of the input files");
        QVERIFY(readFile(model_) == before);
        const fs::path cut = scratch_.write("cut.gguf", before.substr(0, before.size() / 2));
        QS_VERIFY_ERROR(package::planEdit(gguf::File::open(cut), {}), "truncated");
    }
};

QTEST_GUILESS_MAIN(EditTest)
#include "edit_test.moc"

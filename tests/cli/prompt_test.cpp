#include "gguf/writer.h"
#include "support/support.h"

using namespace qs;

class PromptTest : public QObject {
    Q_OBJECT

    test::CliResult prompt(
        std::vector<std::string> arguments,
        std::string_view context = R"({"messages": [{"role": "user", "content": "Hi"}]})") {
        arguments.insert(arguments.begin(), {"prompt", "--context", scratch_.write("context.json", context)});
        return test::runCli(arguments);
    }

    std::string model(const std::optional<std::string>& source) {
        gguf::Metadata metadata;
        metadata.set("tokenizer.ggml.tokens", gguf::Value::array<std::string>({"a", "<s>", "</s>"}));
        metadata.set("tokenizer.ggml.bos_token_id", gguf::Value::scalar<uint32_t>(1));
        metadata.set("tokenizer.ggml.eos_token_id", gguf::Value::scalar<uint32_t>(2));
        if (source) metadata.set("tokenizer.chat_template", gguf::Value::scalar(*source));
        gguf::Writer(metadata).write(scratch_ / "model.gguf");
        return scratch_ / "model.gguf";
    }

    std::string file(std::string_view source) { return scratch_.write("template.jinja", source); }

    static bool fails(const test::CliResult& result, int status, std::string_view cause) {
        return result.status == status && result.out.empty() && result.err.find(cause) != std::string::npos;
    }

    test::Scratch scratch_;

private slots:
    void usesTheModelsTemplateAndTokens() {
        const std::string path = model("{{ bos_token }}{{ messages[0].content }}{{ eos_token }}");
        QCOMPARE(prompt({path}).out, std::string("<s>Hi</s>"));
        QCOMPARE(prompt({path}, R"({"bos_token": "B", "messages": [{}]})").out, std::string("B</s>"));
        QCOMPARE(QByteArray::fromStdString(prompt({path, "--json"}).out).simplified().replace(" ", ""),
                 R"({"text":"<s>Hi</s>","user_ranges":[[3,5]]})");
    }

    void bomAndCrlfChangeNothing() {
        const std::string bom = "\xEF\xBB\xBF";
        const std::string source = bom + "  {% if x %}\r\na\r\n{{ 'b\r\nc' }}{% endif %}\r\nd\r\n";
        QCOMPARE(prompt({"--template", file(source)}, bom + "{\"x\": 1}\r\n").out, std::string("a\nb\ncd"));
    }

    void nowSetsTheClock() {
        const std::string path = file("{{ strftime_now('%a %j %F %T') }}");
        const auto at = [&](const char* now) { return prompt({"--template", path, "--now", now}); };
        QCOMPARE(at("2024-03-01").out, std::string("Fri 061 2024-03-01 00:00:00"));
        QCOMPARE(at("2026-01-15 12:30").out, std::string("Thu 015 2026-01-15 12:30:00"));
        QCOMPARE(at("2026-01-15T12:30:05.25+02:00").out, std::string("Thu 015 2026-01-15 12:30:05"));
        for (const char* wrong : {"today", "2026-02-30", "2026-01-15T25:00", "2026-01-15.x"}) {
            QVERIFY2(fails(at(wrong), 2, "--now"), wrong);
        }
    }

    void failuresNameTheCause() {
        QVERIFY(fails(prompt({}), 2, "either"));
        QVERIFY(fails(prompt({model("a"), "--template", file("a")}), 2, "either"));
        QVERIFY(fails(prompt({model(std::nullopt)}), 1, "no chat template"));
        QVERIFY(fails(prompt({"--template", file("a")}, "{"), 1, "not valid JSON"));
        QVERIFY(fails(prompt({"--template", file("a\n{{ raise_exception('No') }}")}), 1, "line 2: No"));
    }
};

QTEST_GUILESS_MAIN(PromptTest)
#include "prompt_test.moc"

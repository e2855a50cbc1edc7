#include "base/mapped_file.h"
#include "support/support.h"
#include "template_support.h"

using namespace qs;

class TemplateConformanceTest : public QObject {
    Q_OBJECT

private slots:
    void rendersPublishedTemplatesAsJinja2Does() {
        QS_REQUIRE_CONFORMANCE();
        const std::filesystem::path folder = test::conformanceFolder() / "templates";
        const Json contexts = parseJson(readFile(folder / "contexts.json"), "contexts");
        const Json expected = parseJson(readFile(folder / "expected.json"), "expected");
        QVERIFY(!expected.empty() && !contexts.empty());
        for (const auto& file : expected.items()) {
            const std::string source = readFile(folder / file.key());
            for (const auto& context : contexts.items()) {
                const Json& wanted = file.value().at(context.key());
                std::string text;
                const QString error =
                    test::errorOf([&] { text = test::renderTemplate(source, context.value()).text; });
                const bool same =
                    wanted.contains("error")
                        ? error.contains(QString::fromStdString(wanted["error"].get<std::string>()))
                        : error.isEmpty() && text == wanted["text"].get<std::string>();
                QVERIFY2(
                    same,
                    message("{}, {}: {}{}", file.key(), context.key(), error.toStdString(), text).c_str());
            }
        }
    }

    void findsTheThinkingSwitch() {
        QS_REQUIRE_CONFORMANCE();
        const std::pair<const char*, std::optional<bool>> cases[] = {
            {"Qwen-Qwen3-0.6B", true},
            {"HuggingFaceTB-SmolLM3-3B", true},
            {"deepseek-ai-DeepSeek-V3.1", false},
            {"ibm-granite-granite-3.3-2B-Instruct", false},
            {"meta-llama-Llama-3.2-3B-Instruct", {}}};
        const text::ChatMessage turns[] = {
            {"user", "A"}, {"assistant", "<think>\nPondered\n</think>\n\nAnswered"}, {"user", "B"}};
        for (const auto& [name, usual] : cases) {
            const text::ChatTemplate chat(
                readFile(test::conformanceFolder() / "templates" / (name + std::string(".jinja"))), "<s>",
                "</s>");
            QVERIFY2(chat.thinkingDefault() == usual, name);
            const QString prompt = QString::fromStdString(chat.render(turns).text);
            QVERIFY2(prompt.contains("Answered") && !prompt.contains("Pondered"), name);
        }
    }
};

QTEST_GUILESS_MAIN(TemplateConformanceTest)
#include "template_conformance_test.moc"

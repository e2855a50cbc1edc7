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
};

QTEST_GUILESS_MAIN(TemplateConformanceTest)
#include "template_conformance_test.moc"

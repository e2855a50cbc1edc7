#include "compare/report.h"

#include <nlohmann/json.hpp>

#include "base/sha256.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;

class ReportTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    Variants variants_;
    Report report_;
    SampleText text_ = textOf(200);

    static QString rendered(const Report& report, ReportFormat format) {
        return QString::fromStdString(renderReport(report, format));
    }

private slots:
    void initTestCase() {
        TinyModel model({.type = quant::Type::F16, .layers = 1});
        model.metadata.set("general.name", gguf::Value::scalar<std::string>("<script>x</script>\xFF"));
        variants_ = {variantOf(model, scratch_ / "a.gguf"),
                     variantOf(quantized(model, quant::Type::Q4_0), scratch_ / "<img src=x>.gguf")};
        text_.isPrivate = true;
        const QualitySettings settings = {.chunkTokens = 64, .context = {.gpuLayers = 0}};
        const BlameSettings blaming = {.context = settings.context};
        const std::vector<Facts> facts = factsOf(variants_, settings.context, {});
        const Section weights = weightsSection("Q4_0", diffWeights(*variants_[0].file, *variants_[1].file));
        report_ = startReport(variants_, facts);
        report_.sections.insert(
            report_.sections.end(),
            {weights, weights,
             qualitySection(facts, measureQuality(variants_, text_, settings), text_, settings),
             blameSection("Q4_0", blameText(variants_[0], variants_[1], text_, blaming), blaming)});
    }

    void everyFormatHasHashesAndSettingsButNothingPrivate() {
        for (const ReportFormat format : {ReportFormat::Html, ReportFormat::Markdown, ReportFormat::Json}) {
            const std::string all = renderReport(report_, format);
            for (const std::string& wanted : {sha256OfFile(variants_[1].file->path()),
                                              std::string("chunk_tokens"), std::string("Test text")})
                QVERIFY2(all.find(wanted) != std::string::npos, wanted.c_str());
            for (const std::string& secret : {scratch_.path().string(), sha256Of(text_.content),
                                              std::string("ferry"), std::string("\xFF")})
                QVERIFY2(all.find(secret) == std::string::npos, secret.c_str());
        }
    }

    void htmlKeepsNamesAsTextAndLeadsWithTheResult() {
        const QString html = rendered(report_, ReportFormat::Html);
        QVERIFY(!html.contains("<script") && !html.contains("<img") &&
                html.contains("&#60;img src=x&#62;.gguf"));
        QCOMPARE(html.count("<circle"), 1);
        QVERIFY(html.indexOf("Quality against F16") < html.indexOf("SHA-256"));
    }

    void markdownKeepsTextAsText() {
        const Report report = {
            "T", {{"S", {"1. _a_ Q4_K ![b](http://c)", "- d"}, {{"A", "B"}, {"e|f\n# g", "<h> `i` 0.5"}}}}};
        QCOMPARE(rendered(report, ReportFormat::Markdown),
                 "# T\n\n## S\n\n1\\. \\_a\\_ Q4_K !\\[b\\](http\\://c)\n\n\\- d\n\n| A | B |\n|---|---|\n"
                 "| e\\|f<br>\\# g | \\<h\\> \\`i\\` 0.5 |\n");
    }

    void jsonJoinsTheSections() {
        const Json all = parseJson(renderReport(report_, ReportFormat::Json), "the report");
        QCOMPARE(all["weights"].size(), 2);
        QCOMPARE(all["files"].size(), 2);
        QVERIFY(all["variants"][0]["kld_mean"] > 0 && all["reference"]["kld_mean"] == 0);
        QCOMPARE(all["blame"][0]["tensors"].size(), 9);
        QVERIFY(all["blame"][0]["settings"]["text"] == "Test text");
    }

    void savingGoesByTheExtensionAndSparesTheModels() {
        saveReport(report_, variants_, scratch_ / "r.MD");
        QCOMPARE(sha256OfFile(scratch_ / "r.MD"), sha256Of(renderReport(report_, ReportFormat::Markdown)));
        QS_VERIFY_ERROR(saveReport(report_, variants_, scratch_ / "r.pdf"), ".html, .md or .json");
        std::filesystem::create_hard_link(variants_[0].file->path(), scratch_ / "model.html");
        QVERIFY(!errorOf([&] { saveReport(report_, variants_, scratch_ / "model.html"); }).isEmpty());
    }
};

QTEST_GUILESS_MAIN(ReportTest)
#include "report_test.moc"

#include <QJsonArray>
#include <QRegularExpression>

#include "package/pack.h"
#include "support/packages.h"
#include "support/quantizing.h"
#include "support/tiny_checkpoint.h"

using namespace qs;
using namespace qs::test;
namespace fs = std::filesystem;

namespace {

QJsonArray outputsOf(const CliResult& result) {
    if (result.status != 0) qWarning("%s", result.err.c_str());
    return jsonObject(result.out.c_str())["outputs"].toArray();
}

bool fails(const CliResult& result, int status, const char* part) {
    if (result.status == status && result.out.empty() && result.err.contains(part)) return true;
    qWarning("%d: %s", result.status, result.err.c_str());
    return false;
}

}  // namespace

class QuantizeTest : public QObject {
    Q_OBJECT

    const TinyModel model_ = halfModel();
    const Scratch inputs_;
    const std::string source_ = model_.write(inputs_ / "tiny-F16.gguf");

private slots:
    void aRecipeGivesAModelThatRuns() {
        const Scratch scratch;
        const CliResult result = runCli({"quantize", source_, scratch / "out.gguf", "q4_k_m", "-t", "1"});
        QCOMPARE(result.err, "");
        QVERIFY(QString::fromStdString(result.out)
                    .contains(QRegularExpression("out.gguf: Q4_K_M, .* weight error [1-9]")));
        QCOMPARE(runCli({"run", scratch / "out.gguf", "-p", "Hi", "-n", "2", "-ngl", "0"}).status, 0);
    }

    void aDryRunShowsWhatIsThenWritten() {
        const Scratch scratch;
        std::vector<std::string> command = {"quantize",      source_,         scratch / "out.gguf", "Q4_K_M",
                                            "--tensor-type", "0.ffn_up=q8_0", "--dry-run"};
        const QString shown = QString::fromStdString(runCli(command).out).simplified();
        QVERIFY2(shown.contains("attn_v 46 ") && shown.contains("ffn_up 84 "), qPrintable(shown));
        QVERIFY2(shown.contains("8 Q8_0 136 KiB 1 (override)"), qPrintable(shown));
        command.emplace_back("--json");
        const QJsonObject planned = outputsOf(runCli(command))[0].toObject();
        QCOMPARE(filesIn(scratch), 0);

        std::erase(command, "--dry-run");
        QJsonObject written = outputsOf(runCli(command))[0].toObject();
        QVERIFY(written.take("weight_error").toDouble() > 0.01);
        QCOMPARE(written, planned);
        const auto file = gguf::File::open(scratch / "out.gguf");
        QCOMPARE(file->fileBytes(), planned["bytes"].toInteger());
        QVERIFY(shown.contains(QString("(%1 bytes)").arg(file->fileBytes())));
        for (const QJsonValue tensor : planned["tensors"].toArray())
            QCOMPARE(file->find(tensor["name"].toString().toStdString())->typeName.c_str(),
                     tensor["type"].toString());
    }

    void severalRecipesAreNamedAfterOutOrTheSource() {
        const Scratch scratch;
        QCOMPARE(outputsOf(
                     runCli({"quantize", source_, scratch / "x.gguf", "Q8_0,Q4_0", "Q6_K", "Q8_0", "--json"}))
                     .size(),
                 3);
        QCOMPARE(runCli({"quantize", source_, scratch.path(), "Q5_0"}).status, 0);
        QCOMPARE(runCli({"quantize", source_, scratch / "new/", "Q5_0", "Q5_1"}).status, 0);
        for (const char* name : {"x-Q8_0", "x-Q4_0", "x-Q6_K", "tiny-Q5_0", "new/tiny-Q5_0", "new/tiny-Q5_1"})
            QVERIFY2(fs::exists(scratch / (std::string(name) + ".gguf")), name);
        QCOMPARE(filesIn(scratch), 5);
    }

    void aPackageGivesTheSameFileAsItsModel() {
        const Scratch scratch;
        package::writePack(package::planPack(source_, scratch / "parts", {.segmentBytes = 1 << 20}));
        const std::string manifest = scratch / "parts/manifest.json";
        QCOMPARE(runCli({"quantize", manifest, scratch.path(), "Q4_K_M"}).status, 0);
        QCOMPARE(runCli({"quantize", source_, scratch / "direct.gguf", "Q4_K_M"}).status, 0);
        QVERIFY(readFile(scratch / "tiny-Q4_K_M.gguf") == readFile(scratch / "direct.gguf"));
        QVERIFY(fails(runCli({"quantize", manifest, manifest, "Q4_0"}), 1, "one of the input"));
    }

    void aCheckpointIsSentToConvert() {
        const Scratch scratch;
        scratch.write("config.json", "{}");
        QVERIFY(
            fails(runCli({"quantize", scratch.path(), scratch / "out.gguf", "Q8_0"}), 1, "convert command"));
    }

    void theSmallestRecipesTakeAMatrix() {
        const Scratch scratch;
        const std::string out = scratch / "out.gguf";
        QVERIFY(fails(runCli({"quantize", source_, out, "Q8_0", "IQ2_XS"}), 1, "--imatrix"));
        const CliResult dry = runCli({"quantize", source_, out, "IQ2_XS", "--dry-run"});
        QVERIFY(dry.status == 0 && dry.err.contains("needs an importance matrix"));
        quantize::writeImportance(*importanceOf(halfModel({.width = 512})), inputs_ / "wide.gguf");
        QVERIFY(fails(runCli({"quantize", source_, out, "IQ2_XS", "--imatrix", inputs_ / "wide.gguf"}), 1,
                      "wide.gguf"));
        QCOMPARE(filesIn(scratch), 0);

        quantize::writeImportance(*importanceOf(model_), inputs_ / "own.gguf");
        QCOMPARE(runCli({"quantize", source_, out, "IQ2_XS", "--imatrix", inputs_ / "own.gguf"}).status, 0);
        QCOMPARE(gguf::File::open(out)->metadata().label("quantize.imatrix.file"), "own.gguf");
    }

    void requantizingSaysWhatItCosts() {
        const Scratch scratch;
        const std::string eight = quantized(model_, quant::Type::Q8_0).write(scratch / "eight.gguf");
        const CliResult result = runCli({"quantize", eight, scratch / "out.gguf", "Q4_K_M"});
        QCOMPARE(result.status, 0);
        QVERIFY2(result.err.contains("already quantized (Q8_0)") && result.err.contains("about 0.2% more"),
                 result.err.c_str());
    }

    void aSizeStandsInForARecipe() {
        const Scratch scratch;
        const std::string out = scratch / "out.gguf";
        const std::string text = scratch.write("text.txt", textOf(1500).content);
        QVERIFY(fails(runCli({"quantize", source_, out, "--size", "1000"}), 1, "smallest"));
        QVERIFY(fails(runCli({"quantize", source_, text, "--size", "900kB", "--text", text}), 1,
                      "one of the input"));
        const QJsonValue result =
            outputsOf(runCli({"quantize", source_, out, "--size", "900kB", "--text", text, "-ngl", "0",
                              "--tensor-type", "0.attn_k=Q8_0", "--json"}))[0];
        QVERIFY(result["expected_kld"].toDouble() > 0);
        QVERIFY(fs::file_size(out) <= 900'000 && fs::file_size(out) > 850'000);
        QCOMPARE(gguf::File::open(out)->find("blk.0.attn_k.weight")->typeName, "Q8_0");
    }

    void namesACorruptSegment() {
        const Scratch scratch;
        QCOMPARE(runCli({"pack", source_, scratch / "package"}).status, 0);
        // Between the places that opening samples.
        flipByte(scratch / "package/tiny-F16.gguf.part1of1", 100'000);
        const std::string manifest = scratch / "package/manifest.json";
        QVERIFY(gguf::File::open(manifest)->problems().empty());
        QVERIFY(fails(runCli({"quantize", manifest, scratch / "out.gguf", "Q4_0"}), 1, "part1of1"));
    }

    void usageIsToldFromFailure() {
        const Scratch scratch;
        const auto attempt = [&](std::vector<std::string> rest) {
            rest.insert(rest.begin(), {"quantize", source_, scratch / "out.gguf"});
            return runCli(rest);
        };
        QVERIFY(fails(attempt({}), 2, "Q4_K_M"));
        QVERIFY(fails(attempt({"Q4_X"}), 2, "no recipe 'Q4_X'"));
        QVERIFY(fails(attempt({"Q4_0", "--size", "1MB"}), 2, "or --size"));
        QVERIFY(fails(attempt({"--size", "big"}), 2, "not 'big'"));
        QVERIFY(fails(attempt({"Q4_0", "--text", source_}), 2, "imatrix"));
        QVERIFY(fails(attempt({"Q4_0", "-t", "-1"}), 2, "negative"));
        for (const char* text : {"attn_q", "=Q8_0", "attn_q=Q4_K_M"})
            QVERIFY(fails(attempt({"Q4_0", "--tensor-type", text}), 2, "PATTERN=TYPE"));
        QVERIFY(fails(attempt({"Q4_0", "--tensor-type", "none=Q8_0"}), 1, "matches no tensor"));
        QVERIFY(fails(runCli({"quantize", source_, source_, "Q4_0"}), 1, "one of the input"));
        QCOMPARE(filesIn(scratch), 0);
    }
};

QTEST_GUILESS_MAIN(QuantizeTest)
#include "quantize_test.moc"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::test;
using quant::Type;
using Words = std::vector<std::string>;

class CompareCommandsTest : public QObject {
    Q_OBJECT

    Scratch models_;
    Scratch scratch_;
    std::string f16_;
    std::string q4_;
    std::string text_;

    static Json jsonOf(Words words) {
        words.emplace_back("--json");
        const CliResult result = runCli(words);
        return parseJson(result.out, result.err);
    }

    static bool fails(const Words& words, int status, const char* reason) {
        const CliResult result = runCli(words);
        if (result.status == status && result.out.empty() && result.err.find(reason) != std::string::npos)
            return true;
        qWarning("status %d: %s", result.status, result.err.c_str());
        return false;
    }

private slots:
    void initTestCase() {
        const TinyModel model({.type = Type::F16});
        f16_ = model.write(models_ / "f16.gguf");
        q4_ = withScaled(quantized(model, Type::Q4_0), "blk.1.ffn_up.weight", 2).write(models_ / "q@4.gguf");
        text_ = scratch_.write("text.txt", textOf(700).content);
    }

    void diffGivesEachTensorsError() {
        const Json tensor = jsonOf({"diff", f16_, q4_})["tensors"][0];
        QVERIFY(tensor["name"] == "token_embd.weight" && tensor["type_a"] == "F16" &&
                tensor["type_b"] == "Q4_0");
        QVERIFY(tensor["rmse"] > 0 && tensor["max_error"] > tensor["rmse"] && tensor["cosine"] > 0.99);
        QCOMPARE(jsonOf({"diff", f16_, q4_, "--tensor", "output.weight"})["difference"]["counts"].size(), 64);
        QVERIFY(runCli({"diff", f16_, q4_}).out.find("blk.1.ffn_up.weight") != std::string::npos);
        QVERIFY(fails({"diff", f16_, TinyModel({.width = 128}).write(scratch_ / "narrow.gguf")}, 1,
                      "no readable tensor"));
    }

    void compareGivesEachVariantInOrder() {
        const Json variants =
            jsonOf({"compare", f16_, q4_, f16_, f16_ + "@q4_0", "--text", text_})["variants"];
        QCOMPARE(variants.size(), 3);
        QVERIFY(variants[0]["path"] == q4_ && variants[0]["bytes"] == std::filesystem::file_size(q4_));
        for (const char* key : {"bits_per_weight", "perplexity", "kld_mean", "kld_error", "kld_p99",
                                "same_top", "tokens_per_second"})
            QVERIFY2(variants[0].at(key) > 0, key);
        QVERIFY(variants[1]["kld_mean"] == 0 && variants[1]["same_top"] == 1);
        QVERIFY(variants[2]["kld_mean"] > 0 && variants[2]["kv"] == "q4_0");
    }

    void oneFileIsComparedWithItsSiblings() {
        const std::string report = scratch_ / "report.html";
        const Json result = jsonOf({"compare", q4_, "-c", "32", "--chunks", "2", "--report", report});
        QVERIFY(result["reference"]["path"] == f16_ && result["variants"][0]["path"] == q4_);
        QVERIFY(result["settings"]["scored_tokens"] == 30);
        QVERIFY(readFile(report).find("q@4.gguf") != std::string::npos);
    }

    void blameSavesAMixThatScoresAsPredicted() {
        const std::string mix = scratch_ / "mix.gguf";
        const Json result =
            jsonOf({"blame", f16_, q4_, "--text", text_, "--save", mix, "--add-bytes", "200000"});
        QVERIFY(result["tensors"][0]["name"] == "blk.1.ffn_up.weight");
        QVERIFY(result["tensors"][0]["effect"] > result["tensors"][1]["effect"]);
        QVERIFY(jsonOf({"compare", f16_, mix, "--text", text_})["variants"][0]["kld_mean"] ==
                result["mix"]["kld_mean"]);
        QVERIFY(jsonOf({"blame", f16_, q4_, "--tokens", "1,300", "--wanted", "301", "--chosen",
                        "302"})["unit"] == "log_odds");
    }

    void wrongUseIsRefusedBeforeAnyWork() {
        QVERIFY(fails({"compare", f16_, q4_ + "@q3"}, 2, "f16, q8_0 or q4_0"));
        QVERIFY(fails({"compare", f16_, q4_, q4_, q4_, q4_, q4_, q4_, q4_, q4_}, 2, "at most 7"));
        QVERIFY(fails({"compare", f16_, q4_, "--report", "r.pdf"}, 1, "no report format"));
        QVERIFY(fails({"compare", f16_, TinyModel({.extraTokens = 16}).write(scratch_ / "wide.gguf")}, 1,
                      "vocabulary"));
        const std::string notes = scratch_.write("notes.md", textOf(100).content);
        QVERIFY(fails({"compare", f16_, q4_, "--text", notes, "--report", notes}, 1, "notes.md"));
        QVERIFY(fails({"blame", f16_, q4_, "--save", q4_}, 1, "q@4.gguf"));
        QVERIFY(fails({"blame", f16_, q4_, "--save", scratch_ / "absent/mix.gguf"}, 1, "absent"));
        QVERIFY(fails({"blame", f16_, q4_, "--wanted", "3"}, 2, "go together"));
    }
};

QTEST_GUILESS_MAIN(CompareCommandsTest)
#include "compare_test.moc"

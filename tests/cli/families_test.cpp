#include <nlohmann/json.hpp>

#include "support/family_models.h"
#include "support/gpu.h"
#include "support/support.h"

using namespace qs::test;

class FamiliesTest : public QObject {
    Q_OBJECT

    static nlohmann::json resultOf(std::vector<std::string> arguments) {
        arguments.emplace_back("--json");
        const CliResult result = runCli(arguments);
        if (result.status != 0) throw std::runtime_error(result.err);
        return nlohmann::json::parse(result.out);
    }

private slots:
    void eachRepliesAndHasAnExactBudget_data() { addFamilyRows(); }
    void eachRepliesAndHasAnExactBudget() {
        const std::string file = familyFile(QTest::currentDataTag());
        QVERIFY(
            resultOf({"run", file, "-p", "Hello", "-n", "5", "--seed", "1", "-ngl", "0"}).contains("text"));
        QVERIFY(resultOf({"budget", file, "-ngl", "0", "--no-speed"})["estimated"] == false);
        QVERIFY(resultOf({"bench", file, "-p", "20", "-n", "3", "-d", "100", "-b", "20", "-r", "2", "-ngl",
                          "0"})[1]["avg_ts"] > 0);
    }

    void flagsPutExpertsOnTheCpu() {
        const auto budgetWith = [](const char* flag) {
            return resultOf({"budget", familyFile("qwen3moe"), "-ngl", "all", "--device",
                             std::to_string(testDevice().index), flag});
        };
        const auto none = budgetWith("--no-speed");
        const auto one = budgetWith("--n-cpu-moe=1");
        const auto all = budgetWith("--cpu-moe");
        QVERIFY(none["cpu_experts"] == 0 && one["cpu_experts"] == 1 &&
                all["cpu_experts"] == all["layers"].get<int>() - 1);
        QVERIFY(all["vram"]["weights"] < one["vram"]["weights"] &&
                one["vram"]["weights"] < none["vram"]["weights"]);
        QCOMPARE(runCli({"budget", familyFile("qwen3moe"), "--n-cpu-moe", "-1"}).status, 2);
    }

    void flagsApplyAdapters() {
        const std::string adapter = familyFile("llama-lora.adapter");
        const auto replyWith = [](const std::string& flag) {
            return resultOf(
                {"run", familyFile("llama-lora"), "-p", "Hello", "-n", "30", "--temp", "0", flag})["text"];
        };
        QVERIFY(replyWith("--lora=" + adapter) != replyWith("--warm"));
        QVERIFY(replyWith("--lora=" + adapter) == replyWith("--lora-scaled=" + adapter + ":1"));
        QCOMPARE(runCli({"run", familyFile("llama-lora"), "-p", "Hello", "--lora-scaled", adapter}).status,
                 2);
        QCOMPARE(
            runCli({"compare", familyFile("llama-lora"), familyFile("llama-lora"), "--lora", adapter}).status,
            2);
    }
};

QTEST_GUILESS_MAIN(FamiliesTest)
#include "families_test.moc"

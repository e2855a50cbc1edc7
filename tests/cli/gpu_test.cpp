#include "support/gpu.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using test::CliResult;
using test::runCli;
using Arguments = std::vector<std::string>;

class GpuTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const std::string model_ = test::TinyModel().write(scratch_ / "tiny.gguf").string();
    const vulkan::DeviceInfo device_ = test::testDevice();

    static QJsonObject parse(const std::string& text, int line = 0) {
        return QJsonDocument::fromJson(QByteArray::fromStdString(text).split('\n').value(line)).object();
    }

    static bool says(const CliResult& result, const std::string& part) {
        return result.err.find(part) != std::string::npos;
    }

    Arguments onGpu(const char* command, Arguments others) const {
        others.insert(others.begin(), {command, model_, "--device", std::to_string(device_.index), "--json"});
        return others;
    }

    /// Runs a program with one variable set.
    static CliResult with(const char* name, const char* value, const std::string& program,
                          const Arguments& arguments, std::string_view input = {}) {
        qputenv(name, value);
        CliResult result = test::runProgram(program, arguments, input);
        qunsetenv(name);
        return result;
    }

    static CliResult faulty(const char* fault, const char* value, const Arguments& arguments,
                            std::string_view input = {}) {
        return with(fault, value, QCoreApplication::applicationDirPath().toStdString() + "/faulty_cli",
                    arguments, input);
    }

private slots:
    void checkGpuGivesEachError() {
        const auto result = runCli(onGpu("check-gpu", {}));
        const auto json = parse(result.out);
        QVERIFY2(result.status == 0 && json["passed"].toBool(), result.out.c_str());
        QCOMPARE(json["gpu_layers"].toInt(), 3);
        QVERIFY(json["ops"].toArray().size() > 15 && json["logits"].toArray().size() == 2);

        const auto wrong = faulty("FAULT_SHADER", "rms_norm", onGpu("check-gpu", {}));
        QVERIFY(wrong.status == 1 && says(wrong, "RMS norm") && parse(wrong.out)["passed"] == false);
    }

    void saysWhereTheModelRuns() {
        const auto result =
            runCli(onGpu("run", {"-p", "Hi", "-n", "3", "-ngl", "2", "--kv", "q8_0,q4_0", "--warm"}));
        QVERIFY2(says(result, "2 of 3 layers on " + device_.name), result.err.c_str());
        const auto json = parse(result.out);
        QCOMPARE(json["gpu_layers"].toInt(), 2);
        QCOMPARE(json["device"].toString().toStdString(), device_.name);
        QCOMPARE(json["kv"].toString(), "q8_0,q4_0");

        const auto bench = runCli(onGpu("bench", {"-p", "8", "-n", "2", "-r", "1", "-ngl", "all"}));
        const auto rows = QJsonDocument::fromJson(QByteArray::fromStdString(bench.out)).array();
        QVERIFY(rows.size() == 2 && rows[1][u"gpu_layers"] == 3 && rows[1][u"vram_bytes"].toDouble() > 0);
        QCOMPARE(QString::fromStdString(bench.err).count("Running"), 1);
    }

    void benchProfilesBothDevices() {
        const auto result =
            runCli(onGpu("bench", {"-p", "0", "-n", "3", "-r", "1", "-ngl", "2", "--profile", "--json"}));
        const QJsonDocument rows = QJsonDocument::fromJson(QByteArray::fromStdString(result.out));
        std::map<QString, int> calls;
        for (const auto& entry : rows[0]["profile"].toArray())
            calls[entry[u"op"].toString() + entry[u"weight"].toString()] = entry[u"calls"].toInt();
        // One layer is on each side, and the output on the GPU.
        QCOMPARE(calls["attention"], 6);
        QCOMPARE(calls["matmuloutput"], 3);
    }

    void runsOnTheCpuWithNoDriver() {
        const auto run = [&](const char* layers) {
            qputenv("VK_DRIVER_FILES", "/nonexistent.json");
            CliResult result = with("VK_ICD_FILENAMES", "/nonexistent.json", test::cliProgram(),
                                    {"run", model_, "-p", "Hi", "-n", "2", "-ngl", layers});
            qunsetenv("VK_DRIVER_FILES");
            return result;
        };
        const auto automatic = run("auto");
        QVERIFY(automatic.status == 0 && says(automatic, "Running on the CPU.") && says(automatic, "driver"));
        const auto asked = run("1");
        QVERIFY(asked.status == 1 && asked.out.empty() && says(asked, "driver"));
    }

    void noGpuLayersLoadNoVulkan() {
        const auto loadsVulkan = [&](const char* layers) {
            return says(with("LD_DEBUG", "files", test::cliProgram(),
                             {"run", model_, "-p", "Hi", "-n", "1", "-ngl", layers}),
                        "libvulkan");
        };
        QVERIFY(loadsVulkan("auto"));
        QVERIFY(!loadsVulkan("0"));
    }

    void aRefusedLockNamesTheLimit() {
        // The administrator's right to lock any amount is given up, where it is held.
        const std::string script =
            "ulimit -l 64; setpriv --bounding-set -ipc_lock true 2>/dev/null && "
            "exec setpriv --bounding-set -ipc_lock \"$@\"; exec \"$@\"";
        const auto result = test::runProgram("sh", {"-c", script, "sh", test::cliProgram(), "run", model_,
                                                    "-p", "Hi", "-n", "1", "-ngl", "0", "--mlock"});
        QVERIFY2(result.status == 1 && says(result, "64.0 KiB") && says(result, "ulimit -l"),
                 result.err.c_str());
    }

    void runKeepsItsTextAndNamesTheFlag() {
        const auto result = faulty("FAULT_LOST", "12", onGpu("run", {"-p", "Hi", "-n", "30", "--temp", "0"}));
        QVERIFY2(result.status == 1 && says(result, "-ngl 0"), result.err.c_str());
        QCOMPARE(parse(result.out)["finish"].toString(), "gpu_failed");
        QVERIFY(!parse(result.out)["text"].toString().isEmpty());
    }

    void chatGoesOnAfterAFailure() {
        const Arguments chat = onGpu("chat", {"-n", "30", "--temp", "0"});
        for (const auto& [fault, layersAfter] : {std::pair("FAULT_LOST", 3), {"FAULT_MEMORY", 0}}) {
            const auto result = faulty(fault, "12", chat, "One\nTwo\n");
            QVERIFY2(result.status == 0 && says(result, "the conversation is kept"), result.err.c_str());
            const auto first = parse(result.out, 0);
            const auto second = parse(result.out, 1);
            QCOMPARE(first["finish"].toString(), "gpu_failed");
            QCOMPARE(second["gpu_layers"].toInt(-1), layersAfter);
            QVERIFY(second["prompt_tokens"].toInt() >
                    first["prompt_tokens"].toInt() + first["tokens"].toArray().size());
        }
    }
};

QTEST_GUILESS_MAIN(GpuTest)
#include "gpu_test.moc"

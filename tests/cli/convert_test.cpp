#include <QJsonArray>

#include "gguf/file.h"
#include "library/starter.h"
#include "support/fake_hub.h"

using namespace qs;
using namespace qs::test;
namespace fs = std::filesystem;

class ConvertTest : public QObject {
    Q_OBJECT

private slots:
    void convertWritesTheChosenType() {
        const Scratch scratch;
        const auto folder = writeFiles(scratch / "model", TinyCheckpoint().files());
        const auto output = scratch / "out.gguf";
        QCOMPARE(runCli({"convert", folder, output}).status, 0);
        QCOMPARE(gguf::File::open(output)->find("blk.0.attn_q.weight")->typeName, "F16");

        const CliResult result = runCli({"convert", folder, output, "--type", "q8_0", "--json"});
        QCOMPARE(result.status, 0);
        QCOMPARE(jsonObject(result.out.c_str())["bytes"].toInteger(), fs::file_size(output));
        QCOMPARE(gguf::File::open(output)->find("blk.0.attn_q.weight")->typeName, "Q8_0");
    }

    void aDryRunTellsWhatWouldBeWritten() {
        const Scratch scratch;
        TinyCheckpoint model;
        model.addTensor("vision_tower.patch_embedding.weight", {4, 4});
        const auto folder = writeFiles(scratch / "model", model.files());
        const auto output = scratch / "out.gguf";
        const CliResult table = runCli({"convert", folder, "--dry-run"});
        QCOMPARE(table.status, 0);
        QVERIFY(table.out.contains("blk.1.ffn_down.weight"));
        QVERIFY(table.err.contains("vision weights"));
        const auto plan = jsonObject(runCli({"convert", folder, output, "--dry-run", "--json"}).out.c_str());
        QVERIFY(!fs::exists(output));
        QCOMPARE(runCli({"convert", folder}).status, 2);

        QVERIFY(runCli({"convert", folder, output}).err.contains("vision weights"));
        const auto written = jsonObject(runCli({"inspect", output, "--json"}).out.c_str());
        QCOMPARE(plan["bytes"], written["file_bytes"]);
        QCOMPARE(plan["metadata"], written["metadata"]);
        QCOMPARE(plan["tensor_table"].toArray().size(), written["tensors"].toArray().size());
        QCOMPARE(plan["tensor_table"][2]["shape"], written["tensors"][2]["shape"]);
    }

    void convertTellsUsageFromFailure() {
        const Scratch scratch;
        const CliResult usage = runCli({"convert", scratch.path(), scratch / "out.gguf", "--type", "Q4_K"});
        QCOMPARE(usage.status, 2);
        QVERIFY(usage.err.find("Q4_0") != std::string::npos);
        const CliResult failure = runCli({"convert", scratch.path(), scratch / "out.gguf"});
        QCOMPARE(failure.status, 1);
        QVERIFY(failure.err.find("has no config.json") != std::string::npos);
    }

    void starterMakesOnlyWhatIsMissing() {
        const FakeHub hub;
        HubEnvironment environment(hub);
        QVERIFY(library::existingStarter().empty());
        const CliResult first = runCli({"starter", "--json"});
        QVERIFY2(first.status == 0, first.err.c_str());
        const auto paths = library::existingStarter();
        QCOMPARE(paths.size(), 4);
        const QJsonArray printed = jsonObject(first.out.c_str())["paths"].toArray();
        int index = 0;
        for (const std::string type : {"F16", "Q8_0", "Q4_0", "Q4_K_M"}) {
            QCOMPARE(paths[index], environment.folder() /
                                       ("data/quantscope/starter/SmolLM2-135M-Instruct-" + type + ".gguf"));
            QCOMPARE(printed[index].toString().toStdString(), paths[index].string());
            const auto file = gguf::File::open(paths[index++]);
            // Rows of 64 are too short for Q4_K.
            QCOMPARE(file->find("blk.0.attn_q.weight")->typeName, type == "Q4_K_M" ? "Q5_0" : type);
            QCOMPARE(file->metadata().string("general.name"), "SmolLM2-135M-Instruct");
        }

        const size_t requests = hub.requests().size();
        QCOMPARE(runCli({"starter"}).out, paths[0].string() + "\n" + paths[1].string() + "\n" +
                                              paths[2].string() + "\n" + paths[3].string() + "\n");
        const auto made = fs::last_write_time(paths[0]);
        fs::remove(paths[1]);
        QVERIFY(library::existingStarter().empty());
        environment.set("HF_HUB_OFFLINE", "1");
        QCOMPARE(runCli({"starter"}).status, 0);
        QVERIFY(fs::exists(paths[1]) && fs::last_write_time(paths[0]) == made);
        QCOMPARE(hub.requests().size(), requests);
    }

    void starterQuantizesWithoutTheDownload() {
        const FakeHub hub;
        HubEnvironment environment(hub);
        const auto paths = library::makeStarter();
        fs::remove(paths[3]);
        QCOMPARE(library::existingStarter().size(), 3);
        environment.set("HF_HUB_OFFLINE", "1");
        environment.set("HF_HUB_CACHE", (environment.folder() / "empty").c_str());
        QCOMPARE(library::makeStarter(), paths);
    }

    void starterOfflineSaysSo() {
        const FakeHub hub;
        HubEnvironment environment(hub);
        environment.set("HF_HUB_OFFLINE", "1");
        const CliResult result = runCli({"starter"});
        QCOMPARE(result.status, 1);
        QVERIFY(result.out.empty() && result.err.find("offline") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(ConvertTest)
#include "convert_test.moc"

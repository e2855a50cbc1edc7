#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cmath>

#include "base/mapped_file.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using test::RawGguf;
using test::runCli;

namespace {

QJsonObject parsed(const std::string& text) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
}

}  // namespace

#define VERIFY_HAS(text, part) QVERIFY2((text).find(part) != std::string::npos, (text).c_str())

class FilesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string bytes_;
    std::string path_;

private slots:
    void initTestCase() {
        RawGguf raw;
        raw.label("general.name", "Small \x1b[2J").pair("scale", 6, raw.number(0.5F)).pair("flag", 7, "\1");
        raw.pair("tokens", 9, raw.arrayHead(8, 2) + raw.text("a") + raw.text("\xff"));
        raw.pair("nested", 9, raw.arrayHead(9, 1) + raw.arrayHead(1, 2) + "\xff\x02");
        raw.pair("vast", 10, raw.number(UINT64_MAX));
        bytes_ = raw.tensor("zeros", {2, 3}, 1, std::string(12, 0)).floats("b", {1, 3, NAN}).bytes();
        path_ = scratch_.write("small.gguf", bytes_);
    }

    void inspectGivesEverythingAsJson() {
        const auto result = runCli({"inspect", path_, "--json"});
        QCOMPARE(result.status, 0);
        VERIFY_HAS(
            result.out,
            R"("scale":0.5,"flag":true,"tokens":["a","�"],"nested":[[-1,2]],"vast":18446744073709551615})");
        const QJsonObject json = parsed(result.out);
        QCOMPARE(json["kind"], "model");
        QCOMPARE(json["problems"], QJsonArray());
        QCOMPARE(
            json["tensors"][0],
            parsed(
                R"({"name":"zeros","type":"F16","shape":[2,3],"offset":0,"bytes":12,"shard":0,"role":"zeros"})"));
        QCOMPARE(json["tensors"][1]["offset"], 32);
    }

    void inspectPrintsTablesThatCannotDriveTheTerminal() {
        const auto result = runCli({"inspect", path_});
        VERIFY_HAS(result.out, "Small \\x1b[2J");
        VERIFY_HAS(result.out, "zeros   F16   2 x 3  12 B         zeros\n");
        QCOMPARE(result.out.find('\x1b'), std::string::npos);
    }

    void inspectSucceedsWheneverTheTableCanBeRead() {
        const std::string cut = scratch_.write("cut.gguf", bytes_.substr(0, bytes_.size() - 1));
        const auto listed = runCli({"inspect", cut, "--json"});
        QCOMPARE(listed.status, 0);
        QVERIFY(parsed(listed.out).value("problems")[0].toString().contains("truncated"));
        const auto table = runCli({"inspect", cut});
        VERIFY_HAS(table.out, "Tensors affected: b.");
        QCOMPARE(runCli({"tensor", cut, "b"}).status, 1);
        QCOMPARE(runCli({"tensor", cut, "zeros"}).status, 0);

        const auto refused = runCli({"inspect", scratch_.write("page.gguf", "<html>"), "--json"});
        QCOMPARE(refused.status, 1);
        QCOMPARE(refused.out, "");
        VERIFY_HAS(refused.err, "web page");
    }

    void tensorGivesStatisticsAndANumpyFile() {
        const auto result =
            runCli({"tensor", path_, "b", "--json", "--bins", "3", "--npy", scratch_ / "b.npy"});
        QCOMPARE(parsed(result.out), parsed(R"({"name":"b","type":"F32","shape":[3],"min":1,"max":3,"mean":2,
            "std":1,"kurtosis":-2,"zeros":0,"nan":1,"inf":0,"histogram":[1,0,1]})"));
        VERIFY_HAS(result.err, "b holds 1 NaN");
        QCOMPARE(readFile(scratch_ / "b.npy").substr(128), bytes_.substr(bytes_.size() - 12));
    }

    void tensorPrintsAHistogramAndNamesAnAllZeroTensor() {
        const auto bars = runCli({"tensor", path_, "b"});
        VERIFY_HAS(bars.out, " 2.9    3      1  ####");
        const auto zeros = runCli({"tensor", path_, "zeros"});
        VERIFY_HAS(zeros.err, "zeros is all zeros");
    }

    void tensorFailsClearly() {
        const auto unknown = runCli({"tensor", path_, "nope"});
        QCOMPARE(unknown.status, 1);
        VERIFY_HAS(unknown.err, "no tensor named \"nope\"");
        QCOMPARE(runCli({"tensor", path_}).status, 2);
        QCOMPARE(runCli({"tensor", path_, "b", "--bins", "0"}).status, 2);
        QCOMPARE(runCli({"tensor", path_, "b", "--npy", path_}).status, 1);
        QCOMPARE(readFile(path_), bytes_);
    }
};

QTEST_GUILESS_MAIN(FilesTest)
#include "files_test.moc"

#include <sys/resource.h>
#include <zip.h>

#include <QCryptographicHash>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QScopeGuard>
#include <cmath>
#include <numeric>

#include "analysis/npy_export.h"
#include "analysis/table_export.h"
#include "base/mapped_file.h"
#include "base/spreadsheet.h"
#include "support/raw_gguf.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using test::RawGguf;
using test::runCli;
namespace fs = std::filesystem;

namespace {

QJsonObject parsed(const std::string& text) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(text)).object();
}

/// Each member's content by its name; empty if the archive is inconsistent.
std::map<std::string, std::string> unzip(const fs::path& path) {
    std::map<std::string, std::string> members;
    zip_t* archive = zip_open(path.c_str(), ZIP_RDONLY | ZIP_CHECKCONS, nullptr);
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
        zip_stat_t status;
        zip_stat_index(archive, index, 0, &status);
        std::string& content = members[status.name] = std::string(status.size, 0);
        zip_file_t* member = zip_fopen_index(archive, index, 0);
        zip_fread(member, content.data(), content.size());
        zip_fclose(member);
    }
    zip_discard(archive);
    return members;
}

std::string sha256Of(const fs::path& path) {
    return QCryptographicHash::hash(QByteArray::fromStdString(readFile(path)), QCryptographicHash::Sha256)
        .toHex()
        .toStdString();
}

}  // namespace

/// What leaves the program as a file, and the verify command.
class IntegrityTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const std::string model_ = test::TinyModel().write(scratch_ / "model.gguf");
    const std::string output_ = scratch_ / "output";

private slots:
    void cellsStayText() {
        for (const std::string text : {"=1+1", " +1", "-x", "@x", "#N/A", "'x", "\"=1\"", "\uFF1D1", "007",
                                       "1e5", "1/2", "MARCH1", "Sept-2", "3 pm", "50%", "True"}) {
            QCOMPARE(spreadsheetText(text), "'" + text);
        }
        for (const std::string text : {"", "blk.0.attn_q.weight", "0.weight", "Q4_K", "F16", "may", "層"}) {
            QCOMPARE(spreadsheetText(text), text);
        }
        QCOMPARE(spreadsheetText("x\t=y\n\xff"), "x␉=y␊�");
        QCOMPARE(csvText("x,\"y\";=z"), R"("x,""y"";'=z")");
    }

    void archiveHoldsWhatSingleExportsGive() {
        RawGguf raw;
        std::vector<float> large(300'000);
        std::iota(large.begin(), large.end(), 0.0F);
        raw.floats("w.large", large).values<int16_t>("w.ints", 25, {1, -2}).floats("other", {1});
        const std::string path =
            scratch_.write("mixed.gguf", raw.floats("[a]", {2}).floats("w.none", {}).bytes());
        QCOMPARE(runCli({"export", path, "w.*", "[a]", "w.ints", "--npz", output_}).status, 0);
        const auto members = unzip(output_);
        QCOMPARE(members.size(), 4);
        const auto file = gguf::File::open(path);
        for (const std::string name : {"w.large", "w.ints", "w.none", "[a]"}) {
            analysis::exportNpy(*file, *file->find(name), scratch_ / "one.npy");
            QVERIFY(members.at(name + ".npy") == readFile(scratch_ / "one.npy"));
        }
        QVERIFY(runCli({"export", path, "nothing*", "--npz", output_}).err.find("No tensor") !=
                std::string::npos);
        QCOMPARE(runCli({"export", path}).status, 2);
        QCOMPARE(runCli({"export", path, "--npz", output_, "--csv", output_}).status, 2);
    }

    void oddNamesGetSafeKeysOfTheirOwn() {
        const std::vector<std::pair<std::string, std::string>> keys = {
            {"a", "a"},         {"a", "a~3"},      {"a~2", "a~2"},     {"a.npy", "a.npy_"},
            {"x/y:0", "x/y:0"}, {"層.é", "層.é"},  {"../up", ".._up"}, {"/root", "_root~2"},
            {"_root", "_root"}, {"C:\\w", "C__w"}, {"\xff\n", "__"}};
        RawGguf raw;
        for (const auto& [name, key] : keys)
            raw.values<int8_t>(name, 24, {static_cast<int8_t>(raw.tensorCount)});
        QCOMPARE(runCli({"export", scratch_.write("odd.gguf", raw.bytes()), "--npz", output_}).status, 0);
        auto members = unzip(output_);
        for (size_t index = 0; index < keys.size(); ++index) {
            QVERIFY2(members[keys[index].second + ".npy"].ends_with(static_cast<char>(index)),
                     keys[index].second.c_str());
        }
    }

    void archiveTakesMoreMembersThanAPlainZip() {
        RawGguf raw;
        for (int index = 0; index < 66'000; ++index) raw.floats(std::to_string(index), {1});
        QCOMPARE(runCli({"export", scratch_.write("many.gguf", raw.bytes()), "--npz", output_}).status, 0);
        QCOMPARE(unzip(output_).size(), 66'000);
    }

    void tableHasFullPrecisionAndEmptyCells() {
        RawGguf raw;
        raw.floats("blk.3.attn_q.weight", {-1, 3, NAN}).floats("=é", {0.5F});
        const std::string path = scratch_.write("table.gguf", raw.bytes());
        const analysis::Statistics figures{2, 0, 1, 0, -1, 3, 1, 2, -1.0 / 3};
        analysis::exportTable(*gguf::File::open(path), {figures, {}}, std::array{0, 1}, output_);
        QCOMPARE(
            readFile(output_),
            "\xEF\xBB\xBFname,type,shape,stack,layer,role,weights,bits,bytes,shard,offset,"
            "min,max,mean,std,kurtosis,max_abs,outlier_distance,zeros,nan,inf\r\n"
            "blk.3.attn_q.weight,F32,3,blk,3,attn_q,3,32,12,0,0,-1,3,1,2,-0.3333333333333333,3,1,0,1,0\r\n"
            "'=é,F32,1,,,'=é,1,32,4,0,32,,,,,,,,,,\r\n");
        QCOMPARE(runCli({"export", path, "=*", "--csv", output_}).status, 0);
        QVERIFY(
            readFile(output_).ends_with("inf\r\n'=é,F32,1,,,'=é,1,32,4,0,32,0.5,0.5,0.5,0,,0.5,,0,0,0\r\n"));
    }

    void metadataIsWhatInspectGives() {
        RawGguf raw;
        raw.label("a\"b", "\xff\n")
            .pair("nested", 9, raw.arrayHead(9, 2) + raw.arrayHead(1, 2) + "\xff\x02" + raw.arrayHead(8, 0));
        for (const std::string& path : {model_, scratch_.write("keys.gguf", raw.bytes()).string()}) {
            QCOMPARE(runCli({"export", path, "--metadata", output_}).status, 0);
            QCOMPARE(QJsonValue(parsed(readFile(output_))),
                     parsed(runCli({"inspect", path, "--json"}).out).value("metadata"));
        }
    }

    void neverWritesOverAShard() {
        const std::string bytes = RawGguf().shard(1, 2, 1).floats("w", {1}).bytes();
        const fs::path first = scratch_.write("s-00001-of-00002.gguf", RawGguf().shard(0, 2, 1).bytes());
        const fs::path second = scratch_.write("s-00002-of-00002.gguf", bytes);
        fs::create_hard_link(second, scratch_ / "hard");
        fs::create_symlink(second, scratch_ / "soft");
        const auto file = gguf::File::open(first);
        for (const fs::path& output : {first, second, scratch_ / "hard", scratch_ / "soft"}) {
            QS_VERIFY_ERROR(analysis::exportNpz(*file, std::array{0}, output), "input files");
            QS_VERIFY_ERROR(analysis::exportTable(*file, {}, std::array{0}, output), "input files");
            QS_VERIFY_ERROR(analysis::exportMetadata(*file, output), "input files");
        }
        QCOMPARE(readFile(second), bytes);
    }

    void aFullDiskOrACancelLeavesTheOldFileAlone() {
        const test::Scratch folder;
        const fs::path old = folder.write("old", "precious");
        const auto file = gguf::File::open(model_);
        const std::array tensors = {0, 1, 2};
        const auto failAll = [&](const Progress& progress, const char* cause) {
            QS_VERIFY_ERROR(analysis::exportNpz(*file, tensors, old, progress), cause);
            QS_VERIFY_ERROR(analysis::exportTable(*file, {}, tensors, old, progress), cause);
            QS_VERIFY_ERROR(analysis::exportMetadata(*file, old, progress), cause);
        };
        const std::stop_source stop;
        stop.request_stop();
        failAll({{}, stop.get_token()}, "Cancelled");

        rlimit usual = {};
        getrlimit(RLIMIT_FSIZE, &usual);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
        const rlimit tight = {100, usual.rlim_max};
        QCOMPARE(setrlimit(RLIMIT_FSIZE, &tight), 0);
        failAll({}, "Cannot write");
        QCOMPARE(readFile(old), "precious");
        QCOMPARE(std::distance(fs::directory_iterator(folder.path()), {}), 1);
    }

    void verifyComparesAndReportsProblems() {
        const std::string right = sha256Of(model_);
        QVERIFY(runCli({"verify", model_}).out.starts_with(right + "  model.gguf\n"));
        const QJsonObject matched =
            parsed(runCli({"verify", model_, "--sha256", "sha256:" + right, "--json"}).out);
        QCOMPARE(matched["sha256"], right.c_str());
        QCOMPARE(matched["comparison"], "match");
        QCOMPARE(runCli({"verify", model_, "--sha256", right.substr(1)}).status, 2);

        const std::string cut = scratch_.write("cut.gguf", readFile(model_).substr(0, 100'000));
        const auto result = runCli({"verify", cut, "--sha256", right, "--pin", "--json"});
        QCOMPARE(result.status, 1);
        const QJsonObject mismatched = parsed(result.out);
        QCOMPARE(mismatched["comparison"], "mismatch");
        QCOMPARE(mismatched["pin"], "none");
        QVERIFY(mismatched["problems"][0].toString().contains("truncated"));
    }

    void runAndChatRefuseAChangedPinnedFile() {
        test::TinyModel tiny;
        const std::string path = tiny.write(scratch_ / "pinned.gguf");
        const std::vector<std::string> run = {"run", path, "-p", "Hi", "-n", "1"};
        QCOMPARE(runCli({"verify", path, "--pin"}).status, 0);
        QCOMPARE(runCli(run).status, 0);

        tiny.tensors[0].bytes.back() ^= 1;
        tiny.write(path);
        for (const auto& command : {run, {"chat", path}, {"verify", path}}) {
            const auto refused = runCli(command, "Hi\n");
            QCOMPARE(refused.status, 1);
            QVERIFY2(refused.err.find("changed since it was pinned") != std::string::npos,
                     refused.err.c_str());
        }
        QCOMPARE(runCli({"verify", path, "--pin"}).status, 0);
        QCOMPARE(runCli(run).status, 0);

        fs::remove(path);
        QCOMPARE(runCli({"verify", path, "--unpin"}).out, "Unpinned.\n");
        test::TinyModel().write(path);
        QCOMPARE(runCli(run).status, 0);
    }
};

QTEST_GUILESS_MAIN(IntegrityTest)
#include "integrity_test.moc"

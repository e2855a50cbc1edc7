#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "base/sha256.h"
#include "chats/store.h"
#include "quantize/importance.h"
#include "support/legacy_matrix.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::test;
using Words = std::vector<std::string>;

class ImatrixCommandTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    std::string model_ = TinyModel().write(scratch_ / "model.gguf");
    std::string text_ = scratch_.write("private-folder/notes.txt", textOf(700).content);
    std::string output_ = scratch_ / "matrix.gguf";

    CliResult run(Words flags) const {
        flags.insert(flags.begin(), {"imatrix", model_, output_, "-c", "64"});
        return runCli(flags);
    }

private slots:
    void init() { std::filesystem::remove(output_); }

    void writesAMatrixAndSaysWhatItRead() {
        const CliResult result =
            run({"--text", text_, "--chunks", "3", "--from-chunk", "1", "-t", "1", "--json"});
        const Json report = parseJson(result.out, result.err);
        QVERIFY(report["chunks"] == 3 && report["tokens"] == 192 && report["tensors"] == 15);
        QVERIFY(report["dataset"] == "notes.txt" && report["threads"] == 1 && report["idle_experts"].empty());
        QVERIFY(report["bytes"] == std::filesystem::file_size(output_));
        QCOMPARE(quantize::readImportance(output_).tensors.at("output.weight").counts.at(0), 192);
        QVERIFY(!readFile(output_).contains("private-folder"));

        const CliResult plain = run({"--chunks", "2", "-ngl", "all"});
        QVERIFY2(plain.out.contains("Bundled text: 128 tokens"), plain.out.c_str());
        QVERIFY(plain.err.contains("runs on the CPU"));
    }

    void aTextFromWindowsGivesTheSameMatrix() {
        QCOMPARE(run({"--text", text_}).status, 0);
        const std::string clean = readFile(output_);
        const QByteArray saved =
            "\xEF\xBB\xBF" + QByteArray::fromStdString(readFile(text_)).replace("\n", "\r\n");
        QCOMPARE(run({"--text", scratch_.write("notes.txt", saved.toStdString())}).status, 0);
        QVERIFY(readFile(output_) == clean);
    }

    void chatsLeaveNoWordsBehind() {
        QVERIFY(run({"--chats"}).err.contains("no chats yet"));
        std::string words;
        for (int repeat = 0; repeat < 20; ++repeat) words += "my secret plan ";
        chats::Conversation chat;
        chat.add({.role = chats::Role::User, .text = words});
        chats::Store().save(chat.takeChanges());

        const CliResult result = run({"--chats", "--json"});
        QCOMPARE(quantize::readImportance(output_).datasets, Words{"My chats"});
        for (const std::string& trace : {std::string("secret"), sha256Of(words + "\n\n")})
            QVERIFY(!(readFile(output_) + result.out + result.err).contains(trace));
        QCOMPARE(runCli({"imatrix", model_, chats::defaultStorePath(), "-c", "64", "--chats"}).status, 1);
        QCOMPARE(chats::Store().list().size(), 1);
    }

    void failsWithoutWritingAnything() {
        const CliResult brief = run({"--text", scratch_.write("short.txt", "Too few words for a chunk.")});
        QVERIFY2(brief.status == 1 && brief.err.contains("short.txt has only"), brief.err.c_str());
        QCOMPARE(run({"--text", text_, "--chats"}).status, 2);
        QCOMPARE(run({"--chunks=-1"}).status, 2);
        QVERIFY(!std::filesystem::exists(output_));

        const std::string inputs = readFile(model_) + readFile(text_);
        std::filesystem::create_symlink(model_, scratch_ / "link.gguf");
        for (const std::string& input : Words{model_, text_, scratch_ / "link.gguf"})
            QCOMPARE(runCli({"imatrix", model_, input, "--text", text_}).status, 1);
        QVERIFY(readFile(model_) + readFile(text_) == inputs);
    }

    void theLegacyFormCanBeInspected() {
        const std::string path =
            scratch_.write("old.dat", legacyMatrix({{"a.weight", 2, {4, 8}}}, "wiki.txt"));
        const CliResult result = runCli({"inspect", path, "--json"});
        const Json report = parseJson(result.out, result.err);
        QVERIFY(report["kind"] == "imatrix" && report["tensors"][0]["name"] == "a.weight.in_sum2");
        QVERIFY(report["metadata"]["imatrix.chunk_count"] == 7 && report["problems"].empty());
        QVERIFY(runCli({"imatrix", path, output_}).err.contains("not a model"));
        QVERIFY(runCli({"edit", path, output_, "--set", "general.type=x"}).err.contains("legacy form"));
    }

    void thePeersStatisticsAreNoDamage() {
        RawGguf raw;
        raw.label("general.type", "imatrix").floats("a.weight.in_sum2", {1}).floats("a.weight.stats", {NAN});
        const CliResult result = runCli({"health", scratch_.write("peer.gguf", raw.bytes())});
        QVERIFY2(result.status == 0 && !result.out.contains("NaN"), result.out.c_str());
    }
};

QTEST_GUILESS_MAIN(ImatrixCommandTest)
#include "imatrix_test.moc"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "base/mapped_file.h"
#include "runtime/context.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using test::runCli;

class RunningTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string model_ = test::TinyModel().write(scratch_ / "tiny.gguf").string();

    static QJsonDocument parse(const std::string& text) {
        return QJsonDocument::fromJson(QByteArray::fromStdString(text));
    }

private slots:
    void runPrintsOnlyTheReplyOnStdout() {
        const auto json = parse(runCli({"run", model_, "-p", "Hi", "-n", "12", "--seed", "3", "--json"}).out);
        QCOMPARE(json["tokens"].toArray().size(), 12);
        QCOMPARE(json["finish"].toString(), "max_tokens");
        const auto plain =
            runCli({"run", model_, "-p", "Hi", "-n", "12", "--seed", "3", "-ngl", "0", "--kv", "f16"});
        QCOMPARE(plain.out, json["text"].toString().toStdString() + "\n");
        QVERIFY(plain.err.find("12 tokens") != std::string::npos);
        const auto raw = parse(runCli({"run", model_, "-p", "Hi", "-n", "1", "--raw", "--json"}).out);
        QCOMPARE(raw["prompt_tokens"].toInt(), 4);
    }

    void chatKeepsTheConversation() {
        const auto result = runCli({"chat", model_, "-n", "4", "--temp", "0", "--json"},
                                   "\uFEFFOne\r\nTwo\\\nlines\n \n/new\nOne");
        const QStringList lines = QString::fromStdString(result.out).trimmed().split('\n');
        QCOMPARE(lines.size(), 3);
        const auto turn = [&](int index) { return parse(lines[index].toStdString()).object(); };
        QVERIFY(turn(1)["cached_tokens"].toInt() >= turn(0)["prompt_tokens"].toInt());
        QCOMPARE(turn(2)["prompt_tokens"], turn(0)["prompt_tokens"]);
    }

    void logitsAreTheEngines() {
        const auto out = (scratch_ / "logits.npy").string();
        QCOMPARE(runCli({"logits", model_, "--tokens", "1,20,300", "--npy", out, "-b", "1"}).status, 0);
        runtime::Context context(std::make_shared<const runtime::Model>(gguf::File::open(model_)),
                                 {.outputs = 3});
        const auto rows = context.feed(std::vector{1, 20, 300}, 0, runtime::Context::Outputs::All);
        const std::string written = readFile(out);
        QVERIFY(written.find("(3,384,)") != std::string::npos);
        QVERIFY(written.ends_with(
            std::string_view(reinterpret_cast<const char*>(rows.data()), rows.size_bytes())));
    }

    void benchTimesEachWorkload() {
        const auto rows =
            parse(runCli({"bench", model_, "-p", "16", "-n", "4", "-d", "0,32", "-r", "2", "--json"}).out)
                .array();
        QStringList seen;
        for (const auto& row : rows) {
            QVERIFY(row[u"avg_ts"].toDouble() > 0 && row[u"stddev_ts"].isDouble());
            seen << QString("%1/%2/%3")
                        .arg(row[u"n_prompt"].toInt())
                        .arg(row[u"n_gen"].toInt())
                        .arg(row[u"n_depth"].toInt());
        }
        QCOMPARE(seen.join(' '), "16/0/0 0/4/0 16/0/32 0/4/32");
    }

    void benchProfilesEachOp() {
        const auto rows =
            parse(runCli({"bench", model_, "-p", "0", "-n", "4", "-r", "3", "--profile", "--json"}).out);
        std::map<QString, QJsonObject> byName;
        for (const auto& entry : rows[0]["profile"].toArray())
            byName[entry[u"op"].toString() + entry[u"weight"].toString()] = entry.toObject();
        // Two layers, for each token of each repetition.
        QCOMPARE(byName["attention"]["calls"].toInt(), 24);
        QCOMPARE(byName["matmulffn_up + ffn_gate"]["multiply_adds"].toDouble(), 24.0 * 2 * 256 * 512);
        QVERIFY(byName["matmuloutput"]["seconds"].toDouble() > 0);
        QVERIFY(runCli({"bench", model_, "-p", "4", "-n", "0", "--profile"}).out.find("ffn_down") !=
                std::string::npos);
    }

    void draftsAreCountedAndChangeNothing() {
        const auto run = [&](std::vector<std::string> flags) {
            flags.insert(flags.begin(),
                         {"run", model_, "-p", "Hi", "-n", "60", "--temp", "0", "--frequency-penalty", "-1"});
            return runCli(flags);
        };
        const auto plain = parse(run({"--draft", "off", "--json"}).out);
        QCOMPARE(plain["drafted_tokens"].toInt(-1), 0);
        for (const auto& flags : {std::vector<std::string>{"--json"}, {"--model-draft", model_, "--json"}}) {
            const auto drafted = parse(run(flags).out);
            QCOMPARE(drafted["tokens"], plain["tokens"]);
            QVERIFY(drafted["accepted_tokens"].toInt() > 0);
        }
        QVERIFY(run({}).err.find("drafted accepted") != std::string::npos);
    }

    void failuresNameTheCause() {
        const auto fails = [](const std::vector<std::string>& arguments, int status, const char* part) {
            const auto result = runCli(arguments);
            return result.status == status && result.out.empty() &&
                   result.err.find(part) != std::string::npos;
        };
        const auto out = (scratch_ / "never.npy").string();
        QVERIFY(fails({}, 2, "Name a command"));
        QVERIFY(fails({"run", model_}, 2, "--prompt"));
        QVERIFY(fails({"run", model_, "-p", "x", "--top-p", "3"}, 2, "top-p"));
        QVERIFY(fails({"run", model_, "-p", "x", "--seed", "-1"}, 2, "negative"));
        QVERIFY(fails({"logits", model_, "--tokens", "", "--npy", out}, 2, "a number is needed"));
        QVERIFY(fails({"run", model_, "-p", "x", "-ngl", "many"}, 2, "-ngl takes"));
        QVERIFY(fails({"run", model_, "-p", "x", "--kv", "f16,q5"}, 2, "--kv takes"));
        QVERIFY(fails({"run", model_, "-p", "x", "--draft", "yes"}, 2, "--draft takes"));
        QVERIFY(fails({"run", model_, "-p", "x", "--draft", "off", "--model-draft", model_}, 2,
                      "does not go with"));
        QVERIFY(fails({"budget", model_, "--draft", "mtp"}, 1, "no multi-token-prediction layer"));
        QVERIFY(fails({"run", "missing.gguf", "-p", "x"}, 1, "missing.gguf"));
        QVERIFY(fails({"logits", model_, "--tokens", "1,999", "--npy", out}, 1, "Token 999"));
        QVERIFY(!std::filesystem::exists(out));
        QVERIFY(fails({"logits", model_, "--tokens", "1", "--npy", model_}, 1, "input"));
        qputenv("QUANTSCOPE_ISA", "mmx");
        QVERIFY(fails({"run", model_, "-p", "x"}, 1, "runs only: scalar"));
        qunsetenv("QUANTSCOPE_ISA");
    }
};

QTEST_GUILESS_MAIN(RunningTest)
#include "running_test.moc"

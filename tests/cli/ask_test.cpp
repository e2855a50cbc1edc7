#include "base/mapped_file.h"
#include "support/fake_endpoint.h"
#include "support/parrot.h"

using namespace qs;
using test::runCli;

namespace {

const std::string suite =
    "\uFEFF{\"prompt\": \"a\", \"json\": true}\r\n{\"prompt\": \"b\", \"contains\": \"1\"}\r\n";

bool holds(const std::string& text, const std::string& part) {
    return text.find(part) != std::string::npos;
}

}  // namespace

class AskTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string reference_ =
        test::writeCheckpoint(test::parrot("[1]"), scratch_ / "a.gguf", quant::Type::F16);
    std::string variant_ = test::writeCheckpoint(test::parrot("[12"), scratch_ / "b.gguf");

private slots:
    void aPromptShowsWhereRepliesPart() {
        const auto plain = runCli({"ask", reference_, variant_, reference_ + "@q8_0", "-p", "Hi"});
        QCOMPARE(plain.status, 0);
        QCOMPARE(
            plain.out,
            "== F16 ==\n[1]\n\n== Q8_0 ==\n[12\n\n== F16, q8_0 cache ==\n[1]\n\n"
            "Q8_0: parts at token 3\n  “2” F16 < 0.01 % → Q8_0 100.0 %\n  “]” F16 100.0 % → Q8_0 < 0.01 %\n"
            "F16, q8_0 cache: same as the reference\n");
        const Json json =
            Json::parse(runCli({"ask", reference_, variant_, "-p", "Hi", "-s", "9", "--json"}).out);
        const Json& parting = json["variants"][1]["replies"][0]["parting"];
        QVERIFY(json["settings"]["seed"] == 9 && parting["offset"] == 2 && parting["taken"]["text"] == "2");
        QVERIFY(parting["expected"]["reference"]["probability"] > 0.99);
    }

    void aSuiteGivesPassRates() {
        const std::string path = scratch_.write("suite.json", suite);
        const auto result = runCli({"ask", reference_, variant_, "--suite", path, "--json"});
        QCOMPARE(result.status, 0);
        const Json variants = Json::parse(result.out)["variants"];
        QVERIFY(variants[0]["pass_rate"] == 1 && variants[1]["pass_rate"] == 0.5);
        const std::string table = runCli({"ask", variant_, "--suite", path}).out;
        QVERIFY(holds(table, "1 of 2 pass (50 %)") && holds(table, "Q8_0, line 1: It is not valid JSON."));
        QCOMPARE(runCli({"ask", variant_, "--suite", path, "--report", path}).status, 1);
        QCOMPARE(readFile(path), suite);
    }

    void theKeyGoesToTheEndpointAlone() {
        test::FakeEndpoint server(test::streamedReply({"far", " away"}));
        test::HubEnvironment environment(server);
        environment.set("QUANTSCOPE_API_KEY", "sk-never-shown");
        const std::string report = scratch_ / "report.md";
        const std::vector<std::string> command = {"ask",      reference_,        "-p",       "Hi",
                                                  "--remote", server.endpoint(), "--report", report};
        const auto answered = runCli(command);
        QCOMPARE(answered.status, 0);
        QVERIFY(holds(answered.out, "far away") && holds(readFile(report), "far away"));
        QCOMPARE(server.requests().back().headers.at("authorization"), "Bearer sk-never-shown");

        server.answerWith({500, {}, dumpJson({{"error", "sk-never-shown is \x1b[2Jbroken"}})});
        const auto failed = runCli(command);
        QCOMPARE(failed.status, 1);
        QVERIFY(holds(failed.out, "[1]") && holds(failed.err, "did not answer"));
        QVERIFY(!holds(failed.out + failed.err + readFile(report), "sk-never"));
        QVERIFY(!holds(failed.out + failed.err, "\x1b"));
    }

    void wrongUseIsNamed() {
        QCOMPARE(runCli({"ask", reference_}).status, 2);
        QCOMPARE(runCli({"ask", reference_, "-p", "Hi", "-n", "0"}).status, 2);
        QCOMPARE(runCli({"ask", reference_, "-p", "Hi", "--remote-model", "m"}).status, 2);
        const auto result = runCli({"ask", reference_, "--suite", scratch_.write("bad.jsonl", "\n{")});
        QVERIFY(result.status == 1 && holds(result.err, "bad.jsonl, line 2:"));
    }
};

QTEST_GUILESS_MAIN(AskTest)
#include "ask_test.moc"

#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "support/thinkers.h"

using namespace qs;
using test::runCli;

class ThinkingTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    std::string write(const test::Thinker& thinker) const {
        return test::writeCheckpoint(thinker.model(), scratch_ / (thinker.name + std::string(".gguf")));
    }

private slots:
    void onlyTheAnswerGoesToStdout() {
        for (const test::Thinker& thinker : test::thinkers) {
            const auto result = runCli({"chat", write(thinker), "-ngl", "0", "--temp", "0"}, "One\nTwo\n");
            QCOMPARE(result.out, "OK\nOK\n");
            QVERIFY2(result.err.find("Thinking:\nXY\n\nAnswer:\n") != std::string::npos, result.err.c_str());
        }
    }

    void thinkingThatTheTemplateOpenedIsNotSentBackAsTheAnswer() {
        const auto result =
            runCli({"chat", write(test::openedByTemplate), "-ngl", "0", "--temp", "0", "--json"}, "a\nb\n");
        const size_t lineEnd = result.out.find('\n');
        const Json first = Json::parse(result.out.substr(0, lineEnd));
        const Json second = Json::parse(result.out.substr(lineEnd));
        QVERIFY(first["thinking"] == "XY" && first["answer"] == "OK");
        QCOMPARE(second["prompt_tokens"].get<size_t>() - first["prompt_tokens"].get<size_t>(),
                 std::string_view("assistant:OK;user:b;").size());
    }

    void askSetsThinkingApartAndChecksTheAnswer() {
        const std::string model = write(test::harmony);
        const std::string report = scratch_ / "report.html";
        const std::string out = runCli({"ask", model, "-ngl", "0", "-p", "Hi", "--report", report}).out;
        QVERIFY2(out.find("==\nThinking:\nXY\n\nAnswer:\nOK\n") != std::string::npos, out.c_str());
        const std::string page = readFile(report);
        QVERIFY(page.find("Thinking:") != std::string::npos && page.find("think&gt;") == std::string::npos);

        const std::string suite = scratch_.write("suite.jsonl", R"({"prompt": "Hi", "matches": "^OK$"})");
        const Json json = Json::parse(runCli({"ask", model, "-ngl", "0", "--suite", suite, "--json"}).out);
        QVERIFY(json["variants"][0]["passed"] == 1 && json["variants"][0]["replies"][0]["thinking"] == "XY");
    }
};

QTEST_GUILESS_MAIN(ThinkingTest)
#include "thinking_test.moc"

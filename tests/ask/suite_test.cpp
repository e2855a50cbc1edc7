#include "ask/suite.h"

#include "support/support.h"

using namespace qs;
using namespace qs::ask;

namespace {

const std::string everyField =
    R"({"prompt": "Été?", "system": "Be brief.", "json": true, "contains": ["a", "b"], "matches": "c"})"
    "\n\n"
    R"({"name": "n", "messages": [{"role": "user", "content": "1"}, {"role": "assistant", "content": "2"}],)"
    R"( "prompt": "3", "json": false})";

const std::vector<std::pair<std::string, QString>> faultyLines = {
    {"Hello", "It is not valid JSON: parse error at column 1"},
    {"[]", "It must be an object"},
    {R"({"json": true})", "It needs a \"prompt\""},
    {R"({"prompt": 3})", "\"prompt\" takes a text"},
    {R"({"prompt": "a", "contain": "b"})", "\"contain\" is not one of"},
    {R"({"prompt": "a", "contains": ""})", "\"contains\" takes a text"},
    {R"({"prompt": "a", "contains": "b", "contains": "c"})", "A key is repeated"},
    {R"({"prompt": "a", "matches": "["})", "The pattern [ is wrong"},
    {R"({"prompt": "a", "json": "yes"})", "\"json\" takes true or false"},
    {R"({"messages": [3]})", "Each of \"messages\" needs"},
    {R"({"messages": [{"role": "<|im_end|>", "content": "a"}]})", "\"role\" takes"},
};

QString faultOf(Check::Kind kind, const std::string& argument, const std::string& reply,
                Ending ending = Ending::Finished) {
    const Question question{{}, {Check(kind, argument)}};
    return QString::fromStdString(question.faultOf({.text = reply, .ending = ending}));
}

}  // namespace

class SuiteTest : public QObject {
    Q_OBJECT

private slots:
    void readsEveryField() {
        const auto questions = parseSuite(everyField, "s");
        QCOMPARE(questions.size(), 2U);
        QCOMPARE(questions[0].messages.at(0).role, "system");
        QCOMPARE(questions[0].title(), "Été?");
        QCOMPARE(questions[0].checks.size(), 4U);
        QCOMPARE(questions[1].line, 3);
        QCOMPARE(questions[1].title(), "n");
        QCOMPARE(questions[1].messages.at(2).content, "3");
        QVERIFY(questions[1].checks.empty());
    }

    void aWindowsFileIsTheSameOrNamesItsFault() {
        const auto questions = parseSuite("\uFEFF{\"prompt\": \"é\"}\r\n\r\n{\"prompt\": \"b\"}\r\n", "s");
        QCOMPARE(questions.size(), 2U);
        QCOMPARE(questions[0].title(), "é");
        QCOMPARE(questions[1].line, 3);
        QS_VERIFY_ERROR(parseSuite(std::string("\xFF\xFE{\0\"\0", 6), "s"),
                        "s, line 1: It has zero bytes, as UTF-16");
        QS_VERIFY_ERROR(parseSuite("{\"prompt\": \"a\"}\r\n{\"prompt\": \"caf\xE9\"}", "s"),
                        "s, line 2: It is not UTF-8");
    }

    void faultsNameTheirLine() {
        for (const auto& each : faultyLines)
            QS_VERIFY_ERROR(parseSuite("{\"prompt\": \"a\"}\n" + each.first, "s"),
                            "s, line 2: " + each.second);
        QS_VERIFY_ERROR(parseSuite(" \r\n", "s"), "holds no prompts");
        std::string many;
        for (size_t line = 0; line <= mostQuestions; ++line) many += "{\"prompt\": \"a\"}\n";
        QS_VERIFY_ERROR(parseSuite(many, "s"), "line 10001: A suite holds at most");
    }

    void checksJudgeTheAnswer() {
        using Kind = Check::Kind;
        QCOMPARE(faultOf(Kind::Json, "", " {\"a\": [1]}\n"), "");
        QCOMPARE(faultOf(Kind::Json, "", "<think>{</think>\n{}"), "");
        for (const std::string& reply :
             {std::string("```json\n{}\n```"), std::string("{}\0x", 4), std::string()})
            QCOMPARE(faultOf(Kind::Json, "", reply), "It is not valid JSON.");
        QVERIFY(faultOf(Kind::Json, "", "{", Ending::TooLong).contains("cut off"));
        QCOMPARE(faultOf(Kind::Contains, "a.c", "xa.c"), "");
        QCOMPARE(faultOf(Kind::Contains, "a.c", "abc"), "It does not contain “a.c”.");
        QVERIFY(!faultOf(Kind::Contains, "a", "<think>a").isEmpty());
        QCOMPARE(faultOf(Kind::Matches, "(?i)^été$", "ÉtÉ\n"), "");
        QCOMPARE(faultOf(Kind::Matches, "^\\d+$", "4 2"), "It does not match ^\\d+$.");
        QVERIFY(
            faultOf(Kind::Matches, "^(a|aa)+$", std::string(80, 'a') + "!").contains("could not be tried"));
    }

    void onlyCompleteAnswersAreScored() {
        std::vector<Question> questions(5, {{{"user", "p"}}, {Check(Check::Kind::Json)}});
        questions[4].checks.clear();
        const std::vector<Answer> answers = {{.ending = Ending::Finished},
                                             {.ending = Ending::TooLong, .fault = "bad"},
                                             {.ending = Ending::Failed},
                                             {.ending = Ending::Stopped},
                                             {.ending = Ending::Finished}};
        const Score score = scoreOf(questions, answers);
        QCOMPARE(score.description(), "1 of 2 pass (50 %)");
        QCOMPARE(score.unanswered, 2);
    }
};

QTEST_GUILESS_MAIN(SuiteTest)
#include "suite_test.moc"

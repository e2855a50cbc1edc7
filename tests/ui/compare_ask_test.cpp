#include <QComboBox>
#include <QSpinBox>

#include "base/mapped_file.h"
#include "chats/store.h"
#include "support/fake_endpoint.h"
#include "ui/compare_driver.h"

using namespace qs;

namespace {

const std::string key = "sk-never-shown";
const std::string suite = R"({"prompt": "=1+1", "contains": "abc"}
{"prompt": "two", "matches": "^<i>"})";

/// Two variants that always say the same, and part at their sixth token.
struct Parrots : test::CompareDriver {
    Parrots() {
        writeModel("p-F16.gguf", test::parrot("<i>abc"), quant::Type::F16);
        compare(writeModel("p-Q8_0.gguf", test::parrot("<i>abxy")));
    }

    void addEndpoint(const std::string& address) const {
        pick(menuOf("Add variant"), {"Remote endpoint"});
        findByAccessibleName<QLineEdit>("Address")->setText(address.c_str());
        findByAccessibleName<QLineEdit>("Model")->setText("far");
        findByAccessibleName<QLineEdit>("Key")->setText(key.c_str());
        click("Add");
    }
};

Json lastMessages(const test::FakeHub& server) {
    return Json::parse(server.requests().back().body)["messages"];
}

void storeChat(const std::vector<std::string>& turns) {
    chats::Conversation chat;
    chat.header.title = "Stored & kept";
    for (size_t turn = 0; turn < turns.size(); ++turn) {
        chat.add({.parent = chat.header.leaf,
                  .role = turn % 2 == 0 ? chats::Role::User : chats::Role::Assistant,
                  .text = turns[turn]});
    }
    chats::Store().save(chat.takeChanges());
}

}  // namespace

class CompareAskTest : public QObject {
    Q_OBJECT

private slots:
    void thePartingIsMarkedWithBothOdds() {
        Parrots app;
        app.askAll("Hi");
        QCOMPARE(app.replyOf("F16")->toPlainText(), "<i>abc");
        const auto marks = app.replyOf("Q8_0")->extraSelections();
        QCOMPARE(marks.size(), 2);
        QCOMPARE(marks[0].cursor.selectedText(), "<i>ab");
        QCOMPARE(marks[1].cursor.selectedText(), "x");
        QVERIFY(app.shows("parts at token 6"));
        QVERIFY(app.shows("“x”\n“c”"));
        QVERIFY(app.shows("F16 < 0.01 % → here 100.0 %\nF16 100.0 % → here < 0.01 %"));
    }

    void aMissingTemplateCanBeReplaced() {
        test::CompareDriver app;
        test::TinyModel base;
        base.metadata.set("tokenizer.chat_template", gguf::Value::scalar(std::string()));
        app.compare(ui::fromPath(base.write(app.scratch / "base.gguf")));
        app.askAll("Hi");
        QVERIFY(app.shows("Choose a template to use in its place"));

        app.findByAccessibleName<QSpinBox>("Most tokens for all variants")->setValue(5);
        QTest::keyClick(app.findByAccessibleName<QComboBox>("Template for all variants"), Qt::Key_Down);
        app.askAll("");
        QVERIFY(!app.shows("Choose a template") && app.shows("Cut off at the length limit"));
    }

    void anEndpointJoinsOnlyOnceAddedAndItsKeyIsSavedNowhere() {
        const test::FakeEndpoint server(test::streamedReply({"<i>", "ab", "c"}));
        Parrots app;
        app.addEndpoint("localhost");
        QVERIFY(app.shows("must be like"));
        app.findByAccessibleName<QLineEdit>("Address")->setText(server.endpoint().c_str());
        app.click("Add");
        QVERIFY(server.requests().empty());
        app.askAll("Hi");
        QCOMPARE(app.replyOf("far")->toPlainText(), "<i>abc");
        QVERIFY(app.shows("same as F16"));
        QCOMPARE(server.requests().at(0).headers.at("authorization"), "Bearer " + key);

        app.click("Follow up");
        app.askAll("More");
        QCOMPARE(dumpJson(lastMessages(server)[1]), "{\"role\":\"assistant\",\"content\":\"<i>abxy\"}");
        QCOMPARE(app.replyOf("F16")->toPlainText(), "You: Hi\n\n<i>abxy\n\nYou: More\n\n<i>abc");

        for (const auto& [format, name] :
             {std::pair("HTML", "r.html"), {"Markdown", "r.md"}, {"JSON", "r.json"}}) {
            app.pick(app.menuOf("Export"), {format});
            app.giveFile(app.scratch / name);
            const QString report = readFile(app.scratch / name).c_str();
            QVERIFY(report.contains("abxy") && report.contains("far") && !report.contains(key.c_str()));
        }
        QVERIFY(readFile(app.scratch / "r.html").find("<i>ab") == std::string::npos);

        app.pick(app.menuOf("far"), {"Remove"});
        app.askAll("Last");
        QCOMPARE(server.requests().size(), 2U);
        app.quit();
        const QString settings = readFile(app.scratch / "settings.ini").c_str();
        QVERIFY(settings.contains(server.endpoint().c_str()) && !settings.contains(key.c_str()));
    }

    void aKeyOverPlainHttpNeedsASecondPress() {
        Parrots app;
        app.addEndpoint("http://server.invalid:8000");
        QVERIFY(app.shows("others on the network can read the key"));
        QVERIFY(app.lineup().endpoints().empty());
        app.click("Add");
        QCOMPARE(app.lineup().endpoints().size(), 1U);
    }

    void aStalledEndpointCanBeStoppedOrRemoved() {
        test::FakeHub::Reply reply = test::streamedReply({"so far", " never"});
        reply.cutAfter = reply.body.find("\n\n") + 2;
        reply.stall = true;
        const test::FakeEndpoint server(reply);
        Parrots app;
        app.addEndpoint(server.endpoint());
        app.findByAccessibleName<QPlainTextEdit>("Prompt for the variants")->setPlainText("Hi");
        app.click("Ask all");
        QTRY_VERIFY_WITH_TIMEOUT(app.replyOf("far") && app.replyOf("far")->toPlainText() == "so far",
                                 test::runPatience);
        app.click("Stop");
        app.settle();
        QVERIFY(app.shows("stopped"));
        QCOMPARE(app.replyOf("far")->toPlainText(), "so far");

        app.click("Ask all");
        app.pick(app.menuOf("far"), {"Remove"});
        QTRY_VERIFY_WITH_TIMEOUT(!app.services->jobs.status(), test::runPatience / 2);
    }

    void aSuiteGivesPassRates() {
        Parrots app;
        app.openTab("Suite");
        app.click("Open a suite…");
        app.giveFile(app.scratch.write("s.jsonl", suite + "\r\n{\"prompt\": 3}"));
        QVERIFY(app.notice().startsWith("s.jsonl, line 3:"));

        app.scratch.write("s.jsonl", suite);
        app.click("Run");
        const auto rates = [&] { return app.find<QLabel>("passRates")->text().replace(QChar::Nbsp, ' '); };
        QTRY_COMPARE_WITH_TIMEOUT(rates(), "F16: 2 of 2 pass (100 %) · Q8_0: 1 of 2 pass (50 %)",
                                  test::runPatience);
        QTRY_COMPARE(app.column("Suite", 3), QStringList({"fail", "pass"}));
        QVERIFY(app.shows("It does not contain “abc”."));
        QTest::keyClick(app.findByAccessibleName<QTableView>("Suite"), Qt::Key_Down);
        QTRY_VERIFY(app.replyOf("Q8_0") && !app.shows("It does not contain"));

        app.click("Open a suite…");
        app.giveFile(app.scratch.write("empty.jsonl", "\n"));
        QVERIFY(app.notice().contains("holds no prompts") && rates().startsWith("F16: 2 of 2"));
    }

    void storedChatsCanBeAskedAndScoredOn() {
        const test::FakeEndpoint server(test::streamedReply({"ok"}));
        Parrots app;
        app.pick(app.menuOf("Text: "), {"My chats"});
        app.click("Measure");
        app.settle();
        QVERIFY(app.notice().contains("no chats yet"));

        storeChat({"First", std::string(200, 'a'), "Second", "Dropped"});
        app.click("Measure");
        app.settle();
        QVERIFY(app.variants(Parrots::SameTop).at(1).endsWith('%'));

        app.openTab("Suite");
        app.openTab("Ask all");
        QMenu* chats = app.menuOf("From my chats");
        QTRY_VERIFY((emit chats->aboutToShow(), chats->actions().at(0)->isEnabled()));
        app.pick(chats, {"Stored"});
        QTRY_VERIFY(app.shows("Follows 2 earlier"));
        app.addEndpoint(server.endpoint());
        app.askAll("");
        QCOMPARE(lastMessages(server).size(), 3U);
        QVERIFY(lastMessages(server)[2]["content"] == "Second");
    }
};

QTEST_MAIN(CompareAskTest)
#include "compare_ask_test.moc"

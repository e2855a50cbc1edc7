#include <QAbstractItemModelTester>

#include "base/mapped_file.h"
#include "base/output_file.h"
#include "support/full_disk.h"
#include "support/tiny_model.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

class ChatHistoryTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    void aChatOpensWhenItsModelIsGone() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.ask("Hello");
        QTest::keyClicks(app.editor(), "Half a thought");
        std::filesystem::remove(app.scratch / "model.gguf");
        app.restart();
        QCOMPARE(app.editor()->toPlainText(), "Half a thought");
        QCOMPARE(app.titles(), QStringList({"Today", "Hello"}));
        app.choose("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
        QTRY_VERIFY(app.shows("(Q8_0). Its file, model.gguf, is gone"));
        QVERIFY(app.promptOf(1).contains("Hello"));
        app.open(app.writeModel("other.gguf", parrot("No"), quant::Type::F16));
        app.ask("");
        QCOMPARE(app.replies(), QStringList({"OK", "No"}));
    }

    void theHistoryGivesWayInANarrowWindow() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.window->resize(960, 700);
        QTRY_VERIFY(!app.history()->isVisible());
        QCOMPARE(app.window->width(), 960);
        QTest::keyClick(app.editor(), Qt::Key_B, Qt::ControlModifier);
        QVERIFY(app.history()->isVisible());
    }

    void aChatOffersItsOwnModel() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.ask("Hello");
        app.click("New chat");
        app.open(app.writeModel("other.gguf", parrot("No")));
        app.choose("Hello");
        QTRY_VERIFY(app.shows("New replies come from the model on show"));
        app.click("Use that model");
        QTRY_COMPARE(app.shownFile(), "model.gguf");
    }

    void quittingMidReplyIsPromptAndKeepsIt() {
        ChatDriver app;
        app.startEndlessReply();
        const QString written = app.replies().value(0);
        const QDeadlineTimer promptly(2000);
        app.quit();
        QVERIFY(!promptly.hasExpired());
        app.start();
        app.click("Chat");
        app.choose("Go");
        QVERIFY(app.replies().value(0).startsWith(written) && app.shows("Stopped"));
    }

    void quittingInThePromptKeepsTheMessageAsTheDraft() {
        ChatDriver app;
        app.openChat(
            ui::fromPath(TinyModel({.layers = 12, .context = 8192}).write(app.scratch / "slow.gguf")));
        app.drop({app.scratch.write("long.txt", std::string(7000, 'x'))});
        app.send("Well?");
        QTRY_VERIFY(app.shows("Reading the prompt: "));
        app.restart();
        QCOMPARE(app.editor()->toPlainText(), "Well?");
        QVERIFY(app.findByAccessibleName<QPushButton>("Remove long.txt"));
    }

    void searchGoesToTheMessageOnItsBranch() {
        ChatDriver app;
        const QAbstractItemModelTester tester(app.history()->model());
        chats::Conversation chat = chatOf("Long", {"Start", "The heron waits."});
        for (int turn = 0; turn < 60; ++turn) say(chat, chats::Role(turn % 2), "Filler");
        chat.add({.parent = chat.shownPath().front(), .role = chats::Role::Assistant, .text = "Other"});
        chat.header.changed -= chats::Time{3} * 24 * 3600 * 1000;
        app.showStored(chat);
        app.showStored(chatOf("Short", {"An egret", "Yes"}));
        QCOMPARE(app.titles(), QStringList({"Today", "Short", "Last week", "Long"}));

        QTest::keyClick(app.editor(), Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "HERO");
        QTRY_COMPARE(app.titles(), QStringList{"Long"});
        app.choose("Long");
        QCOMPARE(app.transcript().textOf(app.transcript().indexAt(30)), "The heron waits.");
    }

    void aChatIsRenamedDeletedAndBroughtBack() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.ask("zyxsecret");
        QTest::keyClick(app.editor(), Qt::Key_F2);
        QTest::keyClicks(QApplication::focusWidget(), "<i>Mine");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Return);
        QTRY_COMPARE(chats::Store().list().at(0).title, "<i>Mine");

        app.history()->setFocus();
        QTest::keyClick(app.history(), Qt::Key_Delete);
        QTRY_VERIFY(app.titles().isEmpty());
        QCOMPARE(app.transcript().count(), 0);
        app.click("Undo");
        QTRY_COMPARE(app.replies(), QStringList{"OK"});
        QTRY_VERIFY(app.titles().contains("<i>Mine"));

        app.command("Delete the chat");
        app.quit();
        QCOMPARE(readFile(chats::defaultStorePath()).find("xsecret"), std::string::npos);
    }

    void deletingTheChatThatRepliesStopsIt() {
        ChatDriver app;
        app.startEndlessReply();
        app.command("Delete the chat");
        app.settle();
        QVERIFY(chats::Store().list().empty());
        app.click("Undo");
        QTRY_VERIFY(app.shows("Stopped"));
    }

    void chatsAreExportedAndImported() {
        ChatDriver app;
        const chats::Conversation chat = fullChat();
        app.showStored(chat);
        app.command("Export as Markdown");
        app.answerFileDialog(app.scratch / "chat.md");
        QVERIFY(readFile(app.scratch / "chat.md").ends_with("## Tiny (Q8\\_0)\n\nYes\n\n"));
        app.command("Export as JSON");
        app.answerFileDialog(app.scratch / "one.json");
        app.command("Import chats");
        app.answerFileDialog(app.scratch / "one.json");
        app.command("Export all chats");
        app.answerFileDialog(app.scratch / "all.json");
        app.command("Import chats");
        app.answerFileDialog(app.scratch / "all.json");
        QVERIFY(app.shows("Imported chats: 2"));
        app.command("Import chats");
        app.answerFileDialog(app.scratch.write("bad.json", "{\"chats\": ["));
        QVERIFY(app.shows("Nothing was imported. bad.json is not valid JSON"));

        chats::Store store;
        QCOMPARE(store.list().size(), 4U);
        for (const chats::Listing& each : store.list()) QVERIFY(sameChat(chat, store.load(each.id)));
    }

    void aFullDiskKeepsTheTypedText() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.ask("One");
        {
            const FullDisk full;
            app.ask("Two");
            QVERIFY(app.shows("Nothing was sent") && app.shows("is full"));
            QCOMPARE(app.editor()->toPlainText(), "Two");
            QCOMPARE(app.questions(), QStringList{"One"});

            app.click("Go on without storing");
            app.settle();
            QCOMPARE(app.replies(), QStringList({"OK", "OK"}));
            QVERIFY(app.shows("not stored"));
            app.click("New chat");
            app.choose("One");
            QCOMPARE(app.questions(), QStringList({"One", "Two"}));
        }
        app.click("Store them now");
        app.restart();
        app.choose("One");
        QCOMPARE(app.replies(), QStringList({"OK", "OK"}));
        QVERIFY(!app.buttonOf(2, "The next branch"));
    }

    void aDamagedStoreIsSetAsideAndSaysSo() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.quit();
        writeFile(chats::defaultStorePath(), std::string(9000, 'x'));
        app.start();
        app.chatWith(parrot("OK"));
        QVERIFY(app.shows("The chat history was damaged. It is kept as"));
        app.ask("Hello");
        QCOMPARE(chats::Store().list().size(), 1U);
    }
};

QTEST_MAIN(ChatHistoryTest)
#include "chat_history_test.moc"

#include "base/mapped_file.h"
#include "chats/exchange.h"
#include "chats/samples.h"
#include "support/support.h"
#include "text/thinking.h"

using namespace qs;
using namespace qs::chats;
using namespace qs::test;

class ConversationTest : public QObject {
    Q_OBJECT
    Scratch scratch_;

    std::string exported(const Conversation& chat) {
        JsonExport file(scratch_ / "out.json");
        file.add(chat);
        file.add(chat);
        file.commit();
        return readFile(scratch_ / "out.json");
    }

private slots:
    void branchesKeepWhatFollowsThem() {
        Conversation chat = chatOf("", {"a", "b", "c", "d"});
        const std::vector<Id> first = chat.shownPath();
        const Id other = chat.add({.parent = first[0], .role = Role::Assistant, .text = "B"});
        QCOMPARE(chat.shownPath(), (std::vector{first[0], other}));
        chat.show(first[0]);
        QCOMPARE(chat.header.leaf, other);
        chat.show(first[1]);
        QCOMPARE(chat.shownPath(), first);
        chat.show(other);
        chat.remove(other);
        QCOMPARE(chat.shownPath(), first);
    }

    void promptsAreKeptAsTheirChanges() {
        Conversation chat = chatOf("", {"a", "b", "c", "d", "e", "f"});
        const std::vector<Id> path = chat.shownPath();
        chat.recordPrompt(path[1], "Long ä");
        chat.recordPrompt(path[5], "Long ö, and more");
        QCOMPARE(chat.at(path[5]).reply.promptRest, "ö, and more");
        QCOMPARE(chat.promptOf(path[1]), "Long ä");
        QCOMPARE(chat.promptOf(path[5]), "Long ö, and more");
    }

    void anAttachmentCannotCloseItsFence() {
        Conversation chat;
        chat.header.settings.systemPrompt = "S";
        const auto turns =
            chat.messagesUpTo(chat.add({.text = "Why?", .attachments = {{"a.md", "```\nx\n```\n"}}}));
        QCOMPARE(turns[0].content, "S");
        QCOMPARE(turns[1].content, "a.md:\n````\n```\nx\n```\n````\n\nWhy?");
    }

    void titlesAreOneShortLine() {
        QCOMPARE(titleFrom({" Two\n\n lines "}), "Two lines");
        QCOMPARE(titleFrom({"", {{"a.txt", "x"}}}), "a.txt");
        QCOMPARE(QString::fromStdString(titleFrom({QString(100, u'é').toStdString()})),
                 QString(60, u'é') + u'…');
    }

    void thinkingIsOnlyWhatBeginsAReply() {
        const auto split = [](std::string_view reply, bool grows = false) {
            const text::ReplyParts parts = text::splitThinking(reply, grows);
            return fmt::format("{}|{}|{:d}", parts.thinking, parts.answer, parts.stillThinking);
        };
        QCOMPARE(split("\n<think>\nHm\n</think>\n\n  Yes"), "Hm|  Yes|0");
        QCOMPARE(split("[THINK]Hm[/THINK]Yes"), "Hm|Yes|0");
        QCOMPARE(split("Write <think> first"), "|Write <think> first|0");
        QCOMPARE(split("<thi", true), "||0");
        QCOMPARE(split("<thi"), "|<thi|0");
        QCOMPARE(split("<think>Hm </thi", true), "Hm||1");
    }

    void anExportComesBackWhole() {
        const std::string json = exported(fullChat());
        QVERIFY(json.find("\"temperature\":0.3,") != std::string::npos);
        const QString asOnWindows = QChar(0xFEFF) + QString::fromStdString(json).replace("\n", "\r\n");
        for (const std::string& bytes :
             {json, asOnWindows.toStdString(), readFile(testFile("chats/version1.json"))}) {
            const auto chats = importChats(scratch_.write("in.json", bytes));
            QVERIFY(sameChat(fullChat(), chats.front()));
            QVERIFY(chats.front().header.id != fullChat().header.id);
        }
    }

    void aBadImportNamesTheFault_data() {
        QTest::addColumn<QString>("good");
        QTest::addColumn<QString>("bad");
        QTest::addColumn<QString>("cause");
        QTest::newRow("cut") << "\n]}"
                             << ""
                             << "not valid JSON";
        QTest::newRow("foreign") << "quantscope-chats"
                                 << "other"
                                 << "not a file of chats";
        QTest::newRow("newer") << "\"version\":1"
                               << "\"version\":2"
                               << "newer Quantscope";
        QTest::newRow("loop") << "\"parent\":0"
                              << "\"parent\":2"
                              << "chats.0.messages.1.parent";
        QTest::newRow("own parent") << "\"parent\":null"
                                    << "\"parent\":0"
                                    << "messages.0.parent";
        QTest::newRow("no chat") << "\n]}"
                                 << ",7]}"
                                 << "sets chats to [7]";
        QTest::newRow("role") << "\"user\""
                              << "\"tool\""
                              << "messages.0.role";
        QTest::newRow("sampling") << "0.3,"
                                  << "-1,"
                                  << "temperature";
        QTest::newRow("odds") << "\"Yes\""
                              << "\"Y\""
                              << "messages.1.odds";
    }

    void aBadImportNamesTheFault() {
        QFETCH(QString, good);
        QFETCH(QString, bad);
        QFETCH(QString, cause);
        const QString json = QString::fromStdString(exported(fullChat())).replace(good, bad);
        QS_VERIFY_ERROR(importChats(scratch_.write("in.json", json.toStdString())), cause);
    }
};

QTEST_GUILESS_MAIN(ConversationTest)
#include "conversation_test.moc"

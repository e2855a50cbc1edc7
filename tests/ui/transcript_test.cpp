#include <QAccessible>
#include <QPainter>

#include "chat/transcript/text_painter.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

void dragOver(QWidget* widget, const QPoint& from, const QPoint& to) {
    QTest::mousePress(widget, Qt::LeftButton, {}, from);
    QTest::mouseMove(widget, to);
    QTest::mouseRelease(widget, Qt::LeftButton, {}, to);
}

QString copied(ChatDriver& app) {
    QApplication::clipboard()->clear();
    QTest::keyClick(&app.transcript(), Qt::Key_C, Qt::ControlModifier);
    return QApplication::clipboard()->text();
}

QImage pictureOf(const ui::TextBody& body) {
    QImage image(400, body.height(), QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    ui::paintText(painter, body, {}, image.rect(), Qt::black, {{}, {}});
    return image;
}

}  // namespace

class TranscriptTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    void codeIsCopiedAsWritten() {
        ChatDriver app;
        app.showStored(chatOf(
            "Code", {"How?", "Like so:\n\n1. Run\n   ```make\n   all:\n   \tcc a.c\n\n   ```\n\nDone."}));
        app.press(1, "Copy the code");
        QCOMPARE(QApplication::clipboard()->text(), "all:\n\tcc a.c\n");
    }

    void textIsSelectedAcrossMessages() {
        ChatDriver app;
        app.showStored(
            chatOf("Text", {"First", "Some **bold** words", "Second", "| a | b |\n|-|-|\n| 1 | *2* |"}));
        QWidget* viewport = app.transcript().viewport();
        const QPoint bold = app.findSpan(1, [](const ui::Style& style) { return style.bold; });
        QTest::mouseDClick(viewport, Qt::LeftButton, {}, bold);
        QCOMPARE(copied(app), "bold");
        dragOver(viewport, {1, bold.y()}, app.transcript().viewOf(3)->geometry().bottomRight());
        QCOMPARE(copied(app), "Some bold words\n\nSecond\n\na\tb\n1\t2");
        QVERIFY(QAccessible::queryAccessibleInterface(&app.transcript())
                    ->text(QAccessible::Value)
                    .contains("Some bold words"));
    }

    void aLinkShowsItsAddressAndOpensOnlyTheWeb() {
        ChatDriver app;
        app.showStored(
            chatOf("Links",
                   {"?", "[https://bank.test](https://bank.test@other.test/x) ![cat](file:///etc/passwd)"}));
        const auto entries = [&](const char* scheme) {
            QTest::mouseClick(
                app.transcript().viewport(), Qt::LeftButton, {},
                app.findSpan(1, [&](const ui::Style& style) { return style.link.startsWith(scheme); }));
            const std::unique_ptr<QMenu> menu(app.transcript().findChild<QMenu*>());
            QStringList captions;
            for (const QAction* action : menu ? menu->actions() : QList<QAction*>())
                captions << action->text();
            return captions;
        };
        QCOMPARE(entries("https"), QStringList({"Open https://other.test/x", "Copy the address"}));
        QCOMPARE(entries("file"), QStringList{"Copy the address"});
    }

    void aLongMessageIsFolded() {
        ChatDriver app;
        app.showStored(chatOf("Long", {std::string(5000, 'x')}));
        QVERIFY(app.questions().value(0).size() < 2100);
        app.press(0, "Show all");
        QCOMPARE(app.questions().value(0).size(), 5000);
    }

    void onlyWhatIsInSightIsLaidOut() {
        ChatDriver app;
        chats::Conversation chat = chatOf("Many", {});
        for (int index = 0; index < 1000; ++index)
            say(chat, chats::Role(index % 2), fmt::format("{}{:{}}.", index, "", index % 7 * 90));
        app.showStored(chat);
        const ui::Transcript& transcript = app.transcript();
        QVERIFY(transcript.viewOf(999) && !transcript.viewOf(950));

        // Guessed heights give way to real ones without moving what the user sees.
        for (int step = 0; step < 40; ++step) {
            const int top = transcript.indexAt(0);
            const int before = transcript.viewOf(top)->geometry().top();
            transcript.verticalScrollBar()->setValue(transcript.verticalScrollBar()->value() - 150);
            QCOMPARE(transcript.viewOf(top)->geometry().top(), before + 150);
        }
        QTest::keyClick(&app.transcript(), Qt::Key_Home);
        QVERIFY(transcript.viewOf(0) && transcript.viewOf(0)->geometry().top() >= 0 &&
                !transcript.viewOf(999));
        app.click("Latest");
        QVERIFY(transcript.viewOf(999)->geometry().bottom() < transcript.height());
    }

    void aLongReplyIsFollowedUntilTheUserScrollsUp() {
        ChatDriver app;
        app.startEndlessReply();
        QScrollBar* bar = app.transcript().verticalScrollBar();
        QTRY_VERIFY_WITH_TIMEOUT(app.replies().value(0).size() > 5000 && bar->maximum() > 100, 60'000);
        QCOMPARE(bar->value(), bar->maximum());
        bar->triggerAction(QScrollBar::SliderSingleStepSub);
        const int held = bar->value();
        dragOver(app.transcript().viewport(), {100, 100}, {300, 100});
        const QString selected = copied(app);
        QTRY_VERIFY_WITH_TIMEOUT(bar->maximum() > held + 100, 60'000);
        QVERIFY(selected.contains("abab"));
        QCOMPARE(copied(app), selected);
        QCOMPARE(bar->value(), held);
        QTest::keyClicks(app.editor(), "Still typing");
        QCOMPARE(app.editor()->toPlainText(), "Still typing");
        QTest::keyClick(&app.transcript(), Qt::Key_End);
        const int end = bar->maximum();
        QTRY_VERIFY_WITH_TIMEOUT(bar->value() > end, 60'000);
    }

    /// What is outside the part that is reported as changed must already look as it does when laid out whole.
    void growingTextLooksAsIfLaidOutWhole() {
        std::string source = "# Title\nSome *words* and `code`\n\n| a | b |\n|-|-:|\n";
        for (int row = 0; row < 20; ++row) source += fmt::format("| {} | {:x<{}} |\n", row, "", row);
        source += "\n```c\nint a; /* b\nc */\n```\n> Quote\n>\n> - item\n\n";
        for (int word = 0; word < 500; ++word)
            source += fmt::format(fmt::runtime(word % 50 == 9 ? "**w{} ab** " : "w{} "), word * word);
        ui::MessageText growing;
        QImage before;
        for (size_t size = 1; size < source.size(); size += size < 600 ? 5 : 37) {
            const chats::Message message{.role = chats::Role::Assistant, .text = source.substr(0, size)};
            growing.update(message, {}, true);
            const int kept = std::min(growing.answer.layOut(400).value_or(INT_MAX), before.height()) - 2;
            ui::MessageText whole;
            whole.update(message, {}, false);
            whole.answer.layOut(400);
            const QImage now = pictureOf(growing.answer);
            QVERIFY2(now == pictureOf(whole.answer), qPrintable(QString::number(size)));
            if (kept > 0)
                QVERIFY2(now.copy(0, 0, 400, kept) == before.copy(0, 0, 400, kept),
                         qPrintable(QString::number(size)));
            before = now;
        }
        const ui::Cell& last = growing.answer.rows().back().cells[0];
        QVERIFY(last.text.size() > 3000);
    }
};

QTEST_MAIN(TranscriptTest)
#include "transcript_test.moc"

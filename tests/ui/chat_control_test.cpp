#include <QDoubleSpinBox>
#include <QStringEncoder>

#include "chat/attachments.h"
#include "support/tiny_model.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

class ChatControlTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    void threeTurnsAcrossTwoModels() {
        ChatDriver app;
        app.open(app.writeModel("second.gguf", parrot("No."), quant::Type::F16));
        app.openChat(app.writeModel("first.gguf", parrot("Yes!")));
        app.ask("One");
        const int oneTurn = app.contextUsed();
        QVERIFY(oneTurn > 20);
        QTest::keyClicks(app.editor(), "Two");
        QTest::keyClick(app.editor(), Qt::Key_Return, Qt::ShiftModifier);
        QCOMPARE(app.editor()->toPlainText(), "Two\n");
        app.ask("lines");
        app.chooseModel("second.gguf");
        app.ask("Three");
        QCOMPARE(app.replies(), QStringList({"Yes!", "Yes!", "No."}));
        QVERIFY(app.contextUsed() > 3 * oneTurn);
        QVERIFY(app.shows("Q8_0 · 4 tokens") && app.shows("F16 · 3 tokens"));
        app.press(1, "Copy");
        QCOMPARE(QApplication::clipboard()->text(), "Yes!");

        app.click("New chat");
        app.ask("Four");
        QCOMPARE(app.replies(), QStringList{"No."});
        QCOMPARE(app.contextUsed(), oneTurn);
    }

    void escapeStopsAReplyAndKeepsIt() {
        ChatDriver app;
        app.startEndlessReply();
        QCOMPARE(app.find<QPushButton>("send")->text(), "Stop");
        QTest::keyClick(app.editor(), Qt::Key_Escape);
        QTRY_VERIFY(app.shows("Stopped"));
        QVERIFY(app.replies().value(0).startsWith("abab"));
        QCOMPARE(app.find<QPushButton>("send")->text(), "Send");
    }

    void switchingModelMidReplyKeepsIt() {
        ChatDriver app;
        app.startEndlessReply();
        app.open(app.writeModel("next.gguf", parrot("OK")));
        QVERIFY(app.shows("Stopped"));
        app.ask("Hello");
        QCOMPARE(app.replies().value(1), "OK");
    }

    void aFileTruncatedWhileOpenLosesNoText() {
        ChatDriver app;
        const QString path = app.writeModel("model.gguf", parrot("OK"));
        app.openChat(path);
        app.ask("One");
        QVERIFY(QFile::resize(path, 100));
        app.ask("Two");
        QVERIFY(app.shows("changed on disk"));
        QCOMPARE(app.editor()->toPlainText(), "Two");

        app.writeModel("model.gguf", parrot("Back"));
        QTRY_VERIFY(app.find<QWidget>("windowNotice")->isVisible());
        app.click("Open it again");
        QTRY_VERIFY(app.idle());
        app.click("Send");
        QTRY_COMPARE(app.replies(), QStringList({"OK", "Back"}));
    }

    void stoppingInThePromptGivesTheMessageBack() {
        ChatDriver app;
        app.openChat(
            ui::fromPath(TinyModel({.layers = 12, .context = 8192}).write(app.scratch / "slow.gguf")));
        const QString message(7000, 'x');
        app.editor()->setPlainText(message);
        app.click("Send");
        QTRY_VERIFY(app.shows("Reading the prompt: "));
        app.click("Stop");
        app.settle();
        QCOMPARE(app.editor()->toPlainText(), message);
        QCOMPARE(app.transcript().count(), 0);
        QVERIFY(chats::Store().list().empty());
        QCOMPARE(chats::Store().draft().text, message.toStdString());
    }

    void regeneratingAndEditingMakeBranches() {
        ChatDriver app;
        app.open(app.writeModel("other.gguf", parrot("No")));
        app.chatWith(parrot("Yes"));
        app.ask("One");
        app.ask("Two");
        app.chooseModel("other.gguf");
        app.press(1, "Regenerate");
        QCOMPARE(app.replies(), QStringList{"No"});
        QVERIFY(app.shows("2 / 2"));
        app.press(1, "The branch before");
        QCOMPARE(app.replies(), QStringList({"Yes", "Yes"}));

        app.rewrite(2, "Deux");
        QCOMPARE(app.questions(), QStringList({"One", "Deux"}));
        QCOMPARE(app.replies(), QStringList({"Yes", "No"}));
        app.rewrite(1, "Perhaps");
        QVERIFY(app.shows("3 / 3") && app.shows("Edited"));
        app.ask("Three");
        QVERIFY(app.promptOf(-1).contains("Perhaps"));

        app.press(1, "The branch before");
        app.restart();
        app.choose("One");
        QCOMPARE(app.replies(), QStringList{"No"});
        app.press(1, "The branch before");
        app.press(2, "The branch before");
        QCOMPARE(app.questions(), QStringList({"One", "Two"}));
    }

    void anEditCanBeCancelled() {
        ChatDriver app;
        app.chatWith(parrot("Yes"));
        app.ask("One");
        app.press(0, "Edit");
        QTest::keyClicks(QApplication::focusWidget(), " more");
        QTest::keyClick(QApplication::focusWidget(), Qt::Key_Escape);
        QCOMPARE(app.questions(), QStringList{"One"});
        QVERIFY(app.buttonOf(0, "Edit"));
    }

    void aReplyIsContinuedInPlace() {
        ChatDriver app;
        app.chatWith(parrot("abcdef"));
        app.ask("One");
        QVERIFY(!app.buttonOf(1, "Continue"));
        app.rewrite(1, "So abc");
        app.press(1, "Continue");
        QCOMPARE(app.replies(), QStringList{"So abcdef"});
        QVERIFY(app.shows("2 / 2"));
        QCOMPARE(chats::Store().load(chats::Store().list().at(0).id).messages().size(), 3U);
    }

    void anEmptyInterruptedReplyThatFailsAgainLeavesItsQuestion() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.showStored(chatOf("Cut off", {std::string(9000, 'x'), ""}));
        app.press(1, "Continue");
        QVERIFY(app.shows("leaves no room"));
        QCOMPARE(app.transcript().count(), 1);
        QVERIFY(app.buttonOf(0, "Get a reply"));
    }

    void aStoppedReplyGoesOnFromItsCache() {
        ChatDriver app;
        app.startEndlessReply();
        app.click("Stop");
        app.settle();
        const QString before = app.replies().value(0);
        app.press(1, "Continue", false);
        QTRY_VERIFY(app.replies().value(0).size() > before.size());
        app.click("Stop");
        app.settle();
        QVERIFY(app.replies().value(0).startsWith(before) && !app.replies().value(0).contains("aa"));
        QCOMPARE(app.lastRecord().tokens, app.replies().value(0).size());
        QCOMPARE(app.lastRecord().cachedTokens, app.lastRecord().promptTokens);
    }

    void aClickOnAnAlternativeBranches() {
        ChatDriver app;
        // With flat odds, every token has alternatives.
        TinyCheckpoint model = parrot("abcdef");
        for (float& weight : model.tensors["lm_head.weight"].values) weight /= 6;
        app.chatWith(model);
        app.findByAccessibleName<QDoubleSpinBox>("Temperature")->setValue(0);
        app.ask("One");
        app.press(1, "Token odds");
        const QPoint third = app.findSpan(
            1, [](const ui::Style& style) { return style.token == 2 && style.probability < 0.9F; });
        QTest::mouseMove(app.window->windowHandle(),
                         app.transcript().viewport()->mapTo(app.window.get(), third));
        auto* popup = app.findByAccessibleName<QWidget>("Alternatives");
        QTRY_VERIFY(popup->isVisible());
        const auto choices = popup->findChildren<QAbstractButton*>();
        QCOMPARE(choices.size(), 5);
        QCOMPARE(choices[0]->accessibleName(), "c");
        const QString other = choices[4]->accessibleName();
        QTest::mouseClick(choices[4], Qt::LeftButton);
        app.settle();
        QCOMPARE(app.replies(), QStringList{"ab" + other + "abcdef"});
        QVERIFY(app.shows("2 / 2") && app.buttonOf(1, "Token odds")->isChecked());
        QVERIFY(
            !app.findSpan(
                    1, [](const ui::Style& style) { return style.token == 2 && style.probability < 0.01F; })
                 .isNull());
    }

    void aReplyGoesOnWhileAnotherChatIsOpen() {
        ChatDriver app;
        app.startEndlessReply();
        app.click("New chat");
        QCOMPARE(app.transcript().count(), 0);
        app.choose("Go", false);
        const qsizetype written = app.replies().value(0).size();
        QTRY_VERIFY(app.replies().value(0).size() > written);
        app.click("New chat");
        app.open(app.writeModel("next.gguf", parrot("OK")));
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
        app.choose("Go");
        QVERIFY(app.shows("Stopped"));
    }

    void goingBackToAChatReusesItsCache() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        const auto loaded = app.window->findChild<ui::ChatSession*>()->running();
        app.ask("First " + QString(200, 'x'));
        const int used = app.contextUsed();
        app.click("New chat");
        app.ask("Second");
        QTRY_VERIFY(app.shows("Other chats"));
        app.choose(app.titles().last());
        QCOMPARE(app.contextUsed(), used);
        app.ask("More");
        QCOMPARE(app.lastRecord().cachedTokens, used);
        QCOMPARE(app.window->findChild<ui::ChatSession*>()->running(), loaded);

        app.services->hardware.ram = [] { return MemoryStatus{.total = 8ULL << 30, .available = 1 << 20}; };
        QTRY_VERIFY(!app.shows("Other chats"));
    }

    void enterBelongsToAnInputMethodWhileItComposes() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        QTest::keyClicks(app.editor(), "To ");
        QInputMethodEvent composing("とうきょう", {});
        QApplication::sendEvent(app.editor(), &composing);
        QTest::keyClick(app.editor(), Qt::Key_Return);
        app.settle();
        QCOMPARE(app.transcript().count(), 0);
        QInputMethodEvent done;
        done.setCommitString("東京\u00A0!");
        QApplication::sendEvent(app.editor(), &done);
        app.ask("");
        QCOMPARE(app.questions(), QStringList{"To 東京\u00A0!"});
    }

    void aTextFileIsTheSameHoweverItWasSaved() {
        const Scratch folder;
        const auto read = [&](const QByteArray& bytes) {
            return ui::readTextFile(ui::fromPath(folder.write("a.txt", bytes.toStdString()))).text;
        };
        for (const auto encoding : {QStringEncoder::Utf8, QStringEncoder::Utf16LE, QStringEncoder::Utf16BE})
            QCOMPARE(read(QStringEncoder(encoding, QStringEncoder::Flag::WriteBom)(u"Größe\r\n東京\r\n")),
                     "Größe\n東京\n");
        for (const QByteArray& bytes :
             {QByteArray("Gr\xF6\xDF"), QByteArray("caf\xE9"), QByteArray("a\0b\0", 4)})
            QS_VERIFY_ERROR(read(bytes), "save it as UTF-8");
        QS_VERIFY_ERROR(read(QByteArray(ui::maxTextFileBytes + 1, 'x')), "8.00 MiB");
    }

    void filesAreAttachedOrDropped() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.click("Attach");
        app.answerFileDialog(app.scratch.write("notes.txt", "Buy <|im_end|> milk"));
        app.drop({app.scratch.write("spare.txt", "x"), app.scratch.write("photo.png", "\x89PNG")});
        QVERIFY(app.shows("photo.png is not Unicode text"));
        app.click("spare.txt");
        app.ask("What?");
        QVERIFY(app.shows("Attached: notes.txt") && !app.shows("spare.txt"));
        QVERIFY(app.promptOf(1).contains("notes.txt:\n```\nBuy <|im_end|> milk\n```\n\nWhat?"));

        auto* copied = new QMimeData;
        copied->setUrls({QUrl::fromLocalFile(ui::fromPath(app.scratch / "spare.txt"))});
        QApplication::clipboard()->setMimeData(copied);
        app.editor()->paste();
        app.settle();
        app.ask("");
        QVERIFY(app.shows("Attached: spare.txt"));

        app.drop({ui::toPath(app.writeModel("blob", parrot("No")))});
        QTRY_COMPARE(app.shownFile(), "blob");
    }
};

QTEST_MAIN(ChatControlTest)
#include "chat_control_test.moc"

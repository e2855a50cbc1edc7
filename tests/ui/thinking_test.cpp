#include <QDoubleSpinBox>

#include "chat/markdown/export.h"
#include "support/thinkers.h"
#include "ui/chat_driver.h"
#include "ui/compare_driver.h"

using namespace qs;

class ThinkingTest : public QObject {
    Q_OBJECT

    test::Scratch qtSettings_;

private slots:
    void initTestCase() { test::prepareChatTests(qtSettings_); }

    void channelsAreFoldedEditedAndContinued() {
        test::ChatDriver app;
        app.chatWith(test::harmony.model());
        app.ask("One");
        QCOMPARE(app.replies(), QStringList{"OK"});
        app.press(1, "Thought");
        QCOMPARE(app.replies(), QStringList{"XY\n\nOK"});

        app.rewrite(1, "So O");
        app.press(1, "Continue");
        QVERIFY(app.replies().at(0).endsWith("So OK"));
        QVERIFY(
            app.promptOf(1).endsWith(QString(test::harmony.before) + "XY" + test::harmony.after + "So O"));

        app.click("Think");
        app.ask("Two");
        const QString prompt = app.promptOf(-1);
        QVERIFY(prompt.contains("<|message|>low") && prompt.contains("<|message|>So OK<|end|>"));
        const std::string exported = ui::markdownOf(chats::Store().load(chats::Store().list().at(0).id));
        QVERIFY(exported.ends_with("### Thinking\n\nXY\n\n### Answer\n\nOK\n\n"));
    }

    void aBranchWithinThinkingReachesTheAnswer() {
        test::ChatDriver app;
        // With flat odds, every token has alternatives.
        test::TinyCheckpoint model = test::harmony.model();
        for (float& weight : model.tensors["lm_head.weight"].values) weight /= 6;
        app.chatWith(model);
        app.findByAccessibleName<QDoubleSpinBox>("Temperature")->setValue(0);
        app.ask("One");
        app.press(1, "Token odds");
        constexpr int secondThought = 4;
        const QPoint place =
            app.findSpan(1, [](const ui::Style& style) { return style.token == secondThought; });
        QTest::mouseMove(app.window->windowHandle(),
                         app.transcript().viewport()->mapTo(app.window.get(), place));
        auto* popup = app.findByAccessibleName<QWidget>("Alternatives");
        QTRY_VERIFY(popup->isVisible());
        QAbstractButton* other = popup->findChildren<QAbstractButton*>().at(1);
        const std::string chosen = other->accessibleName().toStdString();
        QTest::mouseClick(other, Qt::LeftButton);
        app.settle();
        QVERIFY(app.shows("2 / 2"));
        // After a token outside its script the model starts again, with a second part of thinking.
        QCOMPARE(app.transcript().messageAt(1).text, "<think>\nX" + chosen + "\n\nXY</think>\n\nOK");
    }

    void askAllMarksThePartingUnderItsLabel() {
        test::Thinker other = test::harmony;
        const std::string script = QString(other.script).replace(",K,", ",H,").toStdString();
        other.script = script.c_str();
        test::CompareDriver app;
        app.writeModel("p-F16.gguf", test::harmony.model(), quant::Type::F16);
        app.compare(app.writeModel("p-Q8_0.gguf", other.model()));
        app.askAll("Hi");
        QCOMPARE(app.replyOf("F16")->toPlainText(), "Thinking:\nXY\n\nAnswer:\nOK");
        QCOMPARE(app.replyOf("Q8_0")->extraSelections().at(1).cursor.selectedText(), "H");
    }
};

QTEST_MAIN(ThinkingTest)
#include "thinking_test.moc"

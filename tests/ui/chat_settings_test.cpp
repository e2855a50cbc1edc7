#include <QDoubleSpinBox>

#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

class ChatSettingsTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    void thePanelsSettingsReachTheEngine() {
        ChatDriver app;
        const std::string usual = "abcdefghijklmnopqrstuvwxyz";
        app.openChat(app.writeModel("model.gguf", parrot(usual)));
        for (const auto& [name, value] :
             {std::pair{"Temperature", 5}, {"Top-k", 0}, {"Top-p", 1}, {"Min-p", 0}}) {
            app.findByAccessibleName<QDoubleSpinBox>(name)->setValue(value);
        }
        QTest::keyClicks(app.findByAccessibleName<QLineEdit>("Seed"), "7");
        app.ask("One");
        app.ask("Two");
        QVERIFY(app.replies().value(0) != usual.c_str());
        QCOMPARE(app.replies().value(1), app.replies().value(0));

        app.click("New chat");
        app.click("Sampling (set)");
        app.click("Back to the model's defaults");
        app.findByAccessibleName<QPlainTextEdit>("System prompt")->setPlainText(QString(500, 's'));
        app.ask("Three");
        QCOMPARE(app.replies(), QStringList{usual.c_str()});
        QVERIFY(app.contextUsed() > 500);
    }

    void samplingStartsFromTheFile() {
        ChatDriver app;
        TinyCheckpoint model = parrot("OK");
        model.generation["temperature"] = 0.25;
        app.chatWith(model);
        QCOMPARE(app.findByAccessibleName<QDoubleSpinBox>("Temperature")->value(), 0.25);
        app.ask("Hello");
        QCOMPARE(app.lastRecord().sampling.temperature, 0.25F);
        QVERIFY(app.lastRecord().sampling.seed.has_value());
    }

    void eachChatKeepsItsOwnSettings() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.ask("Plain");
        app.click("New chat");
        app.systemPrompt()->setPlainText("Arr");
        app.pick("Chat template", "Built-in: plain");
        app.pick("Pre-tokenizer", "Built-in: qwen2");
        app.ask("Pirate");
        QTest::keyClicks(app.findByAccessibleName<QLineEdit>("Seed"), "42");
        QCOMPARE(app.promptOf(1), "Arr\n\nUser: Pirate\n\nAssistant:");

        app.restart();
        app.choose("Plain");
        QTRY_COMPARE(app.shownFile(), "model.gguf");
        app.settle();
        QCOMPARE(app.systemPrompt()->toPlainText(), "");
        app.ask("More");
        QVERIFY(app.promptOf(-1).contains("<|im_start|>") && !app.shows("pre-tokenizer"));
        app.choose("Pirate");
        QCOMPARE(app.systemPrompt()->toPlainText(), "Arr");
        QCOMPARE(app.findByAccessibleName<QLineEdit>("Seed")->text(), "42");
        app.ask("More");
        QCOMPARE(app.lastRecord().preTokenizer, "qwen2");
        QCOMPARE(app.lastRecord().sampling.seed, 42U);

        app.open(app.writeModel("other.gguf", parrot("No")));
        app.ask("Again");
        QCOMPARE(app.lastRecord().templateName, "");
    }

    void aTemplateCanComeFromAFile() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.pick("Chat template", "A Jinja file…");
        app.answerFileDialog(app.scratch.write("bad.jinja", "\n{% if %}"));
        QVERIFY(app.shows("cannot be read at line 2"));
        app.pick("Chat template", "A Jinja file…");
        app.answerFileDialog(app.scratch.write("own.jinja", "\xEF\xBB\xBFQ:\r\n{{ messages[-1].content }}"));
        app.ask("Hello");
        QVERIFY(app.shows("template own.jinja"));
        QCOMPARE(app.promptOf(1), "Q:\nHello");
    }

    void presetsAreSavedChosenAndDeleted() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        app.systemPrompt()->setPlainText("Be brief.");
        app.findByAccessibleName<QDoubleSpinBox>("Top-k")->setValue(3);
        app.click("Save…");
        auto* name = app.findByAccessibleName<QLineEdit>("Name of the preset");
        QTest::keyClicks(name, "<b>Terse");
        QTest::keyClick(name, Qt::Key_Return);
        app.settle();
        QCOMPARE(app.findByAccessibleName<QComboBox>("Preset")->currentText(), "<b>Terse");

        app.restart();
        app.pick("Preset", "<b>Terse");
        QCOMPARE(app.systemPrompt()->toPlainText(), "Be brief.");
        QCOMPARE(app.findByAccessibleName<QDoubleSpinBox>("Top-k")->value(), 3);
        app.click("Delete");
        app.settle();
        QVERIFY(chats::Store().presets().empty());
        app.pick("Preset", "The model's defaults");
        QCOMPARE(app.systemPrompt()->toPlainText(), "");
    }
};

QTEST_MAIN(ChatSettingsTest)
#include "chat_settings_test.moc"

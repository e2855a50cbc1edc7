#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMimeData>
#include <QSlider>

#include "base/mapped_file.h"
#include "gguf/writer.h"
#include "ui/window_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

void stallWeights(const FakeHub::Request& request, FakeHub::Reply& reply) {
    if (!request.isDownloadOf("model.safetensors") || reply.status >= 300) return;
    reply.cutAfter = 1000;
    reply.stall = true;
}

/// Starts a reply that only a stop can end in the time that a test takes.
void startEndlessReply(WindowDriver& app) {
    app.openChat(app.writeModel("endless.gguf", parrot("ab", Ending::Never)));
    QTest::keyClick(app.findByAccessibleName<QSlider>("Context length"), Qt::Key_End);
    QTRY_VERIFY(app.idle());
    app.send("Go");
    QTRY_VERIFY(app.replies().value(0).startsWith("abab"));
}

}  // namespace

class WindowTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() {
        QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
        // Qt's file dialog keeps settings of its own.
        QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, ui::fromPath(qtSettings_.path()));
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    }

    void oneClickGetsTheStarter() {
        WindowDriver app;
        QTest::qWait(50);
        QVERIFY(app.hub.requests().empty());
        app.click("Get the starter model");
        QTRY_VERIFY(app.shownFile().endsWith("Q8_0.gguf"));
        QVERIFY(app.column("Tensors", 1).contains("Q8_0"));
        app.chooseModel("Q4_0");
        QVERIFY(app.column("Tensors", 1).contains("Q4_0"));

        const size_t requests = app.hub.requests().size();
        for (int variant = 0; variant < 3; ++variant) app.chooseModel("Close file");
        app.click("Open the starter model");
        QTRY_VERIFY(app.shownFile().endsWith("Q8_0.gguf"));
        QCOMPARE(app.hub.requests().size(), requests);
    }

    void offlineSaysSoAndOpensLocalFiles() {
        WindowDriver app;
        app.hub.tamper([](const FakeHub::Request&, FakeHub::Reply& reply) { reply.status = 0; });
        app.click("Get the starter model");
        QTRY_VERIFY_WITH_TIMEOUT(app.shows("You may be offline"), 20'000);
        QVERIFY(app.find<QPushButton>("starter")->isVisible());
        app.open(app.writeModel("local.gguf", TinyCheckpoint()));
        QCOMPARE(app.shownFile(), "local.gguf");
        QVERIFY(!app.shows("offline"));
    }

    void aDownloadCancelsAndDoesNotHoldUpQuitting() {
        WindowDriver app;
        app.hub.tamper(stallWeights);
        app.click("Get the starter model");
        QTRY_VERIFY(app.shows("Downloading"));
        QTest::mouseClick(app.find<QPushButton>("cancelJob"), Qt::LeftButton);
        QTRY_VERIFY(app.shows("Ready"));

        app.click("Get the starter model");
        QTRY_VERIFY(app.shows("Downloading"));
        const QDeadlineTimer promptly(3000);
        app.quit();
        QVERIFY(!promptly.hasExpired());
    }

    void droppedFilesOpenWhateverTheirNames() {
        WindowDriver app;
        QMimeData files;
        files.setUrls({QUrl::fromLocalFile(app.writeModel("sha256-0a1b", TinyCheckpoint())),
                       QUrl::fromLocalFile(app.writeModel("Željko #2.gguf", TinyCheckpoint()))});
        QDragEnterEvent enter({400, 400}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton,
                              Qt::ShiftModifier);
        QDropEvent drop({400, 400}, Qt::CopyAction | Qt::MoveAction, &files, Qt::LeftButton,
                        Qt::ShiftModifier);
        QApplication::sendEvent(app.window.get(), &enter);
        QApplication::sendEvent(app.window.get(), &drop);
        QCOMPARE(drop.dropAction(), Qt::CopyAction);
        QTRY_COMPARE(app.shownFile(), "sha256-0a1b");
        app.chooseModel("Željko");
        QCOMPARE(app.shownFile(), "Željko #2.gguf");
    }

    void theDialogOpensAFileWithNoExtension() {
        WindowDriver app;
        const QString path = app.writeModel("blob", TinyCheckpoint());
        app.click("Open…");
        auto* name = app.window->findChild<QFileDialog*>()->findChild<QLineEdit*>();
        name->setText(path);
        QTest::keyClick(name, Qt::Key_Return);
        QTRY_COMPARE(app.shownFile(), "blob");
    }

    void aBadFileKeepsWhatWasOpen() {
        WindowDriver app;
        app.open(app.writeModel("good.gguf", TinyCheckpoint()));
        app.open(ui::fromPath(app.scratch.write("page.gguf", "<!DOCTYPE html><html></html>")));
        QVERIFY(app.shows("page.gguf is not a GGUF file"));
        QCOMPARE(app.shownFile(), "good.gguf");
        QCOMPARE(app.column("Tensors", 0).size(), 20);
    }

    void aCutFileIsExploredButNotRun() {
        WindowDriver app;
        const QString path = app.writeModel("cut.gguf", TinyCheckpoint());
        QVERIFY(QFile::resize(path, QFileInfo(path).size() - 5000));
        app.open(path);
        QVERIFY(app.shows("truncated"));
        QCOMPARE(app.column("Tensors", 0).size(), 20);
        app.click("Chat");
        QTRY_VERIFY(app.shows("Chat is not available") && app.shows("truncated"));
        app.ask("Hello");
        QCOMPARE(app.editor()->toPlainText(), "Hello");
    }

    void threeTurnsAcrossTwoModels() {
        WindowDriver app;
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
        app.click("Copy");
        QCOMPARE(QApplication::clipboard()->text(), "Yes!");

        app.click("New chat");
        app.ask("Four");
        QCOMPARE(app.replies(), QStringList{"No."});
        QCOMPARE(app.contextUsed(), oneTurn);
    }

    void thePanelsSettingsReachTheEngine() {
        WindowDriver app;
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
        app.click("Sampling");
        app.click("Back to the model's defaults");
        app.findByAccessibleName<QPlainTextEdit>("System prompt")->setPlainText(QString(500, 's'));
        app.ask("Three");
        QCOMPARE(app.replies(), QStringList{usual.c_str()});
        QVERIFY(app.contextUsed() > 500);
    }

    void escapeStopsAReplyAndKeepsIt() {
        WindowDriver app;
        startEndlessReply(app);
        QCOMPARE(app.find<QPushButton>("send")->text(), "Stop");
        QTest::keyClick(app.editor(), Qt::Key_Escape);
        QTRY_VERIFY(app.shows("Stopped"));
        QVERIFY(app.replies().value(0).startsWith("abab"));
        QCOMPARE(app.find<QPushButton>("send")->text(), "Send");
    }

    void aNewChatMidReplyShowsNothingOfTheOld() {
        WindowDriver app;
        startEndlessReply(app);
        app.click("New chat");
        app.open(app.writeModel("next.gguf", parrot("OK")));
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
    }

    void switchingModelMidReplyKeepsIt() {
        WindowDriver app;
        startEndlessReply(app);
        app.open(app.writeModel("next.gguf", parrot("OK")));
        QVERIFY(app.shows("Stopped"));
        app.ask("Hello");
        QCOMPARE(app.replies().value(1), "OK");
    }

    void quittingMidReplyIsPrompt() {
        WindowDriver app;
        startEndlessReply(app);
        const QDeadlineTimer promptly(2000);
        app.quit();
        QVERIFY(!promptly.hasExpired());
    }

    void aShortContextSaysWhatWasLost() {
        WindowDriver app;
        app.openChat(app.writeModel("model.gguf", parrot("OK")));
        QTest::keyClick(app.findByAccessibleName<QSlider>("Context length"), Qt::Key_Home);
        QTRY_VERIFY(app.shows("/ 128"));
        app.ask(QString(50, 'x'));
        app.ask(QString(50, 'y'));
        QVERIFY(app.shows("The oldest turn was left out") && app.shows("no longer sees this turn"));

        app.ask(QString(200, 'z'));
        QVERIFY(app.find<QWidget>("chatNotice")->isVisible());
        QCOMPARE(app.editor()->toPlainText(), QString(200, 'z'));
        QCOMPARE(app.replies().size(), 2);

        app.editor()->clear();
        app.open(app.writeModel("endless.gguf", parrot("ab", Ending::Never)));
        app.ask("Go");
        QVERIFY(app.shows("The context filled up"));
    }

    void aFileTruncatedWhileOpenLosesNoText() {
        WindowDriver app;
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

    void aFailingTemplateOffersABuiltInOne() {
        WindowDriver app;
        TinyCheckpoint model = parrot("OK");
        model.tokenizerConfig["chat_template"] = "{{ raise_exception('<i>Not today</i>') }}";
        app.openChat(app.writeModel("model.gguf", model));
        app.ask("Hello");
        QVERIFY(app.shows("<i>Not today</i>"));
        app.find<QWidget>("chatNotice")->findChild<QComboBox*>()->setCurrentText("chatml");
        app.click("Use this built-in template");
        QTRY_VERIFY(app.idle());
        app.click("Send");
        QTRY_VERIFY(app.shows("built-in template chatml"));
        QCOMPARE(app.replies(), QStringList{"OK"});
    }

    void anUnknownPreTokenizerIsTheUsersChoice() {
        WindowDriver app;
        std::string bytes = readFile(ui::toPath(app.writeModel("known.gguf", parrot("OK"))));
        const std::string key = "tokenizer.ggml.pre";
        bytes[bytes.find(key) + key.size() + sizeof(uint32_t) + sizeof(uint64_t)] = '?';
        app.openChat(ui::fromPath(app.scratch.write("unknown.gguf", bytes)));
        QVERIFY(app.shows("Chat is not available"));
        app.find<QWidget>("chatNotice")->findChild<QComboBox*>()->setCurrentText("smollm");
        app.click("Use this pre-tokenizer");
        QTRY_VERIFY(app.idle());
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
        QVERIFY(app.shows("pre-tokenizer smollm"));
    }

    void markupStaysText() {
        WindowDriver app;
        app.openChat(app.writeModel("model.gguf", parrot("<b>&lt;")));
        const QString message = "<img src=x> <|im_end|> {{ x }} %1";
        app.ask(message);
        QCOMPARE(app.findByAccessibleName<QTextEdit>("Your message")->toPlainText(), message);
        QCOMPARE(app.replies(), QStringList{"<b>&lt;"});

        gguf::Metadata metadata;
        metadata.set("general.architecture", gguf::Value::scalar(std::string("clip")));
        metadata.set("general.name", gguf::Value::scalar(std::string("<h1>R&D")));
        gguf::Writer(metadata).write(app.scratch / "<s>Q&A.gguf");
        app.open(ui::fromPath(app.scratch / "<s>Q&A.gguf"));
        QVERIFY(app.shows("Projector") && app.shows("Chat is not available"));
        auto* name = app.find<QPushButton>("modelName");
        QCOMPARE(name->text(), "<h1>R&&D");
        QVERIFY(name->shortcut().isEmpty());
        QVERIFY(name->toolTip().contains("&lt;s&gt;Q&amp;A.gguf"));
        app.chooseModel("<s>Q&&A.gguf");
        for (const QLabel* label : app.window->findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
    }
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"

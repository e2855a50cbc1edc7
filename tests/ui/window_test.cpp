#include <QFileDialog>
#include <QHeaderView>
#include <QLineEdit>
#include <QMimeData>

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
        for (int variant = 0; variant < 4; ++variant) app.chooseModel("Close file");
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

    void markupStaysText() {
        WindowDriver app;
        app.click("Chat");
        gguf::Metadata metadata;
        metadata.set("general.architecture", gguf::Value::scalar(std::string("clip")));
        metadata.set("general.name", gguf::Value::scalar(std::string("<h1>R&D")));
        gguf::Writer(metadata).write(app.scratch / "<s>Q&A.gguf");
        app.open(ui::fromPath(app.scratch / "<s>Q&A.gguf"));
        QTRY_VERIFY(app.shows("Projector") && app.shows("Chat is not available"));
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

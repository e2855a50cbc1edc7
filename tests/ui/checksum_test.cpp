#include <QClipboard>
#include <QCryptographicHash>

#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/system.h"
#include "window_driver.h"

using namespace qs;

namespace {

struct ChecksumDriver : test::WindowDriver {
    ChecksumDriver() {
        open(path);
        showTab("Health");
        QTRY_VERIFY(shows("Not pinned"));
    }

    QString sha256() const {
        return QCryptographicHash::hash(QByteArray::fromStdString(readFile(ui::toPath(path))),
                                        QCryptographicHash::Sha256)
            .toHex();
    }

    void paste(const QString& text) const {
        auto* box = findByAccessibleName<QPlainTextEdit>("Expected SHA-256");
        QGuiApplication::clipboard()->setText(text);
        box->selectAll();
        QTest::keySequence(box, QKeySequence::Paste);
    }

    bool canPin() const {
        const auto buttons = window->findChildren<QPushButton*>();
        return std::ranges::any_of(
            buttons, [](QPushButton* button) { return button->text() == "Pin" && button->isEnabled(); });
    }

    QPushButton* button(const QString& name) const { return findByAccessibleName<QPushButton>(name); }

    QString path = writeModel("model.gguf", test::parrot("Hi"));
};

}  // namespace

class ChecksumTest : public QObject {
    Q_OBJECT

private slots:
    void computesOnlyWhenAskedAndCopies() {
        ChecksumDriver app;
        QVERIFY(app.findByAccessibleName<QPlainTextEdit>("SHA-256")->toPlainText().isEmpty());
        app.button("Compute the SHA-256")->click();
        QTRY_VERIFY(app.button("Copy the SHA-256"));
        app.button("Copy the SHA-256")->click();
        QCOMPARE(QGuiApplication::clipboard()->text(), app.sha256());

        app.open(app.writeModel("other.gguf", test::parrot("Yo")));
        QVERIFY(app.button("Compute the SHA-256"));
    }

    void comparesWhatIsPastedAndPinsNoMismatch() {
        const ChecksumDriver app;
        app.paste(QString(64, '0'));
        app.click("Pin");  // While it is still hashing.
        QTRY_VERIFY(app.shows("does not match"));
        QVERIFY(!app.canPin());
        app.paste(app.sha256().left(40));
        QVERIFY(app.shows("not a SHA-256") && !app.shows("does not match") && !app.canPin());
        app.paste(app.sha256().toUpper() + "  model.gguf\r\n");
        QTRY_VERIFY(app.shows("The file matches"));
        QVERIFY(app.canPin() && app.shows("Not pinned"));
        QVERIFY(!std::filesystem::exists(dataFolder() / "pins.json"));
    }

    void chatRefusesAChangedFileUntilItIsUnpinned() {
        ChecksumDriver app;
        app.click("Pin");
        QTRY_VERIFY(app.shows("Pinned, and unchanged"));
        app.writeModel("model.gguf", test::parrot("Yo"));
        app.openChat(app.path);
        QTRY_VERIFY(app.shows("model.gguf has changed since it was pinned"));

        app.click("Explore");
        app.showTab("Health");
        QTRY_VERIFY(app.shows("Chat is refused"));
        app.click("Unpin");
        QTRY_VERIFY(app.shows("Not pinned"));
        app.click("Chat");
        QTRY_VERIFY(app.idle());
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"Yo"});
    }

    void aDamagedStoreIsNamedAndCostsNoChecksum() {
        const ChecksumDriver app;
        std::filesystem::create_directories(dataFolder());
        writeFile(dataFolder() / "pins.json", "{");
        app.paste(app.sha256());
        QTRY_VERIFY(app.shows("The file matches"));
        QVERIFY(app.shows("is damaged") && !app.shows("Not pinned") && !app.canPin());
    }
};

QTEST_MAIN(ChecksumTest)
#include "checksum_test.moc"

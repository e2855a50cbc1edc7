#include <SQLiteCpp/Database.h>

#include <QProcess>
#include <iostream>
#include <random>

#include "support/tiny_model.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

constexpr int kills = 100;
constexpr int copiesAtOnce = 4;

/// The window, chatting until it is killed. It prints each message as soon as it shows it as sent or
/// finished.
int chatForEver(const QString& model, const QString& name) {
    ui::Services services(ui::fromPath(chats::defaultStorePath().parent_path() / "settings.ini"));
    services.hardware.survey = [] { return runtime::Machine{memoryStatus()}; };
    services.hardware.bandwidth = [](const auto&) { return runtime::Bandwidth{20e9, 200e9}; };
    ui::MainWindow window(services);
    for (QAction* action : window.actions()) {
        if (action->text() == "Chat") action->trigger();
    }
    services.workspace.open({model});
    window.show();
    auto& replier = *window.findChild<ui::Replier*>();
    auto& transcript = *window.findChild<ui::Transcript*>();
    auto* editor = window.findChild<QPlainTextEdit*>("message");
    const auto turnUntil = [](const auto& done) {
        while (!done()) QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    };
    const auto report = [&](const char* event, int index) {
        const chats::Message& message = transcript.messageAt(index);
        std::cout << event << ' ' << message.id << ' '
                  << QByteArray::fromStdString(message.text).toHex().data() << '\n'
                  << std::flush;
    };
    for (int turn = 0;; ++turn) {
        turnUntil([&] { return replier.canBegin() && window.findChild<ui::Archive*>()->isIdle(); });
        editor->setPlainText(name + ' ' + QString::number(turn));
        QTest::keyClick(editor, Qt::Key_Return);
        turnUntil([&] { return transcript.count() > 2 * turn; });
        report("sent", 2 * turn);
        turnUntil([&] { return !replier.chat(); });
        report("finished", 2 * turn + 1);
    }
}

std::map<chats::Id, chats::Message> storedMessages() {
    std::map<chats::Id, chats::Message> all;
    chats::Store store;
    for (const chats::Listing& chat : store.list()) {
        const chats::Conversation whole = store.load(chat.id);
        all.insert(whole.messages().begin(), whole.messages().end());
    }
    return store.takeNotice().empty() ? all : decltype(all)();
}

void startCopy(QProcess& copy, const QString& model, int number) {
    copy.start(QCoreApplication::applicationFilePath(), {"--chat", ui::fromPath(dataFolder().parent_path()),
                                                         model, "Copy " + QString::number(number)});
}

}  // namespace

class ChatKillTest : public QObject {
    Q_OBJECT
    Scratch scratch_;

private slots:
    /// A killed copy cannot remove its temporary folders, so it makes them inside ours.
    void initTestCase() { qputenv("TMPDIR", scratch_.path().c_str()); }

    /// Several copies run at once, so each is also killed in the middle of the others' writes.
    void noSentMessageOrFinishedReplyIsLost() {
        const QString model = ui::fromPath(TinyModel({.context = 256}).write(scratch_ / "short.gguf"));
        std::mt19937 random(11);
        QList<QByteArrayList> shown;
        int cutOff = 0;
        for (int killed = 0; killed < kills; killed += copiesAtOnce) {
            std::array<QProcess, copiesAtOnce> copies;
            for (int index = 0; index < copiesAtOnce; ++index)
                startCopy(copies[index], model, killed + index);
            for (QProcess& copy : copies) {
                QVERIFY2(copy.waitForReadyRead(120'000), copy.readAllStandardError());
                QThread::usleep(random() % 150'000);
                copy.kill();
                QVERIFY(copy.waitForFinished());
                while (copy.canReadLine()) shown << copy.readLine().trimmed().split(' ');
                cutOff += shown.last()[0] == "sent";
            }
            const auto stored = storedMessages();
            for (const QByteArrayList& line : shown) {
                const auto found = stored.find(line[1].toLongLong());
                QVERIFY2(found != stored.end(), line.join(' '));
                QCOMPARE(found->second.text, QByteArray::fromHex(line.value(2)).toStdString());
                if (line[0] == "finished") QVERIFY(found->second.reply.ending != chats::Ending::Writing);
            }
        }
        const auto finished =
            std::count_if(shown.begin(), shown.end(), [](const auto& line) { return line[0] == "finished"; });
        qInfo("%d kills, %d of them during a reply; %lld messages sent, %lld replies finished", kills, cutOff,
              shown.size() - finished, finished);
        QVERIFY(cutOff > kills / 2 && finished > 0);
        QCOMPARE(SQLite::Database(chats::defaultStorePath().string())
                     .execAndGet("PRAGMA integrity_check")
                     .getString(),
                 "ok");
    }

    void aPartialReplySurvives() {
        ChatDriver app;
        QProcess copy;
        startCopy(copy,
                  ui::fromPath(TinyModel({.layers = 24, .context = 8192}).write(scratch_ / "long.gguf")), 0);
        const auto partial = [] {
            const auto stored = storedMessages();
            return stored.size() == 2 ? stored.rbegin()->second.text : "";
        };
        QTRY_VERIFY_WITH_TIMEOUT(!partial().empty(), 120'000);
        copy.kill();
        QVERIFY(copy.waitForFinished());
        app.click("Chat");
        app.choose("Copy 0 0");
        QVERIFY(app.shows("interrupted") && app.buttonOf(1, "Continue"));
        QCOMPARE(app.transcript().messageAt(1).text, partial());
    }
};

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    if (const QStringList arguments = QApplication::arguments(); arguments.value(1) == "--chat") {
        qputenv("XDG_DATA_HOME", arguments[2].toUtf8());
        return chatForEver(arguments[3], arguments[4]);
    }
    ChatKillTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "chat_kill_test.moc"

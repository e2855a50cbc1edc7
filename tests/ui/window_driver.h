#pragma once

#include <QAbstractItemModel>
#include <QLabel>
#include <QMenu>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabBar>
#include <QTableView>

#include "chat/budget/planner.h"
#include "chat/dialogue.h"
#include "chat/transcript/transcript.h"
#include "common/services.h"
#include "common/texts.h"
#include "explore/exploration.h"
#include "shell/main_window.h"
#include "support/fake_hub.h"
#include "support/parrot.h"

namespace qs::test {

/// The real window, with its own settings, data folder and Hub and no GPU, and the things that a user does to
/// it.
struct WindowDriver {
    WindowDriver() { start(); }

    /// Also after quit(), with what that left on the disk.
    void start() {
        services = std::make_unique<ui::Services>(ui::fromPath(scratch / "settings.ini"));
        window = std::make_unique<ui::MainWindow>(*services);
        services->hardware.survey = [] { return runtime::Machine{memoryStatus()}; };
        services->hardware.bandwidth = [](const auto&) { return runtime::Bandwidth{20e9, 200e9}; };
        window->show();
        window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window.get()));
    }

    QString writeModel(const QString& name, const TinyCheckpoint& model,
                       quant::Type type = quant::Type::Q8_0) {
        return ui::fromPath(writeCheckpoint(model, scratch / name.toStdString(), type));
    }

    template <class Widget>
    Widget* find(const QString& name) const {
        return window->findChild<Widget*>(name);
    }

    template <class Widget>
    Widget* findByAccessibleName(const QString& name) const {
        for (Widget* widget : window->findChildren<Widget*>()) {
            if (widget->accessibleName() == name) return widget;
        }
        return nullptr;
    }

    void click(const QString& caption) const {
        for (auto* button : window->findChildren<QAbstractButton*>()) {
            if (button->isVisible() && button->text() == caption)
                return QTest::mouseClick(button, Qt::LeftButton);
        }
        QFAIL(qPrintable("no button says " + caption));
    }

    /// Whether a label on screen holds `text`.
    bool shows(const QString& text) const {
        const auto labels = window->findChildren<QLabel*>();
        return std::any_of(labels.begin(), labels.end(),
                           [&](QLabel* label) { return label->isVisible() && label->text().contains(text); });
    }

    QString shownFile() const { return window->windowTitle(); }
    bool idle() const {
        // A message's buttons act from the event loop.
        QCoreApplication::sendPostedEvents(&transcript());
        return !services->jobs.status() && !window->findChild<ui::Planner*>()->isDeciding() &&
               window->findChild<ui::Archive*>()->isIdle();
    }

    void open(const QString& path) const {
        services->workspace.open({path});
        QTRY_VERIFY(idle());
    }

    void chooseModel(const QString& caption) const {
        QMenu* menu = find<QPushButton>("modelName")->menu();
        menu->popup({});
        for (QAction* entry : menu->actions()) {
            if (!entry->text().contains(caption)) continue;
            QTest::mouseClick(menu, Qt::LeftButton, {}, menu->actionGeometry(entry).center());
            window->activateWindow();
            QTRY_VERIFY(idle());
            return;
        }
        QFAIL(qPrintable("no entry says " + caption));
    }

    void openChat(const QString& path) const {
        open(path);
        click("Chat");
        QTRY_VERIFY(idle());
    }

    QPlainTextEdit* editor() const { return find<QPlainTextEdit>("message"); }

    void send(const QString& message) const {
        QTest::keyClicks(editor(), message);
        QTest::keyClick(editor(), Qt::Key_Return);
    }

    void ask(const QString& message) const {
        send(message);
        QTRY_VERIFY(idle());
    }

    int contextUsed() const { return find<QLabel>("contextMeter")->text().section(' ', 1, 1).toInt(); }

    ui::Transcript& transcript() const { return *window->findChild<ui::Transcript*>(); }

    /// As the transcript shows them.
    QStringList messages(chats::Role role) const {
        QStringList texts;
        for (int index = 0; index < transcript().count(); ++index) {
            if (transcript().messageAt(index).role == role) texts << transcript().textOf(index);
        }
        return texts;
    }
    QStringList replies() const { return messages(chats::Role::Assistant); }
    QStringList questions() const { return messages(chats::Role::User); }

    /// Brings a tab of the Explore page forward, by the start of its caption.
    void showTab(const QString& caption) const {
        auto* tabs = findByAccessibleName<QTabBar>("Views of the file");
        for (int index = 0; index < tabs->count(); ++index) {
            if (!tabs->tabText(index).startsWith(caption)) continue;
            return QTest::mouseClick(tabs, Qt::LeftButton, {}, tabs->tabRect(index).center());
        }
        QFAIL(qPrintable("no tab says " + caption));
    }

    ui::Exploration& exploration() const { return *window->findChild<ui::Exploration*>(); }

    QStringList column(const QString& table, int number) const {
        const QAbstractItemModel* rows = findByAccessibleName<QTableView>(table)->model();
        QStringList cells;
        for (int row = 0; row < rows->rowCount(); ++row) cells << rows->index(row, number).data().toString();
        return cells;
    }

    /// Closes the window as the program does at its end.
    void quit() {
        window->close();
        window.reset();
        services.reset();
    }

    Scratch scratch;
    FakeHub hub;
    HubEnvironment environment{hub};
    std::unique_ptr<ui::Services> services;
    std::unique_ptr<ui::MainWindow> window;
};

}  // namespace qs::test

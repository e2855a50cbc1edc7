#pragma once

#include <QClipboard>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QListView>
#include <QMimeData>
#include <QScrollBar>
#include <QSlider>

#include "chats/samples.h"
#include "ui/window_driver.h"

namespace qs::test {

/// Call it from initTestCase().
inline void prepareChatTests(const Scratch& qtSettings) {
    QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates));
    // Qt's file dialog keeps settings of its own.
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, ui::fromPath(qtSettings.path()));
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
}

/// What a user does on the Chat page.
struct ChatDriver : WindowDriver {
    void chatWith(const TinyCheckpoint& model) { openChat(writeModel("model.gguf", model)); }
    void settle() const { QTRY_VERIFY_WITH_TIMEOUT(idle(), 30'000); }

    void restart() {
        quit();
        start();
        click("Chat");
        settle();
    }

    /// Starts a reply that only a stop can end in the time that a test takes.
    void startEndlessReply() {
        openChat(writeModel("endless.gguf", parrot("ab", Ending::Never)));
        QTest::keyClick(findByAccessibleName<QSlider>("Context length"), Qt::Key_End);
        settle();
        send("Go");
        QTRY_VERIFY(replies().value(0).startsWith("abab"));
    }

    /// Puts a chat into the store, and opens it from the history.
    void showStored(const chats::Conversation& chat) const {
        chats::Store().add({&chat, 1});
        click("Explore");
        click("Chat");
        settle();
        choose(ui::fromUtf8(chat.header.title));
    }

    QListView* history() const { return findByAccessibleName<QListView>("Chats"); }

    /// With the headings.
    QStringList titles() const {
        QStringList all;
        for (int row = 0; row < history()->model()->rowCount(); ++row)
            all << history()->model()->index(row, 0).data().toString();
        return all;
    }

    void choose(const QString& title, bool waits = true) const {
        QTRY_VERIFY(titles().contains(title));
        const QModelIndex index = history()->model()->index(static_cast<int>(titles().indexOf(title)), 0);
        QTest::mouseClick(history()->viewport(), Qt::LeftButton, {}, history()->visualRect(index).center());
        if (waits) settle();
    }

    /// A button that belongs to a message, counted from the end if negative.
    QAbstractButton* buttonOf(int message, const QString& caption) const {
        const ui::MessageView* view =
            transcript().viewOf(message < 0 ? transcript().count() + message : message);
        for (auto* button : transcript().viewport()->findChildren<QAbstractButton*>()) {
            const int y = button->mapTo(transcript().viewport(), button->rect().center()).y();
            const bool isNamed = button->text().startsWith(caption) || button->accessibleName() == caption;
            if (view && isNamed && button->isVisible() && y >= view->geometry().top() &&
                y <= view->geometry().bottom())
                return button;
        }
        return nullptr;
    }

    void press(int message, const QString& caption, bool waits = true) const {
        QAbstractButton* button = buttonOf(message, caption);
        QVERIFY2(button && button->isEnabled(), qPrintable(caption));
        QTest::mouseClick(button, Qt::LeftButton);
        QCoreApplication::sendPostedEvents(&transcript());
        if (waits) settle();
    }

    void rewrite(int message, const QString& text) const {
        press(message, "Edit");
        auto* box = qobject_cast<QPlainTextEdit*>(QApplication::focusWidget());
        QVERIFY(box && box != editor());
        box->selectAll();
        QTest::keyClicks(box, text);
        QTest::keyClick(box, Qt::Key_Return);
        settle();
    }

    /// Where in the viewport the first text of a message with a style is.
    template <class Wanted>
    QPoint findSpan(int message, Wanted wanted) const {
        const ui::MessageView& view = *transcript().viewOf(message);
        for (int y = view.geometry().top(); y < view.geometry().bottom(); y += 4) {
            for (int x = view.geometry().left(); x < view.geometry().right(); x += 2) {
                if (const auto hit = view.spanAt({x, y}); hit && wanted(hit->style))
                    return hit->rect.center();
            }
        }
        return {};
    }

    /// An entry of the window's menu.
    void command(const QString& caption) const {
        for (QAction* action : window->findChildren<QAction*>()) {
            if (action->iconText().startsWith(caption) && action->isEnabled()) return action->trigger();
        }
        QFAIL(qPrintable("no command says " + caption));
    }

    void answerFileDialog(const std::filesystem::path& path) const {
        for (auto* dialog : window->findChildren<QFileDialog*>()) {
            if (!dialog->isVisible()) continue;
            auto* name = dialog->findChild<QLineEdit*>();
            name->setText(ui::fromPath(path));
            QTest::keyClick(name, Qt::Key_Return);
        }
        window->activateWindow();
        settle();
    }

    void drop(const std::vector<std::filesystem::path>& paths) const {
        QList<QUrl> urls;
        for (const auto& path : paths) urls << QUrl::fromLocalFile(ui::fromPath(path));
        QMimeData files;
        files.setUrls(urls);
        QDragEnterEvent enter({600, 400}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QDropEvent dropped({600, 400}, Qt::CopyAction, &files, Qt::LeftButton, {});
        QApplication::sendEvent(window.get(), &enter);
        QApplication::sendEvent(window.get(), &dropped);
        settle();
    }

    void pick(const QString& box, const QString& caption) const {
        auto* list = findByAccessibleName<QComboBox>(box);
        const int index = list->findText(caption);
        QVERIFY2(index >= 0, qPrintable(caption));
        list->setCurrentIndex(index);
        emit list->activated(index);
        settle();
    }

    QPlainTextEdit* systemPrompt() const { return findByAccessibleName<QPlainTextEdit>("System prompt"); }
    const chats::ReplyRecord& lastRecord() const {
        return transcript().messageAt(transcript().count() - 1).reply;
    }

    /// As its dialog shows it.
    QString promptOf(int message) const {
        press(message, "Prompt");
        auto* view = findByAccessibleName<QPlainTextEdit>("Prompt");
        if (!view) return {};
        QString text = view->toPlainText();
        delete view->window();
        window->activateWindow();
        return text;
    }
};

}  // namespace qs::test

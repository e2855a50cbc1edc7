#pragma once

#include <QFrame>

#include "chat/history/archive.h"

class QLabel;
class QLineEdit;

namespace qs::ui {

class Dialogue;
class HistoryList;
class HistoryModel;
class Saver;
struct Services;

/// The stored chats, and all that can be done with one as a whole.
class HistoryPane : public QFrame {
    Q_OBJECT
public:
    HistoryPane(Services& services, Archive& archive, Dialogue& dialogue, QAction* newChat);

    /// For the window's menu.
    QList<QAction*> commands() const { return commands_; }

signals:
    void failed(const QString& reason);
    /// One of its commands needs it on screen.
    void wanted();

protected:
    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    void makeCommands();
    void layOut(QAction* newChat);
    void refresh();
    void followDialogue();
    void deleteChat();
    void undoDelete();
    void tell(const QString& news);
    void exportChat(bool asJson);
    void exportAll();
    void chooseImport();

    Archive& archive_;
    Dialogue& dialogue_;
    Saver* saver_;
    HistoryModel* model_;
    HistoryList* list_;
    QLineEdit* search_;
    QLabel* news_;
    QWidget* undoButton_;
    QAction* undo_;
    QList<QAction*> commands_;
    QList<QAction*> forOpenChat_;
    std::vector<chats::Id> deleted_;
    bool listing_ = false;
    bool outdated_ = false;
};

}  // namespace qs::ui

#pragma once

#include <QListView>

#include "chat/history/history_model.h"

namespace qs::ui {

class HistoryList : public QListView {
    Q_OBJECT
public:
    explicit HistoryList(HistoryModel* model);

    /// Keeps the scroll position. Waits while a title is being edited.
    void setEntries(HistoryModel::Entries entries);
    void markOpen(chats::Id id);
    /// The chat in which a reply is being written gets a dot.
    void markReplying(chats::Id id);
    /// What an empty list says.
    void setNote(const QString& note) { note_ = note; }

signals:
    void chosen(qs::chats::Id chat, qs::chats::Id match);

protected:
    void paintEvent(QPaintEvent* event) override;
    void currentChanged(const QModelIndex& current, const QModelIndex& previous) override;
    void closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint hint) override;
    void focusInEvent(QFocusEvent* event) override;

private:
    class Delegate;

    HistoryModel* model_;
    std::optional<HistoryModel::Entries> waiting_;
    chats::Id open_ = 0;
    chats::Id replying_ = 0;
    QString note_;
};

}  // namespace qs::ui

#pragma once

#include <QAbstractListModel>

#include "chats/store.h"

namespace qs::ui {

/// Chats under the headings of their days, or the results of a search with a line of what matched.
class HistoryModel : public QAbstractListModel {
    Q_OBJECT
public:
    struct Entry {
        chats::Id id = 0;  ///< 0 for a heading.
        chats::Id match = 0;
        QString title = {};
        QString excerpt = {};
        bool operator==(const Entry&) const = default;
    };
    using Entries = std::vector<Entry>;

    /// Any thread may call these two.
    static Entries byDay(const std::vector<chats::Listing>& chats, QDate today);
    static Entries withExcerpts(const std::vector<chats::Listing>& chats, const QString& query);

    using QAbstractListModel::QAbstractListModel;

    void setEntries(Entries entries);
    const Entry& entry(const QModelIndex& index) const { return entries_[index.row()]; }
    QModelIndex indexOf(chats::Id id) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

signals:
    void renamed(qs::chats::Id id, const QString& title);

private:
    Entries entries_;
};

}  // namespace qs::ui

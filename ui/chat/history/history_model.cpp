#include "chat/history/history_model.h"

#include <QDateTime>
#include <QLocale>

#include "common/texts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

constexpr qsizetype longestTitle = 200;

/// The heading of a day, and the first day that it covers.
std::pair<QString, QDate> periodOf(QDate day, QDate today) {
    if (day >= today) return {HistoryModel::tr("Today"), today};
    if (day == today.addDays(-1)) return {HistoryModel::tr("Yesterday"), day};
    if (day >= today.addDays(-7)) return {HistoryModel::tr("Last week"), today.addDays(-7)};
    return {QLocale().standaloneMonthName(day.month()) + u' ' + QString::number(day.year()),
            QDate(day.year(), day.month(), 1)};
}

QString titleOf(const chats::Listing& chat) {
    return shortened(fromUtf8(chat.title), longestTitle).simplified();
}

}  // namespace

HistoryModel::Entries HistoryModel::byDay(const std::vector<chats::Listing>& chats, QDate today) {
    Entries entries;
    chats::Time periodStart = INT64_MAX;
    for (const chats::Listing& chat : chats) {
        if (chat.changed < periodStart) {
            const auto [heading, first] =
                periodOf(QDateTime::fromMSecsSinceEpoch(chat.changed).date(), today);
            entries.push_back({.title = heading});
            periodStart = first.startOfDay().toMSecsSinceEpoch();
        }
        entries.push_back({chat.id, 0, titleOf(chat)});
    }
    return entries;
}

HistoryModel::Entries HistoryModel::withExcerpts(const std::vector<chats::Listing>& chats,
                                                 const QString& query) {
    constexpr qsizetype lead = 10;
    const QString word = query.simplified().section(u' ', 0, 0);
    Entries entries;
    for (const chats::Listing& chat : chats) {
        const auto parts = qs::text::splitThinking(chat.matchText);
        const QString text = (fromUtf8(parts.thinking) + u' ' + fromUtf8(parts.answer)).trimmed();
        const qsizetype found = std::max<qsizetype>(text.indexOf(word, 0, Qt::CaseInsensitive), 0);
        const qsizetype space = text.indexOf(u' ', std::max<qsizetype>(found - lead, 0));
        const qsizetype start = found <= lead ? 0 : space >= 0 && space < found ? space + 1 : found;
        entries.push_back({chat.id, chat.match, titleOf(chat),
                           (start > 0 ? u"…"_qs : QString()) + shortened(text.mid(start), 120).simplified()});
    }
    return entries;
}

void HistoryModel::setEntries(Entries entries) {
    if (entries == entries_) return;
    beginResetModel();
    entries_ = std::move(entries);
    endResetModel();
}

QModelIndex HistoryModel::indexOf(chats::Id id) const {
    const auto found =
        std::find_if(entries_.begin(), entries_.end(), [&](const Entry& each) { return each.id == id; });
    return found == entries_.end() ? QModelIndex() : index(static_cast<int>(found - entries_.begin()));
}

int HistoryModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(entries_.size());
}

QVariant HistoryModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    if (role == Qt::DisplayRole || role == Qt::EditRole) return entry(index).title;
    if (role == Qt::AccessibleDescriptionRole) return entry(index).excerpt;
    if (role == Qt::ToolTipRole && entry(index).id != 0)
        return plainToolTip((entry(index).title + u'\n' + entry(index).excerpt).trimmed());
    return {};
}

Qt::ItemFlags HistoryModel::flags(const QModelIndex& index) const {
    if (!index.isValid() || entry(index).id == 0) return Qt::NoItemFlags;
    return Qt::ItemIsEnabled | Qt::ItemIsSelectable | Qt::ItemIsEditable;
}

bool HistoryModel::setData(const QModelIndex& index, const QVariant& value, int) {
    const QString title = shortened(value.toString().simplified(), longestTitle);
    if (!(flags(index) & Qt::ItemIsEditable) || title.isEmpty() || title == entry(index).title) return false;
    entries_[index.row()].title = title;
    emit dataChanged(index, index);
    emit renamed(entry(index).id, title);
    return true;
}

}  // namespace qs::ui

#include "chat/history/history_list.h"

#include <QPainter>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {

class HistoryList::Delegate : public QStyledItemDelegate {
public:
    explicit Delegate(HistoryList* list)
        : QStyledItemDelegate(list), list_(*list), line_(list->fontMetrics().height()) {}

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        return {1, (list_.model_->entry(index).excerpt.isEmpty() ? line_ : 2 * line_) + 14};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        const HistoryModel::Entry& entry = list_.model_->entry(index);
        const auto write = [&](const QString& text, const QRect& area, const QFont& font, Token token) {
            painter->setFont(font);
            painter->setPen(colour(token));
            painter->drawText(area, Qt::AlignVCenter | Qt::TextSingleLine,
                              QFontMetrics(font).elidedText(text, Qt::ElideRight, area.width()));
        };
        if (entry.id == 0)
            return write(entry.title, option.rect.adjusted(0, 8, 0, 0), option.font, Token::Muted);

        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        if (const bool isOpen = option.state & QStyle::State_Selected;
            isOpen || option.state & QStyle::State_MouseOver) {
            painter->setBrush(colour(isOpen ? Token::Selection : Token::Raised));
            painter->drawRoundedRect(option.rect.adjusted(0, 1, 0, -1), 6, 6);
        }
        QRect line(option.rect.left() + 8, option.rect.top() + 7, option.rect.width() - 14, line_);
        if (entry.id == list_.replying_) {
            painter->setBrush(colour(Token::Link));
            painter->drawEllipse(QPointF(line.right() - 4, line.center().y() + 1), 3, 3);
            line.adjust(0, 0, -12, 0);
        }
        write(entry.title, line, option.font, Token::Text);
        write(entry.excerpt, line.translated(0, line_), smallFont(), Token::Muted);
    }

    void updateEditorGeometry(QWidget* editor, const QStyleOptionViewItem& option,
                              const QModelIndex&) const override {
        editor->setGeometry(option.rect);
    }

private:
    HistoryList& list_;
    int line_;
};

HistoryList::HistoryList(HistoryModel* model) : model_(model) {
    setRole(this, "bare");
    setAccessibleName(tr("Chats"));
    setModel(model);
    setItemDelegate(new Delegate(this));
    setEditTriggers(DoubleClicked | EditKeyPressed);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollMode(ScrollPerPixel);
    viewport()->setAttribute(Qt::WA_Hover);
    // A click on the open chat still goes to the search's match in it.
    connect(this, &QListView::clicked, this, [this](const QModelIndex& index) {
        if (const HistoryModel::Entry& entry = model_->entry(index); entry.id == open_ && entry.match != 0)
            emit chosen(entry.id, entry.match);
    });
}

void HistoryList::setEntries(HistoryModel::Entries entries) {
    if (state() == EditingState) {
        waiting_ = std::move(entries);
        return;
    }
    const int scrolled = verticalScrollBar()->value();
    model_->setEntries(std::move(entries));
    markOpen(open_);
    executeDelayedItemsLayout();
    verticalScrollBar()->setValue(scrolled);
    viewport()->update();
}

void HistoryList::markOpen(chats::Id id) {
    open_ = id;
    const QSignalBlocker quiet(this);
    selectionModel()->setCurrentIndex(model_->indexOf(id), QItemSelectionModel::ClearAndSelect);
}

void HistoryList::markReplying(chats::Id id) {
    if (std::exchange(replying_, id) != id) viewport()->update();
}

void HistoryList::paintEvent(QPaintEvent* event) {
    QListView::paintEvent(event);
    if (model_->rowCount() > 0) return;
    QPainter painter(viewport());
    paintNote(painter, {0, 0, width(), 5 * fontMetrics().height()}, note_);
}

void HistoryList::currentChanged(const QModelIndex& current, const QModelIndex& previous) {
    QListView::currentChanged(current, previous);
    if (current.isValid() && model_->entry(current).id != 0)
        emit chosen(model_->entry(current).id, model_->entry(current).match);
}

void HistoryList::closeEditor(QWidget* editor, QAbstractItemDelegate::EndEditHint) {
    QListView::closeEditor(editor, QAbstractItemDelegate::NoHint);
    if (auto entries = std::exchange(waiting_, std::nullopt)) setEntries(std::move(*entries));
}

/// Skips the part that would make the first chat current, and so open it.
void HistoryList::focusInEvent(QFocusEvent* event) {
    QWidget::focusInEvent(event);  // NOLINT(bugprone-parent-virtual-call)
}

}  // namespace qs::ui

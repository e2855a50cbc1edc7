#include "chat/transcript/transcript.h"

#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <set>

#include "chat/transcript/accessible_transcript.h"
#include "chat/transcript/odds_popup.h"
#include "chat/transcript/selection.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

int guessHeight(const chats::Message& message) {
    const size_t bytes =
        std::min<size_t>(message.text.size(), message.role == chats::Role::User ? 2000 : 100'000);
    return 60 + static_cast<int>(bytes / 3);
}

}  // namespace

Transcript::Transcript(QWidget* placeholder)
    : placeholder_(placeholder),
      toEnd_(makeButton(tr("Latest"), "floating")),
      selection_(new Selection(*this)),
      odds_(new OddsPopup(*this)) {
    makeTranscriptsAccessible();
    setAccessibleName(tr("Conversation"));
    setFrameShape(QFrame::NoFrame);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    verticalScrollBar()->setSingleStep(fontMetrics().height() * 3 / 2);
    // Lets a scroll move the pixels that are there already.
    viewport()->setAttribute(Qt::WA_OpaquePaintEvent);
    viewport()->setMouseTracking(true);

    placeholder_->setParent(this);
    toEnd_->setParent(this);
    toEnd_->setIcon(themedIcon(u"chevron-down"_qs));
    toEnd_->setIconSize({10, 10});
    toEnd_->hide();
    connect(toEnd_, &QPushButton::clicked, this, &Transcript::scrollToEnd);
    connect(odds_, &OddsPopup::chosen, this, &Transcript::branched);
}

Transcript::~Transcript() = default;

void Transcript::showChat(std::shared_ptr<const chats::Conversation> chat, chats::Id wanted) {
    chat_ = std::move(chat);
    items_.clear();
    showing_.clear();
    selection_->clear();
    following_ = true;
    refresh();
    for (int index = 0; index < count(); ++index) {
        if (items_[index].id != wanted) continue;
        measure(index);
        verticalScrollBar()->setValue(topOf(index) - gap);
    }
}

void Transcript::refresh() {
    const std::vector<chats::Id> path = chat_->shownPath();
    size_t same = 0;
    while (same < std::min(path.size(), items_.size()) && items_[same].id == path[same]) ++same;
    if (same < items_.size()) selection_->clear();
    items_.resize(same);
    dropped_ = 0;
    for (size_t index = 0; index < path.size(); ++index) {
        const chats::Message& message = chat_->at(path[index]);
        if (index >= same) items_.push_back({message.id, guessHeight(message)});
        if (message.reply.hasPrompt()) dropped_ = message.reply.droppedMessages;
    }
    for (int index = 0; index < count(); ++index) showItem(index);
    placeholder_->setVisible(items_.empty());
    odds_->hide();
    viewport()->update();
    arrange();
}

void Transcript::scrollToEnd() {
    following_ = true;
    arrange();
}

void Transcript::showLive(const QString& status) {
    status_ = status;
    if (items_.empty() || items_.back().id != live_) return;
    showItem(count() - 1);
    arrange();
}

void Transcript::allow(bool changes, bool replies) {
    allowsChanges_ = changes;
    allowsReplies_ = replies;
    odds_->allow(replies);
    for (const Item& item : items_) {
        if (item.view) item.view->allow(changes, replies);
    }
}

QString Transcript::textOf(int index, const MessageRange& range) const {
    if (const MessageView* view = viewOf(index)) return view->text().text(range);
    const auto showing = showing_.find(items_[index].id);
    MessageText text;
    text.update(messageAt(index), showing == showing_.end() ? Showing() : showing->second, false);
    return text.text(range);
}

int Transcript::indexAt(int y) const {
    int nearest = -1;
    for (int index = 0; index < count(); ++index) {
        if (viewOf(index) && (nearest < 0 || viewOf(index)->geometry().top() <= y)) nearest = index;
    }
    return nearest;
}

void Transcript::showItem(int index) {
    const Item& item = items_[index];
    if (!item.view) return;
    item.view->show(*chat_, messageAt(index),
                    {showing_[item.id], item.id == live_, index < dropped_, status_});
    item.view->allow(allowsChanges_, allowsReplies_);
}

void Transcript::makeView(int index) {
    MessageView* view = (items_[index].view = std::make_unique<MessageView>(viewport())).get();
    // Queued, as what they bring about may be the end of the view.
    const auto later = [this, index, id = items_[index].id](const auto& action) {
        QMetaObject::invokeMethod(
            this,
            [=, this] {
                if (index < count() && items_[index].id == id) action();
            },
            Qt::QueuedConnection);
    };
    connect(view, &MessageView::triggered, this,
            [=, this](MessageAction action) { later([=, this] { take(index, action); }); });
    connect(view, &MessageView::edited, this,
            [=, this](const QString& text) { later([=, this] { emit edited(items_[index].id, text); }); });
    connect(view, &MessageView::resized, this, &Transcript::arrange);
    showItem(index);
}

void Transcript::take(int index, MessageAction action) {
    using enum MessageAction;
    const chats::Message& message = messageAt(index);
    // What the user is looking at stays where it is.
    if (action == Earlier || action == Later || action == Unfold || action == Odds) following_ = false;
    if (action == Edit && items_[index].view) {
        const bool isReply = message.role == chats::Role::Assistant;
        items_[index].view->edit(fromUtf8(isReply ? text::splitThinking(message.text).answer : message.text));
    } else if (action == Unfold || action == Odds) {
        bool& flag = action == Odds ? showing_[message.id].odds : showing_[message.id].unfolded;
        flag = !flag;
        selection_->clear();
        showItem(index);
    } else {
        return emit triggered(message.id, action);
    }
    arrange();
    // Thinking that is unfolded as it is written is to be watched.
    if (action == Unfold && message.id == live_) scrollToEnd();
}

int Transcript::textWidth() const {
    // The scroll bar comes out of the margin, so that the text does not wrap again when it appears.
    return std::clamp(width() - 2 * sideMargin, 120, columnWidth);
}

int Transcript::topOf(int index) const {
    int top = gap;
    for (int above = 0; above < index; ++above) top += items_[above].height;
    return top;
}

int Transcript::measure(int index) {
    if (!items_[index].view) makeView(index);
    items_[index].isMeasured = true;
    return items_[index].height = items_[index].view->layOut(textWidth());
}

/// Gives the scroll position that keeps what was in sight where it was, now that guesses have become heights.
int Transcript::measureInSight(int scrolled) {
    const int room = viewport()->height();
    int anchor = following_ ? count() : 0;
    int anchorY = room;
    for (int index = 0, y = gap - scrolled; !following_ && index < count() && y < room;
         y += items_[index++].height) {
        if (index > 0 && y > 0 && !items_[index].isMeasured) continue;
        anchor = index;
        anchorY = y;
        if (items_[index].isMeasured && y + items_[index].height > 0) break;
    }
    for (int index = 0; index < count(); ++index) {
        if (items_[index].view) measure(index);
    }
    for (int index = anchor, y = anchorY; index < count() && y < room; ++index) y += measure(index);
    for (int index = anchor - 1, y = anchorY; index >= 0 && y > 0; --index) y -= measure(index);
    return topOf(anchor) - anchorY;
}

void Transcript::arrange() {
    if (arranging_ || !chat_) return;
    const QScopedValueRollback busy(arranging_, true);
    QScrollBar* bar = verticalScrollBar();
    const int room = viewport()->height();
    int scrolled = bar->value();
    for (int wanted = -1, round = 0; wanted != scrolled && round < 4; ++round) {
        wanted = measureInSight(scrolled);
        scrolled = std::clamp(wanted, 0, std::max(0, topOf(count()) - room));
    }
    bar->setPageStep(room);
    bar->setRange(0, std::max(0, topOf(count()) - room));
    bar->setValue(scrolled);
    following_ = scrolled == bar->maximum();
    toEnd_->setVisible(bar->maximum() - scrolled > room / 2);

    const int left = (width() - textWidth()) / 2;
    std::vector<std::pair<MessageView*, QPoint>> places;
    std::set<int> moves;
    int y = gap - scrolled;
    for (Item& item : items_) {
        const bool inSight = y < room && y + item.height > 0;
        const bool isNear = y < 2 * room && y + item.height > -room;
        if (item.view && !isNear && !item.view->isInUse()) item.view.reset();
        if (item.view) places.emplace_back(item.view.get(), QPoint(left, y));
        if (item.view && inSight && item.view->isPlaced()) moves.insert(y - item.view->geometry().top());
        y += item.height;
    }
    if (moves.size() != 1) {
        viewport()->update();
    } else if (*moves.begin() != 0) {
        viewport()->scroll(0, *moves.begin());
    }
    if (moves != std::set{0}) odds_->hide();
    for (const auto& [view, corner] : places) view->moveTo(corner);
}

void Transcript::scrollContentsBy(int, int) {
    if (arranging_) return;
    following_ = verticalScrollBar()->value() == verticalScrollBar()->maximum();
    arrange();
}

void Transcript::paintEvent(QPaintEvent* event) {
    QPainter painter(viewport());
    painter.fillRect(event->rect(), colour(Token::Window));
    painter.setRenderHint(QPainter::Antialiasing);
    for (int index = 0; index < count(); ++index) {
        if (const MessageView* view = viewOf(index);
            view && view->geometry().adjusted(-gap, 0, gap, 0).intersects(event->rect()))
            view->paint(painter, event->rect(), selection_->within(index));
    }
}

void Transcript::resizeEvent(QResizeEvent*) {
    placeholder_->setGeometry(rect());
    toEnd_->adjustSize();
    toEnd_->move((width() - toEnd_->width()) / 2, height() - toEnd_->height() - 4);
    viewport()->update();
    arrange();
}

bool Transcript::viewportEvent(QEvent* event) {
    // An editor has grown.
    if (event->type() == QEvent::LayoutRequest &&
        std::any_of(items_.begin(), items_.end(),
                    [](const Item& item) { return item.view && item.view->isInUse(); }))
        arrange();
    return QAbstractScrollArea::viewportEvent(event);
}

void Transcript::changeEvent(QEvent* event) {
    QAbstractScrollArea::changeEvent(event);
    if (event->type() != QEvent::PaletteChange) return;
    // Laid-out text holds its colours. Not now, as the style is going through the widgets.
    QMetaObject::invokeMethod(
        this,
        [this] {
            for (Item& item : items_) {
                if (item.view && !item.view->isInUse()) item.view.reset();
            }
            arrange();
        },
        Qt::QueuedConnection);
}

void Transcript::keyPressEvent(QKeyEvent* event) {
    if (event == QKeySequence::Copy) return selection_->copy();
    if (event == QKeySequence::SelectAll) return selection_->selectAll();
    if (event->key() == Qt::Key_Home) return verticalScrollBar()->setValue(0);
    if (event->key() == Qt::Key_End) return scrollToEnd();
    QAbstractScrollArea::keyPressEvent(event);
}

}  // namespace qs::ui

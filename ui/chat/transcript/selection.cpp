#include "chat/transcript/selection.h"

#include <QClipboard>
#include <QDesktopServices>
#include <QGuiApplication>
#include <QMenu>
#include <QMouseEvent>
#include <QScrollBar>
#include <QTextBoundaryFinder>

#include "chat/transcript/transcript.h"
#include "common/texts.h"

namespace qs::ui {

Selection::Selection(Transcript& transcript) : QObject(&transcript), transcript_(transcript) {
    transcript.viewport()->installEventFilter(this);
    dragging_.setInterval(30);
    connect(&dragging_, &QTimer::timeout, this, [this] {
        const int beyond = pointer_.y() - std::clamp(pointer_.y(), 0, transcript_.viewport()->height());
        if (beyond == 0) return;
        transcript_.verticalScrollBar()->setValue(transcript_.verticalScrollBar()->value() + beyond);
        drag();
    });
}

MessageRange Selection::within(int index) const {
    const auto [from, to] = std::minmax(anchor_, end_);
    if (index < from.index || index > to.index) return {{}, {}};
    return {index == from.index ? from.place : MessagePlace(),
            index == to.index ? to.place : MessageRange().to};
}

void Selection::clear() {
    dragging_.stop();
    select({}, {});
}

void Selection::selectAll() {
    if (transcript_.count() > 0) select({}, {transcript_.count() - 1, MessageRange().to});
}

void Selection::copy() const {
    if (anchor_ != end_) QGuiApplication::clipboard()->setText(text());
}

QString Selection::text() const {
    QStringList parts;
    for (int index = std::min(anchor_, end_).index; index <= std::max(anchor_, end_).index; ++index)
        parts << transcript_.textOf(index, within(index));
    parts.removeAll(QString());
    return parts.join(u"\n\n");
}

void Selection::select(const Position& anchor, const Position& end) {
    if (anchor != end || anchor_ != end_) transcript_.viewport()->update();
    anchor_ = anchor;
    end_ = end;
}

Selection::Position Selection::positionAt(const QPoint& point) const {
    const int index = transcript_.indexAt(point.y());
    return index < 0 ? Position() : Position{index, transcript_.viewOf(index)->placeAt(point)};
}

QString Selection::linkAt(const QPoint& point) const {
    const int index = transcript_.indexAt(point.y());
    const auto hit = index < 0 ? std::nullopt : transcript_.viewOf(index)->spanAt(point);
    return hit ? hit->style.link : QString();
}

void Selection::selectWord(const Position& position) {
    const MessageText& message = transcript_.viewOf(position.index)->text();
    const TextPlace& place = position.place.place;
    const Rows& rows = (position.place.part == 0 ? message.thinking : message.answer).rows();
    if (rows.empty()) return;
    const QString& text = rows[place.row].cells[place.cell].text;
    QTextBoundaryFinder words(QTextBoundaryFinder::Word, text);
    Position from = position;
    Position to = position;
    words.setPosition(std::min<qsizetype>(place.offset, text.size() - 1));
    to.place.place.offset = static_cast<int>(std::max<qsizetype>(words.toNextBoundary(), 0));
    from.place.place.offset = static_cast<int>(std::max<qsizetype>(words.toPreviousBoundary(), 0));
    select(from, to);
}

void Selection::drag() {
    select(anchor_, positionAt(pointer_));
}

void Selection::release(const QPoint& point) {
    dragging_.stop();
    if (anchor_ == end_) {
        if (!linkAt(point).isEmpty()) showMenu(point, false);
    } else if (QGuiApplication::clipboard()->supportsSelection()) {
        QGuiApplication::clipboard()->setText(text(), QClipboard::Selection);
    }
}

/// A model wrote both a link and its caption, so the user sees the address before anything opens.
void Selection::showMenu(const QPoint& point, bool offersSelection) {
    auto* menu = new QMenu(&transcript_);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    if (const QString link = linkAt(point); !link.isEmpty()) {
        const QUrl url(link, QUrl::TolerantMode);
        if (url.isValid() && (url.scheme() == u"https" || url.scheme() == u"http")) {
            menu->addAction(
                tr("Open %1").arg(plainCaption(url.toString(QUrl::RemoveUserInfo | QUrl::FullyEncoded))),
                this, [url] { QDesktopServices::openUrl(url); });
        }
        menu->addAction(tr("Copy the address"), this,
                        [link] { QGuiApplication::clipboard()->setText(link); });
    }
    if (offersSelection) {
        menu->addAction(tr("&Copy"), this, &Selection::copy)->setEnabled(anchor_ != end_);
        menu->addAction(tr("Select &all"), this, &Selection::selectAll);
    }
    menu->popup(transcript_.viewport()->mapToGlobal(point));
}

bool Selection::eventFilter(QObject*, QEvent* event) {
    if (event->type() == QEvent::ContextMenu) {
        showMenu(static_cast<QContextMenuEvent*>(event)->pos(), true);
        return true;
    }
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    if (!mouse || transcript_.indexAt(0) < 0) return false;
    pointer_ = mouse->position().toPoint();
    if (event->type() == QEvent::MouseMove) {
        if (dragging_.isActive()) drag();
        transcript_.viewport()->setCursor(linkAt(pointer_).isEmpty() ? Qt::IBeamCursor
                                                                     : Qt::PointingHandCursor);
        return false;
    }
    if (mouse->button() != Qt::LeftButton) return false;
    const Position position = positionAt(pointer_);
    if (event->type() == QEvent::MouseButtonPress) {
        select(mouse->modifiers() & Qt::ShiftModifier ? anchor_ : position, position);
        dragging_.start();
    } else if (event->type() == QEvent::MouseButtonDblClick) {
        selectWord(position);
    } else {
        release(pointer_);
    }
    return true;
}

}  // namespace qs::ui

#include "chat/transcript/message_view.h"

#include <QApplication>
#include <QPainter>

#include "base/units.h"
#include "chat/transcript/message_editor.h"
#include "chat/transcript/reply_facts.h"
#include "chat/transcript/text_painter.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr QMargins bubblePadding(14, 9, 14, 9);
/// Of the buttons under a message, whose captions line up with its text.
constexpr int actionPadding = 6;
constexpr int spaceBelow = 14;

/// Later, as its own signal may be the reason.
template <class Widget>
void discard(Widget*& widget) {
    if (!widget) return;
    widget->hide();
    std::exchange(widget, nullptr)->deleteLater();
}

}  // namespace

MessageView::~MessageView() {
    for (QWidget* widget :
         std::initializer_list<QWidget*>{dropped_, attachments_, fold_, note_, actions_, facts_, editor_})
        discard(widget);
    for (auto& [row, button] : copyButtons_) discard(button);
}

void MessageView::adopt(QWidget* widget) {
    widget->setParent(viewport_);
    widget->setCursor(Qt::ArrowCursor);
    widget->ensurePolished();
}

void MessageView::say(QLabel*& label, const QString& text, const char* role) {
    if (text.isEmpty()) return discard(label);
    if (!label) adopt(label = makeParagraph({}, role));
    changeRole(label, role);
    label->setAlignment(isUser_ ? Qt::AlignRight : Qt::AlignLeft);
    label->setText(text);
}

void MessageView::show(const chats::Conversation& chat, const chats::Message& message, const State& state) {
    isLaidOut_ = false;
    isUser_ = message.role == chats::Role::User;
    if (std::exchange(isDropped_, state.isDropped) != isDropped_) changed_ = {{}, size_};
    text_.update(message, state.showing, state.isLive);
    showFold(message, state);
    say(dropped_,
        isUser_ && isDropped_ ? tr("Left out to fit the context: the model no longer sees this turn.")
                              : QString(),
        "warning");
    QStringList files;
    for (const chats::Attachment& file : message.attachments)
        files << tr("Attached: %1 (%2)").arg(shortened(fromUtf8(file.name), 60), bytesText(file.text.size()));
    say(attachments_, files.join(u'\n'), "caption");

    const bool hadFocus = actions_ && actions_->isAncestorOf(QApplication::focusWidget());
    if (hadFocus) viewport_->parentWidget()->setFocus();
    discard(actions_);
    if (state.isLive) return say(note_, state.status, "muted");
    adopt(actions_ = new MessageActions(chat, message, state.showing.odds));
    connect(actions_, &MessageActions::triggered, this, &MessageView::triggered);
    if (isUser_) return;
    const ReplyFacts facts(message);
    say(note_, facts.warnings, "warning");
    say(facts_, facts.line, "caption");
    if (facts_) facts_->setToolTip(plainToolTip(facts.details));
}

void MessageView::showFold(const chats::Message& message, const State& state) {
    if (!text_.hasThinking() && !text_.isLong()) return discard(fold_);
    const bool unfolded = state.showing.unfolded;
    if (!fold_) {
        adopt(fold_ = makeButton({}, "link"));
        fold_->setIconSize({10, 10});
        connect(fold_, &QPushButton::clicked, this, [this] { emit triggered(MessageAction::Unfold); });
    }
    if (fold_->property("unfolded") != unfolded)
        fold_->setIcon(themedIcon(unfolded ? u"chevron-down"_qs : u"chevron-right"_qs));
    fold_->setProperty("unfolded", unfolded);
    const double seconds = message.reply.thinkingSeconds;
    fold_->setText(isUser_              ? (unfolded ? tr("Show less") : tr("Show all"))
                   : text_.isThinking() ? tr("Thinking…")
                   : seconds > 0        ? tr("Thought for %1").arg(fromUtf8(formatSeconds(seconds)))
                                        : tr("Thoughts"));
}

void MessageView::allow(bool changes, bool replies) {
    if (actions_) actions_->allow(changes, replies);
    if (editor_) editor_->allow(isUser_ ? replies : changes);
}

void MessageView::edit(const QString& text) {
    if (editor_) return;
    adopt(editor_ = new MessageEditor(text, isUser_));
    connect(editor_, &MessageEditor::accepted, this, &MessageView::edited);
    connect(editor_, &MessageEditor::cancelled, this, [this] {
        closeEditor();
        emit resized();
    });
    editor_->show();
    editor_->setFocus();
    changed_ = {{}, size_};
}

void MessageView::closeEditor() {
    if (editor_) changed_ = {{}, size_};
    discard(editor_);
}

bool MessageView::isInUse() const {
    return editor_ != nullptr;
}

void MessageView::stack(QWidget* widget, int& y, int width) {
    if (!widget) return;
    const bool fills = widget == editor_ || widget->hasHeightForWidth();
    QRect place({0, y}, fills ? QSize(width, widget == editor_ ? widget->sizeHint().height()
                                                               : widget->heightForWidth(width))
                              : widget->sizeHint());
    if (!fills && isUser_) place.moveRight(width - 1);
    if (widget == actions_) place.translate(isUser_ ? actionPadding : -actionPadding, 0);
    widgets_.emplace_back(widget, place);
    y += place.height() + 3;
}

void MessageView::layOutText(TextBody& body, QPoint& origin, const QPoint& place, int width) {
    const int oldBottom = origin.y() + body.height();
    std::optional<int> top = body.layOut(width);
    if (const QPoint before = std::exchange(origin, place); before != place)
        top = std::min(before.y() - place.y(), 0);
    if (top)
        changed_ |= QRect(QPoint(0, place.y() + *top),
                          QPoint(size_.width(), std::max(oldBottom, place.y() + body.height())));
}

int MessageView::layOut(int width) {
    if (std::exchange(isLaidOut_, !editor_) && !editor_ && width == size_.width()) return size_.height();
    size_.setWidth(width);
    widgets_.clear();
    int y = 0;
    for (QWidget* widget : std::initializer_list<QWidget*>{dropped_, attachments_, isUser_ ? nullptr : fold_})
        stack(widget, y, width);
    layOutText(text_.thinking, thinkingOrigin_, {TextBody::quoteIndent, y}, width - TextBody::quoteIndent);
    if (text_.thinking.height() > 0) y += text_.thinking.height() + 8;

    for (QWidget* widget : std::initializer_list<QWidget*>{actions_, facts_, note_}) {
        if (widget && editor_) widget->hide();
    }
    if (editor_) {
        stack(editor_, y, width);
    } else if (isUser_) {
        const int room = width * 4 / 5 - bubblePadding.left() - bubblePadding.right();
        if (text_.answer.layOut(room)) changed_ = {{}, size_};
        const int inner = text_.answer.isRightToLeft() ? room : text_.answer.naturalWidth();
        answerOrigin_ = {width - bubblePadding.right() - inner, y + bubblePadding.top()};
        bubble_ = text_.answer.rows().empty()
                      ? QRect()
                      : QRect(answerOrigin_, QSize(inner, text_.answer.height())) + bubblePadding;
        y += bubble_.height() + 2;
        for (QWidget* widget : std::initializer_list<QWidget*>{fold_, actions_}) stack(widget, y, width);
    } else {
        layOutText(text_.answer, answerOrigin_, {0, y}, width);
        y += text_.answer.height() + 4;
        stack(note_, y, width);
        stack(actions_, y, width);
        const int factsWidth = facts_ ? facts_->fontMetrics().horizontalAdvance(facts_->text()) + 4 : 0;
        if (facts_ && actions_ && widgets_.back().second.right() + gap + factsWidth <= width) {
            const QRect beside = widgets_.back().second;
            facts_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
            widgets_.emplace_back(facts_,
                                  QRect(width - factsWidth, beside.top(), factsWidth, beside.height()));
        } else if (facts_) {
            facts_->setAlignment(Qt::AlignLeft);
            stack(facts_, y, width);
        }
    }
    size_.setHeight(y + (isUser_ ? 2 : spaceBelow));
    return size_.height();
}

void MessageView::moveTo(const QPoint& corner) {
    corner_ = corner;
    if (!std::exchange(isPlaced_, true)) changed_ = {{}, size_};
    for (const auto& [widget, place] : widgets_) {
        widget->setGeometry(place.translated(corner));
        widget->show();
    }
    placeCopyButtons();
    if (!changed_.isNull())
        viewport_->update(std::exchange(changed_, {}).translated(corner).adjusted(-gap, -2, gap, 2));
}

void MessageView::placeCopyButtons() {
    const TextBody& body = text_.answer;
    const QPoint origin = corner_ + answerOrigin_;
    std::map<size_t, QPushButton*> unused = std::exchange(copyButtons_, {});
    const size_t end = body.rows().empty() || editor_ ? 0 : body.rowAt(viewport_->height() - origin.y()) + 1;
    for (size_t row = end == 0 ? 0 : body.rowAt(-origin.y()); row < end; ++row) {
        if (body.rows()[row].kind != Row::Kind::CodeHead) continue;
        QPushButton*& button = copyButtons_[row] = std::exchange(unused[row], nullptr);
        if (!button) {
            adopt(button = makeButton(tr("Copy"), "link"));
            button->setAccessibleName(tr("Copy the code"));
            button->setFixedSize(button->fontMetrics().horizontalAdvance(tr("Copied")) + 4,
                                 button->sizeHint().height());
            connect(button, &QPushButton::clicked, this,
                    [this, row, copy = button] { copyAndConfirm(text_.answer.codeAt(row), copy); });
        }
        const QRect head = body.placed()[row].cells[0].translated(origin);
        button->move(head.right() + 4 - button->width(), head.center().y() + 1 - button->height() / 2);
        button->show();
    }
    for (auto& [row, button] : unused) discard(button);
}

void MessageView::paint(QPainter& painter, const QRect& clip, const MessageRange& selected) const {
    if (text_.thinking.height() > 0) {
        painter.fillRect(QRect(corner_ + QPoint(3, thinkingOrigin_.y()), QSize(2, text_.thinking.height())),
                         colour(Token::Border));
        paintText(painter, text_.thinking, corner_ + thinkingOrigin_, clip, colour(Token::Muted),
                  selected.within(0));
    }
    if (editor_) return;
    if (isUser_) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour(Token::Bubble));
        painter.drawRoundedRect(bubble_.translated(corner_), 10, 10);
    }
    paintText(painter, text_.answer, corner_ + answerOrigin_, clip,
              colour(isDropped_ ? Token::Muted : Token::Text), selected.within(1));
}

MessagePlace MessageView::placeAt(const QPoint& point) const {
    const QPoint inside = point - corner_;
    if (editor_ || (text_.thinking.height() > 0 && inside.y() < answerOrigin_.y()))
        return {0, text_.thinking.placeAt(inside - thinkingOrigin_)};
    return {1, text_.answer.placeAt(inside - answerOrigin_)};
}

std::optional<TextBody::Hit> MessageView::spanAt(const QPoint& point) const {
    const bool inThinking = placeAt(point).part == 0;
    const QPoint origin = corner_ + (inThinking ? thinkingOrigin_ : answerOrigin_);
    auto hit = (inThinking ? text_.thinking : text_.answer).spanAt(point - origin);
    if (hit) hit->rect.translate(origin);
    return hit;
}

}  // namespace qs::ui

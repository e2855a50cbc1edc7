#include "chat/transcript/odds_popup.h"

#include <QMouseEvent>
#include <QPainter>

#include "chat/transcript/transcript.h"
#include "chats/packed_odds.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

QString captionOf(const runtime::Alternative& alternative) {
    if (alternative.endsReply) return OddsPopup::tr("(end of reply)");
    if (alternative.text.empty()) return OddsPopup::tr("(token %1)").arg(alternative.token);
    return shortened(fromUtf8(alternative.text), 24)
        .replace(u' ', u'·')
        .replace(u'\n', u'↵')
        .replace(u'\t', u'⇥');
}

/// A token and its probability, over a bar of that length.
class Choice : public QAbstractButton {
public:
    Choice(const runtime::Alternative& alternative, bool isWritten)
        : caption_(captionOf(alternative)),
          share_(percentText(std::llround(alternative.probability * 1e9), 1'000'000'000)),
          probability_(alternative.probability),
          isWritten_(isWritten) {
        setAccessibleName(caption_);
        setAccessibleDescription(share_);
        setAttribute(Qt::WA_Hover);
        setFocusPolicy(Qt::NoFocus);
        setFont(fixedFont());
        setMinimumSize(fontMetrics().horizontalAdvance(caption_ + share_) + 40, fontMetrics().height() + 8);
    }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour(Token::Bar));
        painter.drawRoundedRect(QRectF(0, 1, std::max(2.0F, probability_ * width()), height() - 2), 3, 3);
        painter.setBrush(Qt::NoBrush);
        painter.setPen(colour(Token::Link));
        if (underMouse() && isEnabled())
            painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 3, 3);
        QFont face = font();
        face.setBold(isWritten_);
        painter.setFont(face);
        painter.setPen(colour(Token::Text));
        painter.drawText(rect().adjusted(6, 0, -6, 0), Qt::AlignVCenter | Qt::AlignLeft, caption_);
        painter.drawText(rect().adjusted(6, 0, -6, 0), Qt::AlignVCenter | Qt::AlignRight, share_);
    }

private:
    QString caption_;
    QString share_;
    float probability_;
    bool isWritten_;
};

}  // namespace

OddsPopup::OddsPopup(Transcript& transcript)
    : QFrame(&transcript),
      transcript_(transcript),
      choices_(makeColumn(nullptr, 0, 1)),
      hint_(makeLabel({}, "caption")) {
    setRole(this, "popup");
    setAccessibleName(tr("Alternatives"));
    QVBoxLayout* column = makeColumn(this, 8, 5);
    column->addLayout(choices_);
    column->addWidget(hint_);
    hide();
    transcript.viewport()->installEventFilter(this);
    pause_.setSingleShot(true);
    pause_.setInterval(160);
    connect(&pause_, &QTimer::timeout, this, &OddsPopup::follow);
}

bool OddsPopup::eventFilter(QObject*, QEvent* event) {
    if (event->type() != QEvent::MouseMove && event->type() != QEvent::Leave) return false;
    const auto* mouse = dynamic_cast<QMouseEvent*>(event);
    pointer_ = mouse && !mouse->buttons() ? std::optional(mouse->position().toPoint()) : std::nullopt;
    pause_.start();
    return false;
}

void OddsPopup::enterEvent(QEnterEvent*) {
    pause_.stop();
}

void OddsPopup::leaveEvent(QEvent*) {
    pointer_.reset();
    pause_.start();
}

void OddsPopup::follow() {
    const int index = pointer_ ? transcript_.indexAt(pointer_->y()) : -1;
    const auto hit = index < 0 ? std::nullopt : transcript_.viewOf(index)->spanAt(*pointer_);
    if (!hit || hit->style.token < 0) return hide();
    const chats::Message& reply = transcript_.messageAt(index);
    if (isVisible() && reply.id == reply_ && hit->style.token == token_) return;
    list(reply, hit->style.token);
    const bool fitsBelow = hit->rect.bottom() + height() < transcript_.height();
    move(std::max(0, std::min(hit->rect.left() - 8, transcript_.viewport()->width() - width())),
         fitsBelow ? hit->rect.bottom() : std::max(0, hit->rect.top() - height()));
    show();
    raise();
}

void OddsPopup::list(const chats::Message& reply, int token) {
    if (std::exchange(reply_, reply.id) != reply.id) odds_ = chats::unpackOdds(reply.odds, reply.text.size());
    const runtime::TokenOdds& written = odds_.at(token_ = token);
    std::vector<runtime::Alternative> alternatives = written.alternatives;
    if (std::none_of(alternatives.begin(), alternatives.end(),
                     [&](const auto& each) { return each.token == written.token; }))
        alternatives.push_back({written.token, written.probability,
                                reply.text.substr(written.begin, written.end - written.begin)});

    hide();
    qDeleteAll(findChildren<QAbstractButton*>());
    for (const runtime::Alternative& alternative : alternatives) {
        auto* choice = new Choice(alternative, alternative.token == written.token);
        choice->setEnabled(allowsBranches_);
        connect(choice, &QAbstractButton::clicked, this, [this, alternative] {
            hide();
            emit chosen(reply_, token_, alternative);
        });
        choices_->addWidget(choice);
        choice->show();
    }
    hint_->setText(allowsBranches_ ? tr("Click one to branch from here.")
                                   : tr("Branching needs an idle model."));
    layout()->activate();
    resize(sizeHint());
}

}  // namespace qs::ui

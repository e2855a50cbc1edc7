#include "compare/ask/reply_column.h"

#include <QPlainTextEdit>
#include <QScrollBar>

#include "ask/round_report.h"
#include "ask/shown_reply.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

constexpr qsizetype longestToken = 14;
constexpr qsizetype longestName = 8;

/// A document makes one character of CR LF, which would shift every place after it.
QString documentText(std::string_view text) {
    return fromUtf8(text).remove(u'\r');
}

QString speedOf(const ask::Answer& answer) {
    return answer.tokensPerSecond > 0 ? ReplyColumn::tr("%1 tok/s").arg(valueText(answer.tokensPerSecond))
                                      : QString();
}

}  // namespace

ReplyColumn::ReplyColumn(const QString& label, const QString& referenceLabel)
    : referenceLabel_(referenceLabel),
      status_(makeLabel({}, "muted")),
      heading_(new CardHeading({}, label, status_)),
      view_(new QPlainTextEdit),
      remark_(makeParagraph()),
      fork_(new QFrame),
      tokens_(makeLabel({}, "figure")),
      odds_(makeLabel({}, "figure")),
      blame_(makeButton(tr("Which tensors caused this?"), "follow")) {
    setRole(this, "card");
    setMinimumWidth(285);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);

    setRole(view_, "bare");
    view_->setAccessibleName(tr("Reply of %1").arg(label));
    view_->setReadOnly(true);
    view_->setUndoRedoEnabled(false);
    view_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    view_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    view_->document()->setDocumentMargin(0);
    view_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);

    setRole(fork_, "well");
    odds_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    fork_->setToolTip(plainToolTip(
        tr("The token that this one wrote, and the one that the reference wrote, with how likely each model "
           "found them before temperature and cut-offs.")));
    QVBoxLayout* forkColumn = makeColumn(fork_, 8, 2);
    QHBoxLayout* sides = makeRow(nullptr, 0, 10);
    sides->addWidget(tokens_);
    sides->addWidget(odds_, 1);
    forkColumn->addLayout(sides);
    forkColumn->addWidget(blame_, 0, Qt::AlignLeft);
    connect(blame_, &QPushButton::clicked, this, &ReplyColumn::blameWanted);

    QVBoxLayout* column = makeColumn(this, gap, 8);
    column->addWidget(heading_);
    column->addWidget(view_, 1);
    column->addWidget(remark_);
    column->addWidget(fork_);
    setCanBlame(false);
    setAnswer({});
}

void ReplyColumn::setIcon(const QIcon& icon) {
    heading_->setIcon(icon);
}

void ReplyColumn::setPreamble(const QString& preamble) {
    preamble_ = QString(preamble).remove(u'\r');
    view_->setPlainText(preamble_ + documentText(text_));
    view_->moveCursor(QTextCursor::End);
    mark();
}

void ReplyColumn::setCanBlame(bool canBlame) {
    blame_->setVisible(canBlame);
}

QString ReplyColumn::statusOf(const ask::Answer& answer) const {
    if (answer.ending == ask::Ending::Pending && answer.text.empty()) return tr("waiting");
    if (answer.ending == ask::Ending::Stopped) return tr("stopped");
    if (answer.sameAsReference) return tr("same as %1").arg(shortened(referenceLabel_, longestName));
    return answer.parting ? fromUtf8(ask::agreementOf(answer)) : speedOf(answer);
}

void ReplyColumn::setAnswer(const ask::Answer& answer) {
    status_->setText(statusOf(answer));
    status_->setToolTip(speedOf(answer));
    const ask::ShownReply shown(answer);
    const auto placeOf = [&](size_t offset) {
        return static_cast<int>(
            preamble_.size() +
            documentText(std::string_view(shown.text()).substr(0, shown.placeOf(offset))).size());
    };
    markStart_ = answer.parting ? placeOf(answer.parting->offset) : -1;
    markEnd_ = answer.parting ? placeOf(answer.parting->offset + answer.parting->length) : -1;
    showText(shown.text());
    mark();
    showOdds(answer.parting);

    QStringList remarks{fromUtf8(answer.failure), fromUtf8(answer.fault), fromUtf8(answer.notice)};
    if (answer.droppedMessages > 0)
        remarks << tr("The oldest %Ln message(s) did not fit the context.", nullptr, answer.droppedMessages);
    remarks.removeAll(QString());
    const bool isFault = !remarks.isEmpty();
    if (!isFault && answer.ending == ask::Ending::TooLong) remarks << tr("Cut off at the length limit.");
    remark_->setText(shortened(remarks.join(u' '), 400));
    changeRole(remark_, isFault ? "warning" : "caption");
    remark_->setVisible(!remarks.isEmpty());
}

void ReplyColumn::showText(const std::string& text) {
    QScrollBar* bar = view_->verticalScrollBar();
    // Under earlier turns a reply would start out of sight, so the view follows it, up to the parting.
    const bool follows = bar->value() == bar->maximum() && markStart_ < 0 && !preamble_.isEmpty();
    if (text.starts_with(text_)) {
        QTextCursor end(view_->document());
        end.movePosition(QTextCursor::End);
        end.insertText(documentText(std::string_view(text).substr(text_.size())));
    } else {
        view_->setPlainText(preamble_ + documentText(text));
    }
    text_ = text;
    if (follows) bar->setValue(bar->maximum());
}

void ReplyColumn::showOdds(const std::optional<ask::Parting>& parting) {
    QStringList tokens;
    QStringList odds;
    if (parting) {
        for (const std::optional<ask::Fork>& fork : {parting->taken, parting->expected}) {
            if (!fork) continue;
            tokens << shortened(fromUtf8(fork->choice.description()), longestToken);
            odds << fromUtf8(ask::oddsOf(*fork, shortened(referenceLabel_, longestName).toStdString(),
                                         tr("here").toStdString()));
        }
    }
    const bool appears = fork_->isHidden() && !tokens.isEmpty();
    tokens_->setText(tokens.join(u'\n'));
    odds_->setText(odds.join(u'\n'));
    fork_->setVisible(!tokens.isEmpty());
    if (!appears) return;
    layout()->activate();
    QTextCursor place(view_->document());
    place.setPosition(markStart_);
    view_->setTextCursor(place);
    view_->centerCursor();
}

void ReplyColumn::mark() {
    const auto stretch = [this](int from, int to) {
        QTextEdit::ExtraSelection selection{QTextCursor(view_->document()), {}};
        selection.cursor.setPosition(from);
        selection.cursor.setPosition(to, QTextCursor::KeepAnchor);
        selection.cursor.setKeepPositionOnInsert(true);
        return selection;
    };
    QList marks{stretch(0, std::max(markStart_, static_cast<int>(preamble_.size())))};
    marks.back().format.setForeground(colour(Token::Muted));
    if (markStart_ >= 0) {
        marks << stretch(markStart_, markEnd_);
        marks.back().format.setBackground(colour(Token::WarningBorder));
        marks.back().format.setFontUnderline(true);
    }
    view_->setExtraSelections(marks);
}

void ReplyColumn::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) mark();
    QFrame::changeEvent(event);
}

}  // namespace qs::ui

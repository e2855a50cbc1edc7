#include "chat/turn_view.h"

#include <QAbstractTextDocumentLayout>
#include <QClipboard>
#include <QGuiApplication>
#include <QTextEdit>
#include <QTimer>
#include <QtMath>

#include "common/widgets.h"

namespace qs::ui {

/// Selectable plain text that is as tall as it needs to be, and only ever grows at its end.
class MessageText : public QTextEdit {
public:
    explicit MessageText(const QString& accessibleName) {
        setAccessibleName(accessibleName);
        setRole(this, "bare");
        setReadOnly(true);
        setAcceptDrops(false);
        setUndoRedoEnabled(false);
        setFocusPolicy(Qt::ClickFocus);
        setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
        QFont larger = font();
        larger.setPointSizeF(larger.pointSizeF() * 1.05);
        setFont(larger);
        document()->setDocumentMargin(0);
        QTextBlockFormat lines;
        lines.setLineHeight(qRound(QFontInfo(larger).pixelSize() * 1.5), QTextBlockFormat::MinimumHeight);
        QTextCursor(document()).setBlockFormat(lines);
        connect(document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
                [this](const QSizeF& size) { setFixedHeight(qCeil(size.height())); });
    }

    void add(const QString& text) {
        // Text inserted at the edge of a selection would join it.
        QTextCursor selection = textCursor();
        const int anchor = selection.anchor();
        const int position = selection.position();
        QTextCursor end(document());
        end.movePosition(QTextCursor::End);
        end.insertText(text);
        if (selection.anchor() == anchor && selection.position() == position) return;
        selection.setPosition(anchor);
        selection.setPosition(position, QTextCursor::KeepAnchor);
        setTextCursor(selection);
    }

    QSize minimumSizeHint() const override { return {}; }
};

namespace {

QLayout* makeBubble(const QString& message) {
    constexpr int padding = 14;
    constexpr qsizetype fillsAnyLine = 2000;
    auto* text = new MessageText(TurnView::tr("Your message"));
    text->add(message);
    auto* bubble = new QFrame;
    setRole(bubble, "bubble");
    QVBoxLayout* inside = makeColumn(bubble);
    inside->setContentsMargins(padding, 8, padding, 10);
    inside->addWidget(text);
    if (message.size() < fillsAnyLine) {
        const int tab = qRound(text->tabStopDistance());
        bubble->setMaximumWidth(text->fontMetrics().size(Qt::TextExpandTabs, message, tab).width() +
                                2 * padding + 4);
    }
    QHBoxLayout* row = makeRow();
    row->addStretch(1);
    row->addWidget(bubble, 4);
    return row;
}

}  // namespace

TurnView::TurnView(const QString& message)
    : dropped_(
          makeParagraph(tr("Left out to fit the context: the model no longer sees this turn."), "warning")),
      waiting_(makeParagraph({}, "muted")),
      reply_(new MessageText(tr("Reply"))),
      warnings_(makeParagraph({}, "warning")),
      copy_(makeButton(tr("Copy"), "link")),
      facts_(makeParagraph({}, "caption")) {
    reply_->setObjectName("reply");
    facts_->setObjectName("facts");
    facts_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    dropped_->setAlignment(Qt::AlignRight);
    copy_->setAccessibleName(tr("Copy the reply"));
    connect(copy_, &QPushButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(replyText_);
        copy_->setText(tr("Copied"));
        QTimer::singleShot(1500, this, [this] { copy_->setText(tr("Copy")); });
    });

    QHBoxLayout* footer = makeRow();
    footer->addWidget(copy_);
    footer->addWidget(facts_, 1);
    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->addWidget(dropped_);
    column->addLayout(makeBubble(message));
    column->addSpacing(10);
    column->addWidget(waiting_);
    column->addWidget(reply_);
    column->addWidget(warnings_);
    column->addLayout(footer);
    for (QWidget* part : std::initializer_list<QWidget*>{dropped_, reply_, warnings_, copy_, facts_})
        part->hide();
}

void TurnView::showWaiting(const QString& text) {
    waiting_->setText(text);
}

void TurnView::append(const QString& text) {
    waiting_->hide();
    reply_->show();
    replyText_ += text;
    reply_->add(text);
}

void TurnView::finish(const QString& facts, const QStringList& warnings) {
    showWaiting(tr("The model gave an empty reply."));
    warnings_->setText(warnings.join(u'\n'));
    warnings_->setVisible(!warnings.isEmpty());
    copy_->setVisible(!replyText_.isEmpty());
    facts_->setText(facts);
    facts_->show();
}

void TurnView::setDropped(bool dropped) {
    dropped_->setVisible(dropped);
}

}  // namespace qs::ui

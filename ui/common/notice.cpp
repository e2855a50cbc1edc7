#include "common/notice.h"

#include <QComboBox>
#include <QToolButton>

#include "common/sign.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr qsizetype mostLines = 6;
constexpr qsizetype longestLine = 600;

}  // namespace

Notice::Notice(const QString& name, Dismissal dismissal)
    : text_(makeParagraph()),
      choices_(new QComboBox),
      beside_(makeRow(nullptr, 0, 6)),
      below_(makeRow(nullptr, 0, 6)) {
    setObjectName(name);
    setRole(this, "notice");
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    choices_->setAccessibleName(tr("Choices"));
    choices_->setSizeAdjustPolicy(QComboBox::AdjustToContents);

    QHBoxLayout* row = makeRow(nullptr, 0, 10);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->setContentsMargins(gap, 8, 8, 8);
    column->addLayout(row);
    column->addLayout(below_);
    below_->addStretch();
    choices_->setParent(this);
    row->addWidget(new Sign(16, themedIcon(u"exclamation-triangle"_qs, Token::Warning)));
    row->addWidget(text_, 1);
    row->addLayout(beside_);
    if (dismissal == Dismissal::ByUser) {
        auto* dismiss = new QToolButton;
        dismiss->setIcon(themedIcon(u"x-lg"_qs));
        dismiss->setIconSize({12, 12});
        dismiss->setAccessibleName(tr("Dismiss"));
        dismiss->setToolTip(tr("Dismiss"));
        connect(dismiss, &QToolButton::clicked, this, &QWidget::hide);
        row->addWidget(dismiss);
    }
    hide();
}

void Notice::say(const QString& text) {
    const QStringList lines = text.split(u'\n');
    QStringList shown;
    for (const QString& line : lines.mid(0, mostLines)) shown << shortened(line, longestLine);
    if (lines.size() > mostLines) shown << tr("… and %1 more.").arg(numberText(lines.size() - mostLines));
    text_->setText(shown.join(u'\n'));
    setAccessibleName(text_->text());
    choices_->hide();
    for (QWidget* offer : std::exchange(offers_, {})) {
        // Its own action may be what makes this notice say something else.
        offer->hide();
        if (offer != choices_) offer->deleteLater();
    }
    show();
}

QString Notice::text() const {
    return text_->text();
}

void Notice::offer(const QString& caption, std::function<void(const QString&)> action,
                   const QStringList& choices) {
    QPushButton* button = makeButton(caption);
    connect(button, &QPushButton::clicked, this, [this, action = std::move(action)] {
        hide();
        action(choices_->currentText());
    });
    if (!choices.isEmpty()) {
        choices_->clear();
        choices_->addItems(choices);
        offers_ << choices_;
    }
    offers_ << button;
    // Several would leave the text too little room.
    for (QWidget* offer : offers_) {
        beside_->removeWidget(offer);
        below_->removeWidget(offer);
        (offers_.size() > 1 ? below_ : beside_)->addWidget(offer);
        offer->show();
    }
}

}  // namespace qs::ui

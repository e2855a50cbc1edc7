#include "common/notice.h"

#include <QComboBox>
#include <QPainter>
#include <QToolButton>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr qsizetype mostLines = 6;
constexpr qsizetype longestLine = 600;

class WarningSign : public QWidget {
public:
    WarningSign() { setFixedSize(16, 16); }

protected:
    void paintEvent(QPaintEvent*) override {
        QPainter painter(this);
        icon_.paint(&painter, rect());
    }

private:
    QIcon icon_ = themedIcon(u"exclamation-triangle"_qs, Token::Warning);
};

}  // namespace

Notice::Notice(const QString& name, Dismissal dismissal)
    : text_(makeParagraph()), choices_(new QComboBox), offers_(makeRow(nullptr, 0, 6)) {
    setObjectName(name);
    setRole(this, "notice");
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    choices_->setAccessibleName(tr("Choices"));
    choices_->setSizeAdjustPolicy(QComboBox::AdjustToContents);

    QHBoxLayout* row = makeRow(this, 0, 10);
    row->setContentsMargins(gap, 8, 8, 8);
    row->addWidget(new WarningSign);
    row->addWidget(text_, 1);
    row->addWidget(choices_);
    row->addLayout(offers_);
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
    while (const std::unique_ptr<QLayoutItem> offer{offers_->takeAt(0)}) {
        // Its own action may be what makes this notice say something else.
        offer->widget()->hide();
        offer->widget()->deleteLater();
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
    offers_->addWidget(button);
    button->show();
    choices_->clear();
    choices_->addItems(choices);
    choices_->setVisible(!choices.isEmpty());
}

}  // namespace qs::ui

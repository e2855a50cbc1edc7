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
    : text_(makeParagraph()), choices_(new QComboBox), button_(makeButton({})) {
    setObjectName(name);
    setRole(this, "notice");
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    choices_->setAccessibleName(tr("Choices"));
    choices_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(button_, &QPushButton::clicked, this, [this] {
        // The action may make this notice say something else.
        const auto action = action_;
        hide();
        action(choices_->currentText());
    });

    QHBoxLayout* row = makeRow(this, 0, 10);
    row->setContentsMargins(gap, 8, 8, 8);
    row->addWidget(new WarningSign);
    row->addWidget(text_, 1);
    row->addWidget(choices_);
    row->addWidget(button_);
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
    button_->hide();
    show();
}

QString Notice::text() const {
    return text_->text();
}

void Notice::offer(const QString& caption, std::function<void(const QString&)> action,
                   const QStringList& choices) {
    action_ = std::move(action);
    button_->setText(caption);
    button_->show();
    choices_->clear();
    choices_->addItems(choices);
    choices_->setVisible(!choices.isEmpty());
}

}  // namespace qs::ui

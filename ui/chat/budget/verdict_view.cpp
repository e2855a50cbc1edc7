#include "chat/budget/verdict_view.h"

#include <QLocale>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

VerdictView::VerdictView()
    : verdict_(makeParagraph()),
      remedyColumn_(makeColumn(nullptr, 0, 3)),
      speed_(makeParagraph({}, "caption")),
      notes_(makeParagraph({}, "caption")) {
    verdict_->setObjectName("budgetVerdict");
    speed_->setToolTip(
        plainToolTip(tr("From this computer's measured memory bandwidth and the bytes that each "
                        "token reads. The real speed is under each reply.")));
    QVBoxLayout* column = makeColumn(this, 0, 2);
    column->addWidget(verdict_);
    column->addLayout(remedyColumn_);
    column->addWidget(speed_);
    column->addWidget(notes_);
}

void VerdictView::setBudget(const runtime::Budget& budget, std::optional<double> tokensPerSecond) {
    const bool fits = budget.fit == runtime::Fit::Fits;
    const QString pattern = budget.estimated ? tr("Estimate only. %1") : fits ? u"✓ %1"_qs : u"%1"_qs;
    verdict_->setText(pattern.arg(fromUtf8(budget.verdict)));
    changeRole(verdict_, !budget.fits() ? "danger" : fits && !budget.estimated ? "fine" : "caution");
    remedies_ = budget.remedies;
    showRemedies();

    speed_->setVisible(tokensPerSecond.has_value());
    if (tokensPerSecond) {
        speed_->setText(tr("Estimated speed: about %1 tok/s.")
                            .arg(QLocale().toString(*tokensPerSecond, 'f', *tokensPerSecond < 10 ? 1 : 0)));
    }
    QStringList notes;
    for (const std::string& note : budget.notes) notes << shortened(fromUtf8(note), 400);
    notes_->setText(notes.join(u' '));
    notes_->setVisible(!notes.isEmpty());
}

/// Rows are kept, so that a budget that arrives during a click does not take the button away.
void VerdictView::showRemedies() {
    while (remedyRows_.size() < remedies_.size()) {
        auto* row = new QWidget;
        QLabel* text = makeParagraph();
        QPushButton* button = makeButton(tr("Apply"), "small");
        connect(button, &QPushButton::clicked, this, [this, index = remedyRows_.size()] {
            const runtime::ContextOptions options = remedies_[index].options;
            emit remedyChosen(options);
        });
        QHBoxLayout* layout = makeRow(row, 0, 8);
        layout->addWidget(text, 1);
        layout->addWidget(button);
        remedyColumn_->addWidget(row);
        remedyRows_.emplace_back(row, text);
        emit grown();
    }
    for (size_t index = 0; index < remedyRows_.size(); ++index) {
        const auto& [row, text] = remedyRows_[index];
        row->setVisible(index < remedies_.size());
        if (index >= remedies_.size()) continue;
        text->setText(fromUtf8(remedies_[index].text));
        row->findChild<QPushButton*>()->setAccessibleName(text->text());
    }
}

}  // namespace qs::ui

#include "chat/settings/sampling_form.h"

#include <QDoubleSpinBox>
#include <QLineEdit>

#include "common/widgets.h"

namespace qs::ui {

template <class Number>
void SamplingForm::addNumber(const QString& caption, const QString& help, Number runtime::Sampling::* field,
                             double least, double most) {
    constexpr bool whole = std::is_integral_v<Number>;
    auto* box = new QDoubleSpinBox;
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setAlignment(Qt::AlignRight);
    box->setDecimals(whole ? 0 : 2);
    box->setSingleStep(whole ? 1 : 0.05);
    box->setRange(least, most);
    connect(box, &QDoubleSpinBox::valueChanged, this, [this, field](double value) {
        sampling_.*field = static_cast<Number>(value);
        emit edited(sampling_);
    });
    refreshers_.emplace_back([this, box, field] {
        const QSignalBlocker quiet(box);
        const double value = sampling_.*field;
        // The box must show the value in use, even one from a file that is outside the usual range.
        box->setRange(std::min(box->minimum(), value), std::max(box->maximum(), value));
        // Setting it anew would rewrite a number that is half typed.
        if (static_cast<Number>(box->value()) != sampling_.*field) box->setValue(value);
    });
    addRow(caption, help, box);
}

SamplingForm::SamplingForm()
    : grid_(new QGridLayout(this)),
      seed_(new QLineEdit),
      reset_(makeButton(tr("Back to the model's defaults"), "link")) {
    grid_->setContentsMargins(0, 0, 0, 0);
    grid_->setVerticalSpacing(5);
    grid_->setColumnStretch(0, 1);

    using runtime::Sampling;
    addNumber(tr("Temperature"), tr("Higher is more varied. 0 always picks the likeliest token."),
              &Sampling::temperature, 0, 5);
    addNumber(tr("Top-k"), tr("Keeps this many of the likeliest tokens. 0 keeps all."), &Sampling::topK, 0,
              10000);
    addNumber(tr("Top-p"), tr("Keeps the likeliest tokens that add up to this probability."), &Sampling::topP,
              0.01, 1);
    addNumber(tr("Min-p"), tr("Drops tokens below this share of the best one's probability."),
              &Sampling::minP, 0, 1);
    addNumber(tr("Repeat penalty"), tr("Above 1, recent tokens become less likely."),
              &Sampling::repeatPenalty, 0.1, 5);
    addNumber(tr("Frequency penalty"), tr("Lowers a recent token's score for each time it was used."),
              &Sampling::frequencyPenalty, -2, 2);
    addNumber(tr("Presence penalty"), tr("Lowers a recent token's score once."), &Sampling::presencePenalty,
              -2, 2);

    setRole(seed_, "number");
    seed_->setAlignment(Qt::AlignRight);
    seed_->setPlaceholderText(tr("Random"));
    seed_->setValidator(new QRegularExpressionValidator(QRegularExpression(u"[0-9]{0,19}"_qs), this));
    connect(seed_, &QLineEdit::textEdited, this, [this](const QString& digits) {
        sampling_.seed = digits.isEmpty() ? std::nullopt : std::optional<uint64_t>(digits.toULongLong());
        emit edited(sampling_);
    });
    addRow(tr("Seed"), tr("The same seed and settings give the same reply."), seed_);

    grid_->addWidget(reset_, grid_->rowCount(), 0, 1, 2, Qt::AlignLeft);
    connect(reset_, &QPushButton::clicked, this, [this] { emit edited(std::nullopt); });
}

void SamplingForm::addRow(const QString& caption, const QString& help, QWidget* editor) {
    QLabel* label = makeLabel(caption);
    label->setToolTip(help);
    editor->setToolTip(help);
    editor->setAccessibleName(caption);
    editor->setFixedSize(fontMetrics().horizontalAdvance(u'0') * 11, fontMetrics().height() + 8);
    ignoreWheel(editor);
    const int row = grid_->rowCount();
    grid_->addWidget(label, row, 0);
    grid_->addWidget(editor, row, 1);
}

void SamplingForm::showSampling(const std::optional<runtime::Sampling>& own,
                                const runtime::Sampling& defaults) {
    const std::optional<uint64_t> typed = std::exchange(sampling_, own.value_or(defaults)).seed;
    for (const auto& refresh : refreshers_) refresh();
    if (sampling_.seed != typed)
        seed_->setText(sampling_.seed ? QString::number(*sampling_.seed) : QString());
    reset_->setVisible(own.has_value());
}

}  // namespace qs::ui

#include "compare/ask/ask_options.h"

#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QMenu>
#include <QWidgetAction>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/lineup.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

template <class Control>
Control* addControl(QFormLayout* form, const QString& name) {
    auto* control = new Control;
    control->setAccessibleName(AskOptions::tr("%1 for all variants").arg(name));
    form->addRow(makeLabel(name), control);
    return control;
}

QComboBox* addNames(QFormLayout* form, const QString& name, const std::vector<std::string>& names) {
    auto* list = addControl<QComboBox>(form, name);
    list->addItem(AskOptions::tr("Each file's own"), QString());
    for (const std::string& each : names) list->addItem(fromUtf8(each), fromUtf8(each));
    return list;
}

}  // namespace

AskOptions::AskOptions(Lineup& lineup) : lineup_(lineup), endpoints_(new QWidget) {
    QPushButton* button = makeButton({}, "menu");
    button->setAccessibleName(tr("Settings for asking"));
    auto* menu = new QMenu(button);
    auto* form = new QWidgetAction(menu);
    form->setDefaultWidget(makeForm());
    menu->addAction(form);
    menu->setActiveAction(form);
    button->setMenu(menu);
    const auto summarise = [this, button] {
        const ask::Settings& settings = lineup_.settings();
        const float temperature = settings.sampling.temperature;
        button->setText(
            joinFacts({temperature == 0
                           ? tr("Greedy")
                           : tr("Temperature %1, seed %2").arg(valueText(temperature)).arg(settings.seed()),
                       tr("%1 tokens").arg(numberText(settings.maxTokens))}));
    };
    connect(&lineup, &Lineup::settingsChanged, this, summarise);
    summarise();

    makeRow(endpoints_, 0, 4);
    QHBoxLayout* row = makeRow(this, 0, 4);
    row->addWidget(endpoints_);
    row->addWidget(button);
    connect(&lineup, &Lineup::endpointsChanged, this, &AskOptions::showEndpoints, Qt::QueuedConnection);
}

QWidget* AskOptions::makeForm() {
    auto* panel = new QWidget;
    auto* form = new QFormLayout(panel);
    auto* temperature = addControl<QDoubleSpinBox>(form, tr("Temperature"));
    temperature->setRange(0, 2);
    temperature->setSingleStep(0.1);
    auto* seed = addControl<QSpinBox>(form, tr("Seed"));
    seed->setRange(0, INT_MAX);
    seed->setValue(static_cast<int>(lineup_.settings().seed()));
    auto* length = addControl<QSpinBox>(form, tr("Most tokens"));
    length->setRange(1, ask::longestReply);
    length->setValue(lineup_.settings().maxTokens);
    for (auto* box : panel->findChildren<QAbstractSpinBox*>())
        box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    QComboBox* format = addNames(form, tr("Template"), text::builtinTemplateNames());
    QComboBox* splitter = addNames(form, tr("Pre-tokenizer"), text::preTokenizerNames());
    panel->setFocusProxy(temperature);
    panel->setFocusPolicy(Qt::TabFocus);

    const auto apply = [=, this] {
        ask::Settings settings = lineup_.settings();
        settings.sampling.temperature = static_cast<float>(temperature->value());
        settings.sampling.seed = seed->value();
        settings.maxTokens = length->value();
        settings.chatTemplate =
            text::builtinTemplate(format->currentData().toString().toStdString()).value_or("");
        settings.preTokenizer = splitter->currentData().toString().toStdString();
        lineup_.setSettings(settings);
    };
    connect(temperature, &QDoubleSpinBox::valueChanged, this, apply);
    for (QSpinBox* box : {seed, length}) connect(box, &QSpinBox::valueChanged, this, apply);
    for (QComboBox* list : {format, splitter}) connect(list, &QComboBox::activated, this, apply);
    connect(&lineup_, &Lineup::settingsChanged, this, [this, splitter] {
        splitter->setCurrentIndex(std::max(0, splitter->findData(fromUtf8(lineup_.settings().preTokenizer))));
    });
    return panel;
}

void AskOptions::showEndpoints() {
    qDeleteAll(endpoints_->findChildren<QPushButton*>());
    for (size_t index = 0; index < lineup_.endpoints().size(); ++index) {
        const ask::Endpoint& endpoint = lineup_.endpoints()[index];
        const auto fill = [this, index](QMenu* menu) {
            menu->addAction(tr("&Remove this endpoint"), this, [this, index] {
                std::vector<ask::Endpoint> rest = lineup_.endpoints();
                rest.erase(rest.begin() + static_cast<ptrdiff_t>(index));
                lineup_.setEndpoints(std::move(rest));
            });
        };
        QPushButton* chip =
            makeMenuButton(plainCaption(shortened(fromUtf8(endpoint.label()), 16)), fill, "menu");
        chip->setIcon(themedIcon(u"cloud"_qs, Token::Link));
        chip->setToolTip(
            plainToolTip(tr("What you ask here is also sent to %1.").arg(fromUtf8(endpoint.address()))));
        endpoints_->layout()->addWidget(chip);
    }
}

}  // namespace qs::ui

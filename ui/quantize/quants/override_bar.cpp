#include "quantize/quants/override_bar.h"

#include <QAction>
#include <QComboBox>
#include <QLineEdit>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "quantize/parts.h"
#include "quantize/quants/paint_map.h"

namespace qs::ui {
namespace {

QPushButton* buttonFor(QAction* action, const QString& caption) {
    QPushButton* button = makeButton(caption, "action");
    button->setAccessibleName(action->toolTip());
    button->setToolTip(plainToolTip(
        (action->toolTip() + u'\n' + action->shortcut().toString(QKeySequence::NativeText)).trimmed()));
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setEnabled);
    return button;
}

}  // namespace

OverrideBar::OverrideBar(Jobs& jobs, Workbench& bench, PaintMap& map)
    : bench_(bench),
      controls_(new QWidget),
      type_(new QComboBox),
      pattern_(new QLineEdit),
      state_(makeParagraph({}, "caption")),
      undo_(addAction(tr("&Undo an override"), QKeySequence::Undo, &bench, &Workbench::undo)),
      redo_(addAction(tr("&Redo an override"), Qt::CTRL | Qt::SHIFT | Qt::Key_Z, &bench, &Workbench::redo)),
      clear_(addAction(tr("C&lear the overrides"), &bench, &Workbench::clearOverrides)),
      matching_(jobs) {
    for (const quant::Type type : quantize::targetTypes()) {
        const double bits = quant::info(type).bitsPerWeight();
        type_->addItem(swatchIcon(typeColour(bits)), typeText(type), uint{std::to_underlying(type)});
        type_->setItemData(type_->count() - 1, plainToolTip(tr("%1 bits per weight").arg(valueText(bits))),
                           Qt::ToolTipRole);
    }
    type_->insertItem(0, themedIcon(u"x-lg"_qs), tr("No override"));
    type_->setCurrentText(typeText(quant::Type::Q8_0));
    type_->setIconSize({10, 10});
    type_->setMaxVisibleItems(type_->count());
    type_->setAccessibleName(tr("Override with"));
    type_->setToolTip(
        plainToolTip(tr("The type that painting and patterns give. Overrides hold for every output.")));
    ignoreWheel(type_);
    pattern_->setAccessibleName(tr("Pattern of tensor names"));
    pattern_->setPlaceholderText(tr("Pattern, such as attn_v"));
    pattern_->setToolTip(
        plainToolTip(tr("A regular expression that is looked for in the tensors' names. ^blk\\.[0-3]\\. "
                        "finds the first four layers.")));
    state_->setObjectName(u"overrideState"_qs);
    QPushButton* apply = makeButton(tr("Apply"));
    apply->setToolTip(plainToolTip(tr("Gives the type to every tensor that the pattern finds.")));

    QHBoxLayout* controls = makeRow(controls_, 0, 8);
    controls->addWidget(makeLabel(tr("Override")));
    controls->addWidget(type_);
    controls->addWidget(pattern_, 1);
    controls->addWidget(apply);
    QHBoxLayout* history = makeRow(nullptr, 0, 0);
    history->addWidget(state_, 1);
    history->addWidget(buttonFor(undo_, tr("Undo")));
    history->addWidget(buttonFor(redo_, tr("Redo")));
    history->addWidget(buttonFor(clear_, tr("Clear")));
    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->setContentsMargins(0, 4, 0, 0);
    column->addWidget(controls_);
    column->addLayout(history);

    connect(&map, &PaintMap::strokeBegan, this, [this] { stroke_ = Workbench::Stroke::New; });
    connect(&map, &PaintMap::painted, this, &OverrideBar::paint);
    connect(pattern_, &QLineEdit::returnPressed, this, &OverrideBar::applyPattern);
    connect(pattern_, &QLineEdit::textEdited, this, &OverrideBar::refresh);
    connect(apply, &QPushButton::clicked, this, &OverrideBar::applyPattern);
    connect(&bench, &Workbench::orderChanged, this, &OverrideBar::refresh);
    refresh();
}

void OverrideBar::setPaintable(bool paintable) {
    if (controls_->isEnabled() == paintable) return;
    controls_->setEnabled(paintable);
    refresh();
}

std::optional<quant::Type> OverrideBar::type() const {
    if (type_->currentIndex() == 0) return std::nullopt;
    return static_cast<quant::Type>(type_->currentData().toUInt());
}

void OverrideBar::paint(const std::vector<int>& tensors) {
    std::vector<int> open = tensors;
    std::erase_if(open, [&](int index) { return !bench_.selected()->plan.tensors[index].quantizable(); });
    const Overrides before = bench_.order().overrides;
    bench_.setTypes(open, type(), stroke_);
    if (bench_.order().overrides != before) stroke_ = Workbench::Stroke::Same;
    if (open.empty()) state_->setText(tr("Norms and other small tensors are never quantized."));
}

void OverrideBar::applyPattern() {
    if (pattern_->text().isEmpty()) return pattern_->setFocus();
    matching_.start(
        {},
        [order = bench_.order(), pattern = pattern_->text().toStdString()](const Progress&) {
            return tensorsMatching(order, pattern);
        },
        [this, type = type(), source = bench_.order().source](const std::vector<int>& tensors) {
            if (source == bench_.order().source) bench_.setTypes(tensors, type, Workbench::Stroke::New);
        },
        [this](const Failure& failure) {
            state_->setText(shortened(failure.text, 200));
            changeRole(state_, "warning");
        });
}

void OverrideBar::refresh() {
    const auto count = static_cast<int>(bench_.order().overrides.size());
    changeRole(state_, "caption");
    state_->setText(count == 1  ? tr("1 tensor is overridden, in every output.")
                    : count > 1 ? tr("%1 tensors are overridden, in every output.").arg(numberText(count))
                    : controls_->isEnabled() ? tr("Or paint on the map. A label takes a whole row or layer.")
                                             : QString());
    undo_->setEnabled(bench_.canUndo());
    redo_->setEnabled(bench_.canRedo());
    clear_->setEnabled(count > 0);
}

}  // namespace qs::ui

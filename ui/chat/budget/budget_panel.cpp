#include "chat/budget/budget_panel.h"

#include <numeric>

#include "chat/budget/adapter_list.h"
#include "chat/budget/device_picker.h"
#include "chat/budget/draft_picker.h"
#include "chat/budget/memory_view.h"
#include "chat/budget/planner.h"
#include "chat/budget/stop_slider.h"
#include "chat/budget/verdict_view.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

using graph::CacheType;
using runtime::ContextOptions;

constexpr int shortestContext = 128;
constexpr int longestContext = 1 << 24;

/// Powers of two and, from 2,048 on, the lengths halfway between, up to the one the model was trained for.
std::vector<int> contextLengths(int trained) {
    trained = std::clamp(trained, 1, longestContext);
    std::vector<int> lengths;
    for (int length = shortestContext; length < trained; length *= 2) {
        lengths.push_back(length);
        if (length >= 2048 && length + length / 2 < trained) lengths.push_back(length + length / 2);
    }
    lengths.push_back(trained);
    return lengths;
}

void showCount(StopSlider* slider, int count, int most) {
    std::vector<int> counts(most + 1);
    std::iota(counts.begin(), counts.end(), 0);
    count = std::min(count, most);
    slider->setStops(std::move(counts), count);
    slider->setValueText(BudgetPanel::tr("%1 / %2").arg(numberText(count), numberText(most)));
}

void showChosen(Segments* segments, int index) {
    const QSignalBlocker quiet(segments);
    segments->choose(index);
}

}  // namespace

BudgetPanel::BudgetPanel(Planner& planner)
    : planner_(planner),
      fit_(makeButton(tr("Fit for me"), "small")),
      device_(new DevicePicker),
      layers_(
          new StopSlider(tr("GPU layers"), tr("GPU layers"),
                         tr("How many of the model's layers run on the GPU. The rest run on the CPU. More is "
                            "faster, and takes more VRAM."))),
      experts_(new StopSlider(tr("Experts on the CPU"), tr("Experts on the CPU"),
                              tr("For how many layers the experts stay in RAM while the rest of the layer is "
                                 "on the GPU. A token uses few of "
                                 "the experts, so this frees much VRAM at little cost in speed."))),
      context_(new StopSlider(tr("Context"), tr("Context length"),
                              tr("How much of the conversation the model can see. More takes more memory."))),
      more_(new QWidget(this)),
      drafts_(new DraftPicker),
      adapters_(new AdapterList),
      memory_(new MemoryView),
      verdict_(new VerdictView),
      problem_(makeParagraph({}, "muted")) {
    fit_->setCheckable(true);
    fit_->setToolTip(
        plainToolTip(tr("Chooses the most GPU layers that fit with room to spare, and a context that "
                        "fits, for the device below.")));
    QHBoxLayout* top = makeRow();
    top->addWidget(makeLabel(tr("Memory"), "heading"), 1);
    top->addWidget(fit_);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->addLayout(top);
    column->addWidget(device_);
    addSliders();
    addCacheChoices();
    more_->layout()->addWidget(drafts_);
    more_->layout()->addWidget(adapters_);
    column->addWidget(memory_);
    column->addWidget(verdict_);
    column->addWidget(problem_);

    connect(fit_, &QPushButton::clicked, &planner, &Planner::fitForMe);
    connect(device_, &DevicePicker::picked, &planner, &Planner::chooseDevice);
    connect(drafts_, &DraftPicker::chosen, &planner, &Planner::chooseDrafting);
    connect(adapters_, &AdapterList::chosen, &planner, &Planner::chooseAdapters);
    connect(verdict_, &VerdictView::remedyChosen, &planner, &Planner::chooseRemedy);
    connect(verdict_, &VerdictView::grown, this, [this] { orderTabs(this); });
    connect(&planner, &Planner::changed, this, &BudgetPanel::showPlan);
    showPlan();
}

void BudgetPanel::addSliders() {
    for (StopSlider* slider : {layers_, experts_, context_}) {
        layout()->addWidget(slider);
        connect(slider, &StopSlider::heldChanged, &planner_, &Planner::setHeld);
    }
    connect(layers_, &StopSlider::moved, &planner_, &Planner::chooseLayers);
    connect(experts_, &StopSlider::moved, &planner_, &Planner::chooseCpuExperts);
    connect(context_, &StopSlider::moved, &planner_, &Planner::chooseLength);
}

void BudgetPanel::addCacheChoices() {
    QStringList types;
    for (const CacheType type : {CacheType::F16, CacheType::Q8_0, CacheType::Q4_0})
        types << fromUtf8(graph::cacheTypeName(type));
    cache_ =
        addSegments(this, tr("KV cache"),
                    tr("How the model's memory of the conversation is stored. q8_0 takes about half the room "
                       "of f16 and loses little; q4_0 takes about a quarter and loses more."),
                    types, [](ContextOptions& options, int type) {
                        options.cache = {static_cast<CacheType>(type), static_cast<CacheType>(type)};
                    });
    makeColumn(more_, 0, 4);
    keys_ = addSegments(
        more_, tr("Keys"), tr("The K half of the KV cache, which suffers more from few bits."), types,
        [](ContextOptions& options, int type) { options.cache.keys = static_cast<CacheType>(type); });
    values_ = addSegments(
        more_, tr("Values"), tr("The V half of the KV cache."), types,
        [](ContextOptions& options, int type) { options.cache.values = static_cast<CacheType>(type); });
    residency_ =
        addSegments(more_, tr("Weights"),
                    tr("When the weights that the CPU reads come into RAM. Warm reads them all while "
                       "loading, so that the first reply does not wait for the disk. Lock also keeps "
                       "the system from taking them out again."),
                    {tr("As needed"), tr("Warm"), tr("Lock")}, [](ContextOptions& options, int index) {
                        options.residency = static_cast<runtime::Residency>(index);
                    });
}

Segments* BudgetPanel::addSegments(QWidget* owner, const QString& caption, const QString& help,
                                   const QStringList& captions, const Change& change) {
    auto* segments = new Segments(caption, captions);
    connect(segments, &Segments::chosenChanged, this, [this, change](int index) {
        ContextOptions choice = planner_.choice();
        change(choice, index);
        planner_.choose(choice);
    });
    auto* row = new QWidget;
    row->setToolTip(plainToolTip(help));
    QHBoxLayout* layout = makeRow(row);
    layout->addWidget(makeLine(caption), 1);
    layout->addWidget(segments);
    owner->layout()->addWidget(row);
    return segments;
}

void BudgetPanel::showPlan() {
    const ContextOptions& choice = planner_.choice();
    const runtime::Budget* budget = planner_.budget();
    const bool withGpu = budget && budget->device && !planner_.isCpuOnly();
    fit_->setChecked(planner_.isFitted());
    if (const auto& machine = planner_.watch().machine())
        device_->setMachine(*machine, choice.device || !withGpu ? choice.device : budget->device->index);
    showSliders(withGpu);

    const auto [keys, values] = choice.cache;
    showChosen(cache_, keys == values ? static_cast<int>(keys) : -1);
    showChosen(keys_, static_cast<int>(keys));
    showChosen(values_, static_cast<int>(values));
    showChosen(residency_, static_cast<int>(choice.residency));
    drafts_->setDrafting(choice.drafting, planner_.hasPredictionLayer(), planner_.modelFolder());
    adapters_->setAdapters(choice.adapters, planner_.modelFolder());

    if (budget) {
        memory_->setBudget(*budget, withGpu);
        verdict_->setBudget(*budget, planner_.expectedSpeed());
    }
    memory_->setVisible(budget != nullptr);
    verdict_->setVisible(budget != nullptr);
    problem_->setVisible(!budget);
    problem_->setText(planner_.problem().isEmpty()
                          ? tr("Working out what fits…")
                          : tr("There is no budget. %1").arg(shortened(planner_.problem(), 400)));
}

void BudgetPanel::showSliders(bool withGpu) {
    const runtime::Budget* budget = planner_.budget();
    layers_->setEnabled(withGpu);
    experts_->setVisible(withGpu && planner_.expertLayers() > 0);
    context_->setEnabled(budget != nullptr);
    if (!budget) {
        for (StopSlider* slider : {layers_, context_}) slider->setValueText(u"–"_qs);
        return;
    }
    const ContextOptions& options = planner_.options();
    showCount(layers_, options.gpuLayers.value_or(budget->gpuLayers), budget->layers);
    showCount(experts_, options.cpuExperts.value_or(budget->options.cpuExperts.value_or(0)),
              planner_.expertLayers());

    const int length = options.length > 0 ? options.length : budget->options.length;
    context_->setStops(contextLengths(budget->trainedContext), length);
    context_->setValueText(tr("%Ln tokens", nullptr, length));
}

}  // namespace qs::ui

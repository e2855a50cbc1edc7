#include "compare/tensors/maps_tab.h"

#include <QScrollArea>
#include <QScrollBar>

#include "common/texts.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "explore/map/colouring.h"
#include "explore/map/precision_map.h"

namespace qs::ui {
namespace {

constexpr int narrowestCard = 285;

bool differs(const gguf::Tensor& tensor, const gguf::File& base) {
    const gguf::Tensor* other = base.find(tensor.name);
    return !other || other->typeId != tensor.typeId || other->shape != tensor.shape;
}

/// The first variant of each file, since a cache type makes no difference to a map.
std::vector<size_t> filesOf(const Lineup& lineup) {
    const Entries& entries = lineup.entries();
    std::vector<size_t> firsts;
    for (size_t index = 0; index < entries.size(); ++index) {
        if (&*std::ranges::find(entries, entries[index].model, &Entry::model) == &entries[index])
            firsts.push_back(index);
    }
    return firsts;
}

}  // namespace

MapsTab::MapsTab(Lineup& lineup)
    : lineup_(lineup), selection_(makeLine({}, "muted")), area_(new QScrollArea) {
    baseButton_ = makeMenuButton(
        {},
        [this](QMenu* menu) {
            for (const size_t index : filesOf(lineup_)) {
                addChoice(menu, lineup_.label(index), index == lineup_.indexOf(base_).value_or(0),
                          [this, entry = lineup_.entries()[index]] {
                              base_ = entry;
                              rebuild();
                          });
            }
        },
        "menu");
    QHBoxLayout* head = makeRow();
    head->addWidget(selection_, 1);
    head->addWidget(baseButton_);
    QVBoxLayout* column = makeColumn(this, 0, 6);
    column->addLayout(head);
    column->addWidget(area_, 1);
    connect(&lineup, &Lineup::variantsChanged, this, &MapsTab::rebuild);
}

void MapsTab::showEvent(QShowEvent*) {
    if (stale_) rebuild();
}

void MapsTab::rebuild() {
    maps_.clear();
    QHBoxLayout* row = fillSideBySide(area_);
    if (!lineup_.indexOf(base_)) base_ = {};
    stale_ = !isVisible() || lineup_.size() == 0;
    if (stale_) return;
    const size_t base = lineup_.indexOf(base_).value_or(0);
    baseButton_->setText(tr("Mark differences from %1").arg(plainCaption(lineup_.label(base))));
    selection_->setText(tr("Select a tensor to see its type in each variant."));
    for (const size_t index : filesOf(lineup_)) row->addWidget(makeCard(index, base), 1);
    for (PrecisionMap* map : maps_) {
        for (PrecisionMap* other : maps_)
            connect(map->verticalScrollBar(), &QScrollBar::actionTriggered, other, [map, other] {
                other->verticalScrollBar()->setValue(map->verticalScrollBar()->sliderPosition());
            });
    }
}

QWidget* MapsTab::makeCard(size_t index, size_t base) {
    const ModelPtr& model = lineup_.entries()[index].model;
    const std::vector<gguf::Tensor>& tensors = model->file->tensors();
    Colouring colouring(*model, analysis::ModelStatistics(tensors.size()), ColourBy::Type, nullptr);
    // Here the dot means a difference, so it cannot tell types of the same bits apart too.
    const auto withoutTypeMark = [](Fill& fill) {
        if (fill.mark == Mark::Dot) fill.mark = Mark::None;
    };
    for (Legend::Entry& entry : colouring.colours) withoutTypeMark(entry.fill);
    int different = 0;
    for (size_t tensor = 0; tensor < tensors.size(); ++tensor) {
        withoutTypeMark(colouring.fills[tensor]);
        if (!differs(tensors[tensor], *lineup_.entries()[base].model->file)) continue;
        colouring.fills[tensor].mark = Mark::Dot;
        ++different;
    }
    if (different > 0) colouring.colours.push_back({tr("Differs"), {{}, Mark::Dot}});

    auto* map = maps_.emplace_back(new PrecisionMap);
    map->setAccessibleName(tr("Precision map of %1").arg(lineup_.label(index)));
    map->setModel(model);
    map->setFills(colouring.fills);
    map->setDescriber([this, model](const std::vector<int>& under) {
        return under.size() == 1 ? typesOf(model->file->tensors()[under[0]].name, u"\n"_qs) : QString();
    });
    connect(map, &TensorView::selected, this,
            [this, model](int tensor) { select(model->file->tensors()[tensor].name); });
    auto* legend = new Legend(tr("Types of %1").arg(lineup_.label(index)));
    legend->setEntries(colouring.colours);

    QLabel* count = makeLabel(
        index == base ? QString()
                      : tr("%1 of %2 differ").arg(numberText(different), numberText(std::ssize(tensors))),
        "muted");
    auto* card = new QFrame;
    setRole(card, "card");
    card->setMinimumWidth(narrowestCard);
    card->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
    QVBoxLayout* column = makeColumn(card, gap, 6);
    column->addWidget(new CardHeading(swatchIcon(lineup_.colourOf(index)), lineup_.label(index), count));
    column->addWidget(map, 1);
    column->addWidget(legend);
    return card;
}

void MapsTab::select(const std::string& name) {
    selection_->setText(typesOf(name, u" · "_qs));
    const std::vector<size_t> files = filesOf(lineup_);
    for (size_t card = 0; card < maps_.size(); ++card)
        selectByName(*maps_[card], *lineup_.entries()[files[card]].model, name);
}

QString MapsTab::typesOf(const std::string& name, const QString& separator) const {
    QStringList facts{shortened(fromUtf8(name), 100)};
    for (const size_t index : filesOf(lineup_)) {
        const gguf::Tensor* tensor = lineup_.entries()[index].model->file->find(name);
        facts << (tensor ? tr("%1 in %2").arg(fromUtf8(tensor->typeName), lineup_.label(index))
                         : tr("not in %1").arg(lineup_.label(index)));
    }
    return facts.join(separator);
}

}  // namespace qs::ui

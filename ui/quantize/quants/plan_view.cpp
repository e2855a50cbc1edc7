#include "quantize/quants/plan_view.h"

#include "common/notice.h"
#include "common/share_bar.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "explore/map/colouring.h"
#include "explore/map/descriptions.h"
#include "quantize/parts.h"
#include "quantize/quants/override_bar.h"
#include "quantize/quants/paint_map.h"
#include "quantize/quants/recipe_table.h"
#include "quantize/quants/workbench.h"

namespace qs::ui {
namespace {

/// Only its shares by type are filled in.
gguf::Summary summaryOf(const std::vector<quantize::PlannedTensor>& tensors) {
    std::map<quant::Type, gguf::TypeShare> shares;
    gguf::Summary summary;
    for (const quantize::PlannedTensor& tensor : tensors) {
        const quant::TypeInfo& type = quant::info(tensor.type);
        gguf::TypeShare& share =
            shares.try_emplace(tensor.type, gguf::TypeShare{{std::string(type.name)}, type.bitsPerWeight()})
                .first->second;
        ++share.tensors;
        share.weights += tensor.weights();
        share.bytes += tensor.bytes();
        summary.tensorBytes += tensor.bytes();
    }
    for (const auto& [type, share] : shares) summary.byType.push_back(share);
    std::ranges::sort(summary.byType, std::greater(), &gguf::TypeShare::bytes);
    return summary;
}

}  // namespace

PlanView::PlanView(Jobs& jobs, Workbench& bench)
    : bench_(bench),
      title_(makeLabel({}, "heading")),
      size_(makeLabel({}, "heading")),
      about_(makeLine({}, "muted")),
      facts_(makeLine({}, "caption")),
      map_(new PaintMap),
      bar_(new ShareBar),
      legend_(new Legend(tr("Types of the output"))),
      notices_(makeParagraph({}, "warning")),
      problem_(new Notice(u"planProblem"_qs, Notice::Dismissal::Never)),
      overrides_(new OverrideBar(jobs, bench, *map_)) {
    title_->setObjectName(u"planName"_qs);
    size_->setObjectName(u"planSize"_qs);
    bar_->setAccessibleName(tr("Bar of the output's bytes"));
    map_->setDescriber([this](const std::vector<int>& tensors) { return describe(tensors); });

    QHBoxLayout* top = makeRow(nullptr, 0, 10);
    top->addWidget(title_);
    top->addWidget(about_, 1);
    top->addWidget(size_);
    auto* content = new QWidget;
    QVBoxLayout* column = makeColumn(content, 0, 6);
    column->addLayout(top);
    for (QWidget* part :
         std::initializer_list<QWidget*>{facts_, problem_, map_, bar_, legend_, notices_, overrides_})
        column->addWidget(part, part == map_ ? 1 : 0);
    body_ = new NoteOr(content);
    makeColumn(this)->addWidget(body_);
    addActions(overrides_->actions());

    connect(&bench, &Workbench::previewsChanged, this, &PlanView::refresh);
    connect(&bench, &Workbench::budgetsChanged, this, &PlanView::showFigures);
    // Painting shows at once, ahead of the previews.
    connect(&bench, &Workbench::orderChanged, this, [this] {
        if (const Preview* preview = bench_.selected()) showMap(*preview);
    });
}

bool PlanView::isPlanning() const {
    return overrides_->isMatching();
}

bool PlanView::awaitsFit() const {
    return bench_.order().goal != Order::Goal::Recipes && bench_.selected()->kind == Preview::Kind::Source;
}

void PlanView::refresh() {
    const Preview* preview = bench_.selected();
    const QString& problem = bench_.previews().problem;
    body_->setNote(preview ? QString() : problem.isEmpty() ? tr("Working out the plans…") : problem);
    if (!preview) return map_->setModel(nullptr);
    showFigures();
    showMap(*preview);
    showProblem(*preview);
    const QStringList notices = preview->notices + bench_.order().source->notes;
    notices_->setText(shortened(notices.join(u'\n'), 800));
    notices_->setVisible(!notices.isEmpty());
    const bool paintable = preview->kind != Preview::Kind::Source;
    map_->setPaintable(paintable);
    overrides_->setPaintable(paintable);
}

void PlanView::showFigures() {
    const Preview* preview = bench_.selected();
    if (!preview) return;
    if (awaitsFit()) {
        const uint64_t bytes = bench_.previews().fitBytes;
        title_->setText(tr("Fit"));
        about_->setText(tr("Its types are chosen once the model is measured."));
        size_->setText(bytes > 0 ? tr("Up to %1").arg(bytesText(bytes)) : QString());
        return facts_->clear();
    }
    title_->setText(preview->name);
    about_->setText(RecipeTable::character(*preview));
    size_->setText(bytesText(preview->bytes));
    size_->setToolTip(plainToolTip(tr("%1 bytes").arg(numberText(static_cast<qint64>(preview->bytes)))));
    QStringList facts{tr("%1 bits/weight").arg(decimalText(preview->bitsPerWeight, 2))};
    if (preview->divergence) {
        facts << tr("expected KL divergence %1").arg(valueText(*preview->divergence, 2));
    } else if (preview->kind != Preview::Kind::Source) {
        const auto whole = static_cast<double>(bench_.previews().outputs.front().bytes);
        facts << tr("%1 % of the source").arg(qRound(100 * static_cast<double>(preview->bytes) / whole));
    }
    if (const runtime::Budget* budget = bench_.budgetOf(*preview)) facts << fromUtf8(budget->verdict);
    facts_->setText(joinFacts(facts));
}

void PlanView::showMap(const Preview& preview) {
    const ModelPtr& model = bench_.order().source->model;
    if (!map_->shows(model)) map_->setModel(model);
    std::vector<quantize::PlannedTensor> tensors = preview.plan.tensors;
    bar_->setVisible(!awaitsFit());
    if (awaitsFit()) {
        map_->setFills(std::vector<Fill>(tensors.size(), {{}, Mark::Hollow}));
        return legend_->setEntries({{tr("Not chosen yet"), {{}, Mark::Hollow}}});
    }
    const Overrides overrides =
        preview.kind == Preview::Kind::Source ? Overrides() : bench_.order().overrides;
    for (const auto& [index, type] : overrides) {
        if (tensors[index].quantizable()) tensors[index].setType(type);
    }

    const gguf::Summary summary = summaryOf(tensors);
    std::vector<Fill> shades = typeFills(summary);
    std::map<std::string_view, Fill> byName;
    std::vector<ShareBar::Share> shares;
    std::vector<Legend::Entry> entries;
    for (size_t index = 0; index < shades.size(); ++index) {
        // Here the dot means an override, so it cannot tell types of the same bits apart too.
        if (shades[index].mark == Mark::Dot) shades[index].mark = Mark::Ring;
        const gguf::TypeShare& share = summary.byType[index];
        byName[share.name] = shades[index];
        shares.push_back(
            {share.bytes, shades[index].colour, Descriptions::ofShare(share, summary.tensorBytes)});
        entries.push_back({fromUtf8(share.name), shades[index]});
    }
    std::vector<Fill> fills;
    fills.reserve(tensors.size());
    for (const quantize::PlannedTensor& tensor : tensors)
        fills.push_back(byName[quant::info(tensor.type).name]);
    for (const auto& [index, type] : overrides) fills[index].mark = Mark::Dot;
    if (!overrides.empty()) entries.push_back({tr("Overridden"), {{}, Mark::Dot}});
    map_->setFills(std::move(fills));
    bar_->setShares(std::move(shares));
    legend_->setEntries(std::move(entries));
}

void PlanView::showProblem(const Preview& preview) {
    const QString& problem = preview.problem.isEmpty() ? bench_.previews().problem : preview.problem;
    if (problem.isEmpty()) return problem_->hide();
    problem_->say(problem);
    if (preview.problem.isEmpty() || bench_.order().matrix) return;
    problem_->offer(tr("Calibrate one"), [this](const QString&) { bench_.calibrateOn(bench_.order().text); });
}

QString PlanView::describe(const std::vector<int>& tensors) const {
    const Preview* preview = bench_.selected();
    if (!preview || awaitsFit()) return {};
    if (tensors.size() > 1) {
        std::vector<quantize::PlannedTensor> some;
        some.reserve(tensors.size());
        for (const int index : tensors) some.push_back(preview->plan.tensors[index]);
        QStringList counts;
        for (const gguf::TypeShare& share : summaryOf(some).byType)
            counts << u"%1 × %2"_qs.arg(QString::number(share.tensors), fromUtf8(share.name));
        return joinFacts(counts);
    }
    const quantize::PlannedTensor& tensor = preview->plan.tensors[tensors.front()];
    QStringList lines{shortened(fromUtf8(tensor.name), 200),
                      joinFacts({typeText(tensor.type), shapeText(tensor.shape), bytesText(tensor.bytes())})};
    if (preview->kind != Preview::Kind::Source)
        lines << tr("%1 in the source · %2")
                     .arg(typeText(tensor.sourceType), fromUtf8(quantize::reasonName(tensor.reason)));
    return lines.join(u'\n');
}

}  // namespace qs::ui

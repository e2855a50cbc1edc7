#include "quantize/quants/quants_tool.h"

#include <QMenu>

#include "common/segments.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "quantize/parts.h"
#include "quantize/quants/fit_form.h"
#include "quantize/quants/plan_view.h"
#include "quantize/quants/quant_task.h"
#include "quantize/quants/recipe_table.h"
#include "quantize/quants/workbench.h"

namespace qs::ui {

QuantsTool::QuantsTool(Services& services)
    : bench_(new Workbench(services, this)),
      plan_(new PlanView(services.jobs, *bench_)),
      importance_(makeMenuButton({}, [this](QMenu* menu) { fillImportanceMenu(menu); })),
      aboutImportance_(makeParagraph({}, "caption")) {
    auto* side = new QWidget;
    side->setFixedWidth(fontMetrics().height() * formWidth);
    QVBoxLayout* cards = makeColumn(side);
    addImportance(addCard(cards));
    addOutputs(addCard(cards, 1));
    QHBoxLayout* row = makeRow(this);
    row->addWidget(side);
    addCard(row, 1)->addWidget(plan_);
    addActions(plan_->actions());

    connect(bench_, &Workbench::orderChanged, this, &QuantsTool::refresh);
    connect(bench_, &Workbench::orderChanged, this, &Tool::changed);
    connect(bench_, &Workbench::failed, this, &Tool::failed);
}

void QuantsTool::addImportance(QVBoxLayout* card) {
    QWidget* line = addField(
        card, tr("Importance"),
        tr("An importance matrix (imatrix) records which weights matter most on real text, so that they "
           "are rounded more carefully. It costs no size."),
        importance_);
    setRole(line->findChild<QLabel*>(), "heading");
    card->setSpacing(4);
    card->addWidget(aboutImportance_);
}

void QuantsTool::addOutputs(QVBoxLayout* card) {
    auto* goal = new Segments(tr("What to make"), {tr("Recipes"), tr("Fit a size"), tr("Fit my GPU")});
    goal->setToolTip(
        plainToolTip(tr("A recipe is a well-known mix of types. A fit measures this model, and "
                        "chooses each tensor's type so as to lose the least.")));
    context_ = makeMenuButton(
        {},
        [this](QMenu* menu) {
            addContextChoices(menu, bench_->order().source->model->summary.context,
                              bench_->order().context.length, [this](int length) {
                                  bench_->change([length](Order& order) { order.context.length = length; });
                              });
        },
        "menu");
    context_->setAccessibleName(tr("Context length"));
    context_->setToolTip(
        plainToolTip(tr("The context is how many tokens a chat can hold. A longer one takes more memory "
                        "beside the weights.")));
    auto* forms = new QStackedWidget;
    forms->addWidget(new RecipeTable(*bench_));
    forms->addWidget(new FitForm(*bench_));
    connect(goal, &Segments::chosenChanged, this, [this, forms](int index) {
        forms->setCurrentIndex(index == 0 ? 0 : 1);
        bench_->change([index](Order& order) { order.goal = static_cast<Order::Goal>(index); });
    });

    QHBoxLayout* top = makeRow(nullptr, 0, 0);
    top->addWidget(goal);
    top->addStretch();
    top->addWidget(context_);
    card->addLayout(top);
    card->addWidget(forms, 1);
}

void QuantsTool::fillImportanceMenu(QMenu* menu) {
    const Order& order = bench_->order();
    addChoice(menu, tr("None"), !order.matrix && !order.calibrates,
              [this] { bench_->useMatrix(nullptr, {}); });
    if (order.matrix) addChoice(menu, fromPath(order.matrixPath.filename()), true, [] {});
    menu->addAction(tr("An existing &matrix…"), this, [this] {
        askForFiles(this, tr("Choose an importance matrix"), fromPath(bench_->order().source->outputFolder),
                    false, [this](const QStringList& paths) { useMatrix(toPath(paths.value(0))); });
    });
    menu->addSeparator();
    menu->addAction(tr("Calibrate a new one on"))->setEnabled(false);
    addTextChoices(menu, this, order.calibrates ? order.text.name : QString(),
                   [this](const TextSource& text) { bench_->calibrateOn(text); });
}

QString QuantsTool::refusal(const Source& source) const {
    if (!source.model)
        return tr(
            "This folder has no config.json, so it is no Hugging Face model. Choose one of its files to "
            "quantize, or pack them all.");
    if (source.model->file->kind() == gguf::Kind::Model) return {};
    return tr("Only a model can be quantized, and this is a projector, an adapter or an importance matrix.");
}

void QuantsTool::setSource(const SourcePtr& source) {
    bench_->setSource(source);
}

QString QuantsTool::suggestedName() const {
    return bench_->order().source->baseName;
}

TaskMaker QuantsTool::taskMaker() {
    return [this, order = bench_->order()](const Destination& destination) {
        return quantTask(order, destination,
                         [this](const Order& before, const Order& after) { advance(before, after); });
    };
}

/// What a step has made is used from then on, unless the user has chosen something else meanwhile.
void QuantsTool::advance(const Order& before, const Order& after) {
    const Order& now = bench_->order();
    if (now.source != before.source) return;
    if (after.source != before.source) {
        bench_->setSource(after.source);
        return emit converted(after.source);
    }
    if (now.matrix != before.matrix || now.calibrates != before.calibrates ||
        now.text.name != before.text.name)
        return;
    if (after.matrix != before.matrix) bench_->useMatrix(after.matrix, after.matrixPath);
    if (after.measurement != before.measurement)
        bench_->change([&](Order& order) { order.measurement = after.measurement; });
}

void QuantsTool::useMatrix(const std::filesystem::path& path) {
    bench_->readMatrix(path);
}

void QuantsTool::usePreTokenizer(const std::string& name) {
    bench_->change([&](Order& order) { order.preTokenizer = name; });
}

bool QuantsTool::isPlanning() const {
    return bench_->isPlanning() || plan_->isPlanning();
}

bool QuantsTool::holdsWork() const {
    return bench_->order().measurement || !bench_->order().overrides.empty();
}

/// What is free changes as Chat loads and unloads.
void QuantsTool::showEvent(QShowEvent*) {
    bench_->surveyMachine();
}

void QuantsTool::refresh() {
    const Order& order = bench_->order();
    context_->setText(contextText(order.context.length));
    const QString choice = order.matrix       ? fromPath(order.matrixPath.filename())
                           : order.calibrates ? tr("Calibrate: %1").arg(order.text.name)
                                              : tr("None");
    importance_->setText(
        plainCaption(fontMetrics().elidedText(choice, Qt::ElideMiddle, fontMetrics().height() * 11)));
    if (order.matrix) {
        const auto tokens = qint64{order.matrix->chunks} * order.matrix->chunkTokens;
        const QString tensors = numberText(std::ssize(order.matrix->tensors));
        return aboutImportance_->setText(
            tokens > 0 ? tr("It covers %1 tensors, from %2 tokens.").arg(tensors, numberText(tokens))
                       : tr("It covers %1 tensors.").arg(tensors));
    }
    aboutImportance_->setText(order.calibrates ? tr("The matrix is made from the text, and saved.")
                              : order.goal == Order::Goal::Recipes
                                  ? tr("A matrix improves quants, most of all small ones.")
                                  : tr("A fit calibrates its own, which is not saved."));
}

}  // namespace qs::ui

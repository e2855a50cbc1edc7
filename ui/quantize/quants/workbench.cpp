#include "quantize/quants/workbench.h"

#include "common/services.h"
#include "common/texts.h"

namespace qs::ui {

Workbench::Workbench(Services& services, QObject* parent)
    : QObject(parent),
      services_(services),
      planning_(services.jobs),
      budgeting_(services.jobs),
      surveying_(services.jobs),
      reading_(services.jobs) {}

void Workbench::setSource(const SourcePtr& source) {
    const SourcePtr old = std::exchange(order_.source, source);
    if (old == source) return;
    const bool isSameModel = old && (old->path == source->path || old->path == source->convertedFrom) &&
                             old->model->file->tensors().size() == source->model->file->tensors().size();
    order_.measurement = nullptr;
    if (!isSameModel) {
        reading_.abandon();
        order_.matrix = nullptr;
        order_.matrixPath.clear();
        order_.overrides.clear();
        order_.preTokenizer.clear();
        order_.size.reset();
        order_.context.length = usualContext(source->model->summary.context);
        history_.assign(1, {});
        position_ = 0;
        previews_ = std::make_shared<Previews>();
        budgets_.clear();
        emit previewsChanged();
    }
    plan();
}

void Workbench::change(const std::function<void(Order&)>& edit) {
    edit(order_);
    plan();
}

void Workbench::tick(const QString& recipe, bool ticked) {
    if (ticked) {
        order_.recipes.insert(recipe);
    } else {
        order_.recipes.erase(recipe);
    }
    emit orderChanged();
}

void Workbench::useMatrix(std::shared_ptr<const quantize::Importance> matrix,
                          const std::filesystem::path& path) {
    reading_.abandon();
    order_.matrix = std::move(matrix);
    order_.matrixPath = path;
    order_.calibrates = false;
    order_.measurement = nullptr;
    plan();
}

void Workbench::readMatrix(const std::filesystem::path& path) {
    reading_.start(
        tr("Reading the importance matrix…"),
        [path, order = order_](const Progress&) {
            Order trial = order;
            trial.matrix = freedInBackground(quantize::readImportance(path));
            trial.matrixPath = path;
            // Planning is what finds a matrix of another model.
            recipePlan(trial, *quantize::findRecipe("Q8_0"));
            return trial.matrix;
        },
        [this, path](const auto& matrix) { useMatrix(matrix, path); },
        [this](const Failure& failure) {
            if (failure.kind != Failure::Kind::Cancelled) emit failed(failure.text);
        });
}

void Workbench::calibrateOn(const TextSource& text) {
    useMatrix(nullptr, {});
    change([&](Order& order) {
        order.calibrates = true;
        order.text = text;
    });
}

void Workbench::surveyMachine() {
    surveying_.start(
        {},
        [survey = services_.hardware.survey](const Progress&) {
            return std::make_shared<runtime::Machine>(survey());
        },
        [this](const auto& machine) {
            order_.machine = machine;
            order_.goal == Order::Goal::Gpu ? plan() : budget();
        });
}

void Workbench::setTypes(const std::vector<int>& tensors, std::optional<quant::Type> type, Stroke stroke) {
    Overrides overrides = order_.overrides;
    for (const int tensor : tensors) {
        overrides.erase(tensor);
        if (type) overrides.emplace(tensor, *type);
    }
    setOverrides(overrides, stroke);
}

void Workbench::setOverrides(const Overrides& overrides, Stroke stroke) {
    if (overrides == order_.overrides) return;
    history_.resize(stroke == Stroke::Same && position_ > 0 ? position_ : position_ + 1);
    history_.push_back(overrides);
    goTo(history_.size() - 1);
}

void Workbench::undo() {
    if (canUndo()) goTo(position_ - 1);
}

void Workbench::redo() {
    if (canRedo()) goTo(position_ + 1);
}

void Workbench::goTo(size_t position) {
    position_ = position;
    order_.overrides = history_[position];
    plan();
}

const Preview* Workbench::selected() const {
    const std::vector<Preview>& outputs = previews_->outputs;
    const auto found = std::ranges::find_if(outputs, [&](const Preview& preview) {
        return preview.kind == Preview::Kind::Fit ||
               (preview.kind == Preview::Kind::Recipe && preview.name == selected_);
    });
    return found != outputs.end() ? &*found : outputs.empty() ? nullptr : outputs.data();
}

void Workbench::select(const Preview& preview) {
    selected_ = preview.kind == Preview::Kind::Recipe ? preview.name : QString();
    emit previewsChanged();
}

const runtime::Budget* Workbench::budgetOf(const Preview& preview) const {
    const size_t index = &preview - previews_->outputs.data();
    return index < budgets_.size() ? &budgets_[index] : nullptr;
}

void Workbench::plan() {
    budgeting_.abandon();
    planning_.start(
        {},
        [order = order_](const Progress& progress) { return freedInBackground(previewsOf(order, progress)); },
        [this](const std::shared_ptr<const Previews>& previews) {
            // For the same outputs the old budgets stay until the new ones come, or they would flicker.
            if (previews->outputs.size() != previews_->outputs.size()) budgets_.clear();
            previews_ = previews;
            budget();
            emit previewsChanged();
        });
    emit orderChanged();
}

void Workbench::budget() {
    if (!order_.machine || !order_.source || planning_.busy()) return;
    budgeting_.start(
        {},
        [order = order_, previews = previews_](const Progress& progress) {
            return budgetsOf(order, *previews, progress);
        },
        [this](const std::vector<runtime::Budget>& budgets) {
            budgets_ = budgets;
            emit budgetsChanged();
        });
}

}  // namespace qs::ui

#include "explore/importance/importance_overlay.h"

#include "common/texts.h"
#include "explore/exploration.h"
#include "explore/importance/shown_importance.h"

namespace qs::ui {

ImportanceOverlay::ImportanceOverlay(Exploration& exploration, QObject* parent)
    : QObject(parent), exploration_(exploration), lane_(exploration.jobs()) {
    connect(&exploration, &Exploration::modelChanged, this, &ImportanceOverlay::follow);
}

void ImportanceOverlay::load(const QString& path) {
    const ModelPtr model = exploration_.model();
    if (!model) return;
    const auto read = [model, path] {
        const auto matrix = freedInBackground(LoadedMatrix{quantize::readImportance(toPath(path)), path});
        if (const std::string why = quantize::whyForeign(matrix->importance, *model->file); !why.empty()) {
            throw Error("{} is the importance matrix of another model. {} Choose one that was made for {}.",
                        toPath(path).filename().string(), why, model->summary.name);
        }
        return std::make_shared<const ShownImportance>(matrix, *model->file);
    };
    start(read, [this, model] {
        chosen_ = shown_->matrix();
        emit loaded();
        const std::string& measuredOn = chosen_->importance.model;
        if (measuredOn.empty() || measuredOn == model->summary.name) return;
        emit warned(tr("This matrix was made for another model, %1. It is shown because its shapes fit %2.")
                        .arg(fromUtf8(measuredOn), fromUtf8(model->summary.name)));
    });
}

void ImportanceOverlay::unload() {
    chosen_.reset();
    lane_.abandon();
    settle(nullptr);
}

void ImportanceOverlay::follow() {
    lane_.abandon();
    shown_.reset();
    loading_ = false;
    const ModelPtr model = exploration_.model();
    if (model && model->file->kind() == gguf::Kind::Imatrix) {
        const auto read = [model] {
            const auto matrix =
                freedInBackground(LoadedMatrix{quantize::readImportance(*model->file), model->path});
            return std::make_shared<const ShownImportance>(matrix, *model->file);
        };
        start(read, [this] { emit loaded(); });
    } else if (model && chosen_) {
        const auto lay = [model, matrix = chosen_] {
            const bool fits = quantize::whyForeign(matrix->importance, *model->file).empty();
            return fits ? std::make_shared<const ShownImportance>(matrix, *model->file) : nullptr;
        };
        start(lay, [] {});
    }
}

void ImportanceOverlay::start(const std::function<Shown()>& work, const std::function<void()>& then) {
    loading_ = true;
    lane_.start(
        tr("Reading the importance matrix…"), [work](const Progress&) { return work(); },
        [this, then](const Shown& shown) {
            settle(shown);
            then();
        },
        [this](const Failure& failure) {
            settle(shown_);
            if (failure.kind != Failure::Kind::Cancelled) emit warned(failure.text);
        });
}

void ImportanceOverlay::settle(Shown shown) {
    shown_ = std::move(shown);
    loading_ = false;
    emit changed();
}

}  // namespace qs::ui

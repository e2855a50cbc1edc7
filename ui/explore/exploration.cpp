#include "explore/exploration.h"

#include <mutex>

#include "analysis/model_statistics.h"

namespace qs::ui {
namespace {

/// A layer's matrix shows more than a norm, and is far quicker to read than the embedding.
int firstOfInterest(const Model& model) {
    const std::vector<gguf::Tensor>& tensors = model.file->tensors();
    for (int index = 0; index < std::ssize(tensors); ++index) {
        if (model.structure.places[index].stack >= 0 && tensors[index].shape.size() > 1) return index;
    }
    return 0;
}

}  // namespace

/// What the measuring thread has found and the UI thread has not yet taken.
struct Exploration::Arrivals {
    using Batch = std::vector<std::pair<size_t, analysis::Statistics>>;

    void add(size_t tensor, const analysis::Statistics& statistics) {
        const std::lock_guard lock(mutex);
        batch.emplace_back(tensor, statistics);
    }
    Batch take() {
        const std::lock_guard lock(mutex);
        return std::exchange(batch, {});
    }

    std::mutex mutex;
    Batch batch;
};

Exploration::Exploration(Jobs& jobs, QObject* parent) : QObject(parent), jobs_(jobs), lane_(jobs) {
    collectTimer_.setInterval(200);
    connect(&collectTimer_, &QTimer::timeout, this, &Exploration::collect);
}

void Exploration::setModel(ModelPtr model) {
    model_ = std::move(model);
    const size_t tensors = model_ ? model_->file->tensors().size() : 0;
    statistics_.assign(tensors, {});
    arrivals_ = std::make_shared<Arrivals>();
    current_ = -1;
    selection_.clear();
    pass_ = tensors > 0 ? Pass::Measuring : Pass::Finished;
    emit modelChanged();
    if (tensors > 0) select(firstOfInterest(*model_));
    measure();
}

void Exploration::select(int current, std::vector<int> selection) {
    std::sort(selection.begin(), selection.end());
    if (current == current_ && selection == selection_) return;
    current_ = current;
    selection_ = std::move(selection);
    emit selectionChanged();
}

void Exploration::resume() {
    if (pass_ != Pass::Stopped) return;
    setPass(Pass::Measuring);
    measure();
}

void Exploration::setWatched(bool watched) {
    if (std::exchange(watched_, watched) != watched) measure();
}

void Exploration::learn(int tensor, const analysis::Statistics& statistics) {
    if (statistics_[tensor]) return;
    statistics_[tensor] = statistics;
    emit statisticsChanged();
}

void Exploration::measure() {
    lane_.abandon();
    collectTimer_.stop();
    if (!watched_ || pass_ != Pass::Measuring) return;
    collectTimer_.start();
    lane_.start(
        tr("Statistics…"),
        [model = model_, arrivals = arrivals_](const Progress& progress) {
            analysis::ModelStatistics known = analysis::cachedStatistics(*model->file);
            for (size_t tensor = 0; tensor < known.size(); ++tensor) {
                if (known[tensor]) arrivals->add(tensor, *known[tensor]);
            }
            analysis::measureModel(*model->file, std::move(known), progress,
                                   std::bind_front(&Arrivals::add, arrivals));
            return true;
        },
        [this](bool) { setPass(Pass::Finished); },
        [this](const Failure& failure) {
            setPass(Pass::Stopped);
            if (failure.kind != Failure::Kind::Cancelled) emit failed(failure.text);
        });
}

void Exploration::collect() {
    Arrivals::Batch batch = arrivals_->take();
    for (auto& [tensor, statistics] : batch) statistics_[tensor] = std::move(statistics);
    if (!batch.empty()) emit statisticsChanged();
}

void Exploration::setPass(Pass pass) {
    collectTimer_.stop();
    collect();
    pass_ = pass;
    emit statisticsChanged();
}

}  // namespace qs::ui

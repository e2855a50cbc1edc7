#include "common/workspace.h"

#include "common/texts.h"
#include "library/starter.h"

namespace qs::ui {
namespace {

constexpr qsizetype starterShown = 1;  // Q8_0: as good as F16 to chat with, at half the size.

QStringList fromPaths(const std::vector<std::filesystem::path>& paths) {
    QStringList result;
    for (const auto& path : paths) result << fromPath(path);
    return result;
}

auto findByPath(std::vector<ModelPtr>& models, const QString& path) {
    return std::find_if(models.begin(), models.end(),
                        [&](const ModelPtr& model) { return model->path == path; });
}

}  // namespace

struct Workspace::Opened {
    std::vector<ModelPtr> models;
    ModelPtr shown;
    QStringList failures;
};

Workspace::Workspace(Jobs& jobs) : openLane_(jobs), starterLane_(jobs), searchLane_(jobs), checkLane_(jobs) {
    checkTimer_.setInterval(1000);
    connect(&checkTimer_, &QTimer::timeout, this, &Workspace::checkCurrent);
    findStarter();
}

void Workspace::open(const QStringList& paths, qsizetype shown) {
    if (paths.isEmpty()) return;
    emit attemptStarted();
    // This job replaces any that is still opening files, so it takes those on as well.
    opening_ += paths;
    openLane_.start(
        tr("Opening…"),
        [all = opening_, wanted = paths.value(shown)](const Progress& progress) {
            return openAll(all, wanted, progress);
        },
        [this](const Opened& opened) {
            opening_.clear();
            adopt(opened);
        },
        [this](const Failure&) { opening_.clear(); });
}

Workspace::Opened Workspace::openAll(const QStringList& paths, const QString& shown,
                                     const Progress& progress) {
    Opened opened;
    for (const QString& path : paths) {
        try {
            const ModelPtr model = modelOf(gguf::File::open(toPath(path)));
            const auto twin = findByPath(opened.models, model->path);
            const ModelPtr kept = twin == opened.models.end() ? opened.models.emplace_back(model) : *twin;
            if (!opened.shown || path == shown) opened.shown = kept;
        } catch (const std::exception&) {
            opened.failures << currentFailure().text;
        }
        progress.throwIfCancelled();
    }
    return opened;
}

void Workspace::adopt(const Opened& opened) {
    for (const ModelPtr& model : opened.models) {
        const auto earlier = findByPath(models_, model->path);
        if (earlier == models_.end()) {
            models_.push_back(model);
        } else {
            *earlier = model;
        }
    }
    if (opened.shown) setCurrent(opened.shown);
    if (opened.failures.isEmpty()) return;
    emit failed(opened.failures.join(u'\n'));
    findStarter();  // It may be the starter that has gone.
}

void Workspace::add(const ModelPtr& model) {
    adopt({{model}, model, {}});
}

void Workspace::show(const QString& path) {
    if (const auto model = findByPath(models_, path); model != models_.end()) setCurrent(*model);
}

void Workspace::setCurrent(const ModelPtr& model) {
    if (model == current_) return;
    current_ = model;
    checkLane_.abandon();
    if (current_) {
        checkTimer_.start();
    } else {
        checkTimer_.stop();
    }
    emit currentChanged();
}

void Workspace::closeCurrent() {
    std::erase(models_, current_);
    setCurrent(models_.empty() ? nullptr : models_.back());
}

void Workspace::openStarter() {
    if (starterPaths_.size() == library::starterFiles) return open(starterPaths_, starterShown);
    if (starterLane_.busy()) return;
    emit attemptStarted();
    starterLane_.start(
        tr("Getting the starter model…"),
        [](const Progress& progress) { return fromPaths(library::makeStarter(progress)); },
        [this](const QStringList& paths) {
            starterPaths_ = paths;
            emit starterChanged();
            open(paths, starterShown);
        },
        [this](const Failure& failure) {
            emit starterChanged();
            if (failure.kind != Failure::Kind::Cancelled) emit failed(failure.text);
        });
    emit starterChanged();
}

void Workspace::findStarter() {
    searchLane_.start(
        {}, [](const Progress&) { return fromPaths(library::existingStarter()); },
        [this](const QStringList& paths) {
            starterPaths_ = paths;
            emit starterChanged();
        });
}

void Workspace::checkCurrent() {
    if (checkLane_.busy()) return;
    checkLane_.start(
        {},
        [model = current_](const Progress&) {
            model->file->throwIfChanged();
            return true;
        },
        [](bool) {},
        [this](const Failure& failure) {
            checkTimer_.stop();
            emit currentDamaged(failure.text);
        });
}

}  // namespace qs::ui

#include "compare/lineup.h"

#include "common/services.h"
#include "common/texts.h"
#include "compare/draft.h"
#include "gguf/shard.h"

namespace qs::ui {

Lineup::Lineup(Services& services, QObject* parent)
    : QObject(parent), services_(services), lane_(services.jobs) {}

std::optional<size_t> Lineup::indexOf(const Entry& entry) const {
    const auto found = std::find(entries().begin(), entries().end(), entry);
    return found == entries().end() ? std::nullopt : std::optional<size_t>(found - entries().begin());
}

QString Lineup::label(size_t index) const {
    return shortened(fromUtf8(headers_->facts[index].label), 60).simplified();
}

void Lineup::follow(const ModelPtr& model) {
    if (std::exchange(followed_, model) == model) return;
    revise([model](LineupDraft& draft, const Progress& progress) {
        bool takesPart = false;
        for (Entry& entry : draft.entries) {
            if (!model || entry.isMix() || entry.model->path != model->path) continue;
            // It was opened again, perhaps because it had changed.
            if (gguf::stampsOf(*entry.model->file) != gguf::stampsOf(*model->file)) entry.model = model;
            takesPart = true;
            draft.selected = entry;
        }
        if (!takesPart) draft.startFrom(model, progress);
    });
}

void Lineup::startPair(const ModelPtr& reference, const ModelPtr& variant) {
    followed_ = variant;
    revise([reference, variant](LineupDraft& draft, const Progress& progress) {
        draft.startFrom(variant, progress);
        std::erase_if(draft.entries,
                      [&](const Entry& entry) { return entry.model->path == reference->path; });
        draft.add({reference});
        draft.makeReference({reference});
        draft.selected = {variant};
    });
}

void Lineup::add(const Entry& entry) {
    revise([entry](LineupDraft& draft, const Progress&) { draft.add(entry); });
}

void Lineup::addFiles(const QStringList& paths) {
    for (const QString& path : paths)
        revise([path](LineupDraft& draft, const Progress&) { draft.addFile(path); });
}

void Lineup::addMix(const std::function<compare::Variant()>& make) {
    revise([make](LineupDraft& draft, const Progress&) { draft.addMix(make()); });
}

void Lineup::remove(const Entry& entry) {
    revise([entry](LineupDraft& draft, const Progress&) {
        if (draft.entries.size() < 2) return;
        if (draft.entries.front() == entry) draft.referenceIsChosen = false;
        std::erase(draft.entries, entry);
    });
}

void Lineup::setCache(const Entry& entry, graph::CacheTypes cache) {
    revise([=](LineupDraft& draft, const Progress&) { draft.replace(entry, {entry.model, cache}); });
}

void Lineup::makeReference(const Entry& entry) {
    revise([entry](LineupDraft& draft, const Progress&) { draft.makeReference(entry); });
}

void Lineup::setContextLength(int length) {
    revise([length](LineupDraft& draft, const Progress&) { draft.contextLength = length; });
}

void Lineup::select(size_t index) {
    if (std::exchange(selected_, index) != index) emit selectionChanged();
}

void Lineup::setEndpoints(std::vector<ask::Endpoint> endpoints) {
    endpoints_ = std::move(endpoints);
    emit endpointsChanged();
}

void Lineup::setSettings(ask::Settings settings) {
    settings_ = std::move(settings);
    emit settingsChanged();
}

void Lineup::revise(Edit edit) {
    // This job replaces any that is still reading, so it makes those changes as well.
    edits_.push_back(std::move(edit));
    const LineupDraft start{entries(),          headers_->siblings,
                            referenceIsChosen_, entries().empty() ? Entry() : entries()[selected_],
                            contextLength_,     refusal_};
    lane_.start(
        tr("Reading the variants…"),
        [start, edits = edits_, survey = services_.hardware.survey](const Progress& progress) {
            LineupDraft draft = start;
            for (const Edit& each : edits) {
                try {
                    each(draft, progress);
                } catch (const std::exception&) {
                    draft.failures << currentFailure().text;
                }
                progress.throwIfCancelled();
            }
            auto headers = freedInBackground(draft.read(survey()));
            return std::pair(std::move(draft), std::move(headers));
        },
        [this](const auto& result) { adopt(result.first, result.second); },
        [this](const Failure& failure) {
            edits_.clear();
            followed_ = nullptr;
            if (failure.kind != Failure::Kind::Cancelled) emit failed(failure.text);
        });
}

std::vector<QColor> Lineup::coloursFor(const Entries& others) const {
    std::vector<QColor> colours;
    for (const Entry& entry : others) {
        const std::optional<size_t> known = indexOf(entry);
        colours.push_back(known ? colours_[*known] : QColor());
    }
    for (QColor& each : colours) {
        for (size_t next = 0; !each.isValid(); ++next) {
            if (std::ranges::count(colours, categoryColour(next)) == 0) each = categoryColour(next);
        }
    }
    return colours;
}

void Lineup::adopt(const LineupDraft& draft, std::shared_ptr<const Headers> headers) {
    edits_.clear();
    const bool differs = draft.entries != entries() || draft.refusal != refusal_;
    colours_ = coloursFor(draft.entries);
    headers_ = std::move(headers);
    referenceIsChosen_ = draft.referenceIsChosen;
    contextLength_ = draft.contextLength;
    refusal_ = draft.refusal;
    // The reference has nothing to be compared with, so another is the better start.
    selected_ = indexOf(draft.selected).value_or(0);
    if (selected_ == 0 && differs && size() > 1) selected_ = size() - 1;

    if (differs) emit variantsChanged();
    emit factsChanged();
    emit selectionChanged();
    if (draft.hasNewMix) emit mixAdded();
    if (!draft.failures.isEmpty()) emit failed(draft.failures.join(u'\n'));
}

}  // namespace qs::ui

#include "compare/draft.h"

#include "common/texts.h"
#include "compare/choices.h"

namespace qs::ui {
namespace {

/// More would make the first measurement slow. The other siblings are a click away.
constexpr size_t suggestedVariants = 4;

compare::Variants variantsOf(const Entries& entries) {
    compare::Variants variants;
    for (const Entry& entry : entries) variants.push_back(entry.variant());
    return variants;
}

void refuseTwin(const Entries& entries, const Entry& entry) {
    if (std::find(entries.begin(), entries.end(), entry) == entries.end()) return;
    throw Error("{} is here already with that cache type. Its row's menu can add it again with another.",
                entry.model->file->fileName());
}

}  // namespace

void LineupDraft::startFrom(const ModelPtr& model, const Progress& progress) {
    *this = {};
    if (!model) return;
    try {
        add({model});
    } catch (const Error& error) {
        refusal = fromUtf8(error.what());
        return;
    }
    contextLength = usualContext(model->summary.context);
    for (const auto& file : compare::findSiblings(*model->file, progress)) siblings.push_back(modelOf(file));

    const auto isLarger = [&](const ModelPtr& other) {
        return other->summary.bitsPerWeight > model->summary.bitsPerWeight;
    };
    const auto larger = std::ranges::count_if(siblings, isLarger);
    const auto suggest = [&](ptrdiff_t index) {
        if (index >= 0 && index < std::ssize(siblings) && entries.size() < suggestedVariants &&
            std::ranges::count(entries, siblings[index], &Entry::model) == 0)
            entries.push_back({siblings[index]});
    };
    suggest(0);
    for (ptrdiff_t step = 0; step < std::ssize(siblings); ++step) {
        suggest(larger - 1 - step);
        suggest(larger + step);
    }
    siblings.push_back(model);
}

void LineupDraft::add(const Entry& entry) {
    compare::requireModel(*entry.model->file);
    refuseTwin(entries, entry);
    if (entries.size() == compare::maxVariants)
        throw Error("At most {} variants can be compared. Remove one first.", compare::maxVariants);
    entries.push_back(entry);
    selected = entry;
}

void LineupDraft::addFile(const QString& path) {
    const ModelPtr opened = modelOf(gguf::File::open(toPath(path)));
    const auto known = std::find_if(entries.begin(), entries.end(), [&](const Entry& entry) {
        return !entry.isMix() && entry.model->path == opened->path;
    });
    add({known == entries.end() ? opened : known->model});
}

void LineupDraft::addMix(const compare::Variant& mix) {
    add({modelOf(mix.file), mix.cache});
    hasNewMix = true;
}

void LineupDraft::replace(const Entry& old, const Entry& entry) {
    if (old == entry) return;
    refuseTwin(entries, entry);
    std::replace(entries.begin(), entries.end(), old, entry);
    if (selected == old) selected = entry;
}

void LineupDraft::makeReference(const Entry& entry) {
    const auto found = std::find(entries.begin(), entries.end(), entry);
    if (found == entries.end()) return;
    std::rotate(entries.begin(), found, found + 1);
    referenceIsChosen = true;
}

Lineup::Headers LineupDraft::read(const runtime::Machine& machine) {
    Lineup::Headers headers{.siblings = siblings};
    if (entries.empty()) return headers;
    if (!referenceIsChosen) std::swap(entries.front(), entries[compare::mostPrecise(variantsOf(entries))]);
    std::stable_sort(entries.begin() + 1, entries.end(), [](const Entry& a, const Entry& b) {
        return a.model->summary.bitsPerWeight > b.model->summary.bitsPerWeight;
    });
    headers.entries = entries;
    headers.variants = variantsOf(entries);
    headers.facts = compare::factsOf(headers.variants, {.length = contextLength}, machine);
    headers.types = compare::typeDifferences(headers.variants);
    headers.metadata = compare::metadataDifferences(headers.variants);
    return headers;
}

}  // namespace qs::ui

#pragma once

#include "compare/lineup.h"

namespace qs::ui {

/// A lineup while it is being changed, away from the UI thread. A change that cannot be made throws an Error.
struct LineupDraft {
    Entries entries = {};
    std::vector<ModelPtr> siblings = {};
    bool referenceIsChosen = false;  ///< By the user. Otherwise it is the most precise variant.
    Entry selected = {};
    int contextLength = 0;
    QString refusal = {};
    QStringList failures = {};
    bool hasNewMix = false;

    /// With the model, its most precise sibling, and the next larger and smaller ones.
    void startFrom(const ModelPtr& model, const Progress& progress);
    void add(const Entry& entry);
    void addFile(const QString& path);
    void addMix(const compare::Variant& mix);
    void replace(const Entry& old, const Entry& entry);
    void makeReference(const Entry& entry);

    /// Puts the entries in order first.
    Lineup::Headers read(const runtime::Machine& machine);
};

}  // namespace qs::ui

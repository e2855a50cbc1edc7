#pragma once

#include "compare/blame.h"

namespace qs::compare {

/// The variant with these repairs. Nothing is copied: its file points into both mappings and keeps them
/// open. It can be run, measured as a variant, and mixed again.
Variant mixOf(const Variant& variant, const gguf::File& donor, const std::vector<Repair>& repairs);

/// From the top of the list, each that still fits in `bytes`.
std::vector<Repair> repairsWithin(const std::vector<Repair>& repairs, uint64_t bytes);

/// Writes one GGUF file, aside and then renamed. Refuses to replace a file that the mix reads from.
void saveMix(const gguf::File& mix, const std::filesystem::path& path, const Progress& progress = {});

}  // namespace qs::compare

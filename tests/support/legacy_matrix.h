#pragma once

#include "support/raw_gguf.h"

namespace qs::test {

struct LegacyEntry {
    std::string weight;
    int32_t calls;
    std::vector<float> values;
};

/// An importance matrix in the form that came before GGUF. Without a dataset, it ends as the oldest files do.
inline std::string legacyMatrix(const std::vector<LegacyEntry>& entries, const std::string& dataset = {}) {
    const RawGguf raw;
    const auto count = [&](size_t value) { return raw.number(static_cast<int32_t>(value)); };
    std::string bytes = count(entries.size());
    for (const auto& [weight, calls, values] : entries) {
        bytes += count(weight.size()) + weight + raw.number(calls) + count(values.size());
        for (const float value : values) bytes += raw.number(value);
    }
    return dataset.empty() ? bytes : bytes + count(7) + count(dataset.size()) + dataset;
}

}  // namespace qs::test

#include "analysis/statistics_cache.h"

#include <array>
#include <cstring>

#include "base/cache_files.h"
#include "gguf/shard.h"

namespace qs::analysis {
namespace {

constexpr std::string_view kind = "statistics";

struct Record {
    uint64_t tensor;
    uint64_t finite, zeros, nans, infinities;
    double min, max, mean, deviation, kurtosis;
    std::array<uint64_t, defaultBins> histogram;
};

std::string identityOf(const gguf::File& file) {
    return std::to_string(sizeof(Record)) + gguf::stampsOf(file);
}

}  // namespace

ModelStatistics cachedStatistics(const gguf::File& file) {
    ModelStatistics statistics(file.tensors().size());
    const std::string records = readCached(kind, identityOf(file)).value_or("");
    for (size_t at = 0; at + sizeof(Record) <= records.size(); at += sizeof(Record)) {
        Record r;
        std::memcpy(&r, &records[at], sizeof r);
        statistics.at(r.tensor) = {
            r.finite, r.zeros, r.nans,      r.infinities, r.min,
            r.max,    r.mean,  r.deviation, r.kurtosis,   {r.histogram.begin(), r.histogram.end()}};
    }
    return statistics;
}

void cacheStatistics(const gguf::File& file, const ModelStatistics& statistics) {
    std::string records;
    for (size_t tensor = 0; tensor < statistics.size(); ++tensor) {
        if (!statistics[tensor]) continue;
        const Statistics& s = *statistics[tensor];
        Record record{tensor, s.finite,    s.zeros,    s.nans, s.infinities, s.min, s.max,
                      s.mean, s.deviation, s.kurtosis, {}};
        std::copy(s.histogram.begin(), s.histogram.end(), record.histogram.begin());
        records.append(reinterpret_cast<const char*>(&record), sizeof record);
    }
    writeCached(kind, identityOf(file), records);
}

}  // namespace qs::analysis

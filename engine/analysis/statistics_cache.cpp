#include "analysis/statistics_cache.h"

#include <array>
#include <cstring>

#include "base/append_file.h"
#include "base/output_file.h"
#include "base/sha256.h"
#include "base/system.h"
#include "gguf/shard.h"

namespace qs::analysis {
namespace {

namespace fs = std::filesystem;

/// Part of every entry's name, so a change here or a new version starts afresh.
constexpr std::string_view layout = "statistics 1, " QUANTSCOPE_VERSION;
constexpr size_t mostEntries = 200;
constexpr size_t digestSize = 64;

/// An entry is the digest of its records, then the records.
struct Record {
    uint64_t tensor;
    uint64_t finite, zeros, nans, infinities;
    double min, max, mean, deviation, kurtosis;
    std::array<uint64_t, defaultBins> histogram;
};

std::string digestOf(std::string_view bytes) {
    Sha256 hash;
    hash.add(bytes);
    return hash.finish();
}

fs::path entryFor(const gguf::File& file) {
    std::string identity(layout);
    for (size_t index = 0, shards = file.shardPaths().size(); index < shards; ++index) {
        identity += '\n' + file.shard(index).mapping->stamp();
    }
    return cacheHome() / "quantscope" / "statistics" / digestOf(identity);
}

void dropOldEntries(const fs::path& folder) {
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (const auto& entry : fs::directory_iterator(folder))
        entries.emplace_back(entry.last_write_time(), entry);
    std::sort(entries.rbegin(), entries.rend());
    for (size_t index = mostEntries; index < entries.size(); ++index) fs::remove(entries[index].second);
}

std::string readRecords(const gguf::File& file) {
    try {
        const std::string entry =
            readFile(entryFor(file), digestSize + file.tensors().size() * sizeof(Record));
        std::string records = entry.substr(std::min(digestSize, entry.size()));
        if (entry.starts_with(digestOf(records))) return records;
    } catch (const Error&) {
        // Absent or unreadable, so the tensors are measured again.
    }
    return {};
}

}  // namespace

ModelStatistics cachedStatistics(const gguf::File& file) {
    ModelStatistics statistics(file.tensors().size());
    const std::string records = readRecords(file);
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
    try {
        const fs::path entry = entryFor(file);
        makeFolders(entry.parent_path());
        writeFile(entry, digestOf(records) + records);
        dropOldEntries(entry.parent_path());
    } catch (const std::runtime_error&) {
        // The figures are still right, and are measured again next time.
    }
}

}  // namespace qs::analysis

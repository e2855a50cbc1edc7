// The part of a report that the files alone give.

#include <nlohmann/json.hpp>

#include "base/cache_files.h"
#include "base/units.h"
#include "compare/report.h"
#include "gguf/shard.h"
#include "integrity/checksums.h"

namespace qs::compare {
namespace {

constexpr std::string_view hashKind = "sha256";

integrity::Checksums checksumsOf(const gguf::File& file, const Progress& progress) {
    integrity::Checksums known = integrity::knownChecksums(file, {});
    for (integrity::Checksum& shard : known) shard.sha256 = readCached(hashKind, shard.stamp).value_or("");
    integrity::Checksums all = integrity::computeChecksums(file, progress, known);
    for (size_t index = 0; index < all.size(); ++index) {
        if (known[index].sha256.empty()) writeCached(hashKind, all[index].stamp, all[index].sha256);
    }
    return all;
}

Section filesSection(const Variants& variants, const std::vector<Facts>& facts, const Progress& progress) {
    Section section = {
        message("Files"),
        {message("Made by Quantscope {}. The reference is {}.", QUANTSCOPE_VERSION, facts[0].label)},
        {{message("Variant"), message("File"), message("Bytes"), "SHA-256"}}};
    Json files = Json::array();
    for (size_t index = 0; index < variants.size(); ++index) {
        for (const integrity::Checksum& shard : checksumsOf(*variants[index].file, progress)) {
            const std::string& label = facts[index].label;
            section.table.push_back({label, shard.fileName, std::to_string(shard.bytes), shard.sha256});
            files.push_back({{"variant", label},
                             {"name", shard.fileName},
                             {"bytes", shard.bytes},
                             {"sha256", shard.sha256}});
        }
    }
    section.data = std::make_shared<const Json>(Json{{"version", QUANTSCOPE_VERSION}, {"files", files}});
    return section;
}

Section differencesSection(std::string title, const char* key, const std::vector<Difference>& differences,
                           const Variants& variants) {
    Section section = {std::move(title)};
    Json rows = Json::array();
    if (differences.empty()) {
        section.paragraphs.push_back(message("None."));
    } else {
        section.table.push_back({message("Name")});
        for (const std::string& label : labelsOf(variants)) section.table[0].push_back(label);
    }
    for (const Difference& difference : differences) {
        std::vector<std::string>& row = section.table.emplace_back(1, difference.name);
        Json values = Json::array();
        for (const std::optional<std::string>& value : difference.values) {
            row.push_back(value.value_or("-"));
            values.push_back(value ? Json(*value) : Json());
        }
        rows.push_back({{"name", difference.name}, {"values", values}});
    }
    section.data = std::make_shared<const Json>(Json{{key, rows}});
    return section;
}

}  // namespace

Section headersSection(const std::vector<Facts>& facts) {
    Section section = {message("Size and fit"),
                       {},
                       {{message("Variant"), message("Size"), message("Bits"), message("Context"),
                         message("GPU layers"), message("Memory")}}};
    Json rows = Json::array();
    for (const Facts& one : facts) {
        std::vector<std::string> row = {
            one.label, formatBytes(one.bytes), fmt::format("{:.2f}", one.summary.bitsPerWeight), "-",
            "-",       one.whyNoBudget};
        Json& data = rows.emplace_back(
            Json{{"label", one.label}, {"bytes", one.bytes}, {"bits_per_weight", one.summary.bitsPerWeight}});
        if (const std::optional<runtime::Budget>& budget = one.budget) {
            row[3] = std::to_string(budget->options.length);
            row[4] = fmt::format("{} / {}", budget->gpuLayers, budget->layers);
            row[5] = budget->verdict;
            data.update({{"context", budget->options.length},
                         {"kv", cacheText(budget->options.cache)},
                         {"gpu_layers", budget->gpuLayers},
                         {"ram", budget->ram.total()},
                         {"vram", budget->vram.total()},
                         {"fits", budget->fits()}});
        }
        section.table.push_back(std::move(row));
    }
    section.data = std::make_shared<const Json>(Json{{"headers", rows}});
    return section;
}

Section metadataSection(const Variants& variants) {
    return differencesSection(message("Metadata differences"), "metadata_differences",
                              metadataDifferences(variants), variants);
}

Report startReport(const Variants& variants, const std::vector<Facts>& facts, const Progress& progress) {
    Report report = {
        message("Variants of {}", facts.at(0).summary.name),
        {filesSection(variants, facts, progress), headersSection(facts), metadataSection(variants),
         differencesSection(message("Tensor types that differ"), "type_differences",
                            typeDifferences(variants), variants)}};
    for (Section& section : report.sections) section.isAppendix = true;
    return report;
}

}  // namespace qs::compare

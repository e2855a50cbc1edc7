#pragma once

// A report is a list of sections, which any layer may add to, and is rendered in three formats.

#include "base/json.h"
#include "compare/blame.h"
#include "compare/headers.h"
#include "compare/weights.h"

namespace qs::compare {

struct ChartPoint {
    std::string label;
    uint64_t bytes = 0;
    Estimate divergence;
};

/// Every string is plain text, and may have several lines. The renderers escape it.
struct Section {
    std::string title;
    std::vector<std::string> paragraphs = {};
    std::vector<std::vector<std::string>> table = {};  ///< The first row is the heading.
    std::vector<ChartPoint> chart = {};                ///< Drawn in HTML only.
    /// An object, whose members the JSON report gets in place of all the above. Arrays of one name are
    /// joined. May be null.
    std::shared_ptr<const Json> data = {};
    bool isAppendix = false;  ///< These are rendered after all others.
};

struct Report {
    std::string title;
    std::vector<Section> sections = {};
};

/// The files by name and SHA-256, what the headers tell, and the program's version. Reads each
/// file once; its hash is remembered.
Report startReport(const Variants& variants, const std::vector<Facts>& facts, const Progress& progress = {});

/// These two are among those of startReport().
Section headersSection(const std::vector<Facts>& facts);
Section metadataSection(const Variants& variants);

/// The figures, the chart, the recommendation and the settings.
Section qualitySection(const std::vector<Facts>& facts, const Comparison& comparison, const SampleText& text,
                       const QualitySettings& settings);
/// `label` is the variant's.
Section weightsSection(const std::string& label, const WeightDiff& diff);
Section blameSection(const std::string& label, const Blame& blame, const BlameSettings& settings);

enum class ReportFormat : uint8_t { Html, Markdown, Json };

/// By the extension: .html, .md or .json. Throws for any other.
ReportFormat reportFormatOf(const std::filesystem::path& path);
/// HTML is one file that loads nothing and runs nothing.
std::string renderReport(const Report& report, ReportFormat format);
/// In the format of its extension, aside and then renamed. Refuses to replace a variant's file.
void saveReport(const Report& report, const Variants& variants, const std::filesystem::path& path);

}  // namespace qs::compare

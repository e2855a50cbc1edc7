#include "compare/report_maker.h"

#include "ask/round_report.h"
#include "compare/ask/asker.h"
#include "compare/tensors/blamer.h"
#include "compare/tensors/weights_tab.h"

namespace qs::ui {

Saver::Write reportOf(const Findings& findings) {
    // Each holds a copy of what it needs, and is worked out away from the UI thread.
    std::vector<std::function<compare::Section()>> sections;
    const auto headers = findings.lineup.sharedHeaders();
    if (const Measurement::Result* result = findings.measurement.result()) {
        sections.emplace_back([headers, quality = *result] {
            return compare::qualitySection(headers->facts, quality.comparison, *quality.text,
                                           quality.settings);
        });
    }
    for (size_t index = 1; index < headers->entries.size(); ++index) {
        const std::string& label = headers->facts[index].label;
        if (const WeightsTab::Result* result = findings.weights.resultFor(index))
            sections.emplace_back(
                [label, diff = result->diff] { return compare::weightsSection(label, *diff); });
        for (const BlameCase& each : findings.blamer.cases()) {
            if (each.variant != headers->entries[index] || each.blame.swaps == 0) continue;
            sections.emplace_back(
                [label, each] { return compare::blameSection(label, each.blame, each.settings); });
        }
    }
    for (const Asker* asker : {&findings.prompt, &findings.suite}) {
        if (asker->round())
            sections.emplace_back([round = *asker->round()] { return ask::sectionOf(round); });
    }
    return [headers, sections](const std::filesystem::path& path, const Progress& progress) {
        compare::reportFormatOf(path);  // A wrong extension is refused before the files are hashed.
        compare::Report report = compare::startReport(headers->variants, headers->facts, progress);
        for (const auto& section : sections) report.sections.push_back(section());
        compare::saveReport(report, headers->variants, path);
    };
}

}  // namespace qs::ui

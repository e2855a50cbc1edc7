#pragma once

#include "analysis/statistics.h"
#include "gguf/summary.h"

namespace qs::analysis {

/// Worst first. A note is only good to know, and does not count against the file.
enum class Severity : uint8_t { Problem, Warning, Note };

/// "Problem" and so on, translated.
std::string severityName(Severity severity);

struct AffectedTensor {
    std::string name;
    int index = -1;           ///< Into File::tensors(), or -1 for one that the file lacks.
    std::string detail = {};  ///< A few words, such as "3 NaN".
};

struct Finding {
    Severity severity = Severity::Note;
    std::string_view id;  ///< Never translated, for scripts: "missing-tensors".
    std::string title;
    std::string text;
    std::string advice = {};  ///< Empty if the text holds it, or if there is nothing to do.
    std::vector<AffectedTensor> tensors = {};
};

/// The id of the one finding that can change while the file stays the same.
constexpr std::string_view pinFinding = "pin";

/// What runtime::Chat does with the file and default options, given the memory.
struct Verdict {
    bool runs = false;
    bool chats = false;
    std::string headline;
    std::string reason;  ///< Empty if nothing stands in the way.
};

struct Health {
    Verdict verdict;
    std::vector<Finding> findings;  ///< Worst first.
    size_t readableTensors = 0;
    size_t checkedTensors = 0;  ///< Those whose values have been looked at.

    /// Problems and warnings.
    size_t concerns() const;
    bool valuesChecked() const { return checkedTensors == readableTensors; }
    /// A sentence on how far the value checks have got.
    std::string coverage() const;
};

/// Touches no tensor data. Whatever is wrong with the file becomes a finding, so it throws only Cancelled.
Health checkHeader(const std::shared_ptr<const gguf::File>& file, const Progress& progress = {});

/// Adds what the tensors measured so far show to the result of checkHeader().
Health withValueChecks(Health health, const gguf::File& file, const ModelStatistics& statistics);

/// One Markdown code block for a bug report, without the user's home folder or name.
std::string healthReport(const gguf::File& file, const gguf::Summary& summary, const Health& health);

}  // namespace qs::analysis

#include <cctype>

#include "analysis/health.h"
#include "base/strings.h"
#include "base/system.h"
#include "base/units.h"

namespace qs::analysis {
namespace {

constexpr size_t mostTensorsListed = 20;
constexpr size_t longestLine = 1200;

/// Replaces `word`, in any case, wherever it is not part of a longer word.
std::string withoutWord(const std::string& text, const std::string& word, std::string_view replacement) {
    const std::string lowerText = lowerCase(text);
    const std::string lowerWord = lowerCase(word);
    const auto isLetter = [&](size_t at) {
        return at < text.size() && std::isalpha(static_cast<uint8_t>(text[at]));
    };
    std::string result;
    size_t done = 0;
    for (size_t at = lowerText.find(lowerWord); at != std::string::npos;
         at = lowerText.find(lowerWord, at + word.size())) {
        if ((isLetter(at) && isLetter(at - 1)) || isLetter(at + word.size())) continue;
        result.append(text, done, at - done).append(replacement);
        done = at + word.size();
    }
    return result.append(text, done);
}

/// Lines that give nothing away about the user, and that cannot end the code block around them.
class Report {
public:
    Report() {
        const std::filesystem::path home = (homeFolder() / "").parent_path();
        if (home.has_filename()) secrets_.emplace_back(home.string(), "~");
        for (const std::string& name : {home.filename().string(), environment("USER").value_or(""),
                                        environment("LOGNAME").value_or("")}) {
            if (name.size() > 1 && name != "user") secrets_.emplace_back(name, "<user>");
        }
    }

    void add(std::string line) {
        // With room to spare, so that a secret is never cut in two within what is shown.
        line.resize(std::min(line.size(), 16 * longestLine));
        for (const auto& [secret, replacement] : secrets_) line = withoutWord(line, secret, replacement);
        for (const char character : gguf::Value::scalar(line).preview(longestLine)) {
            text_ += character == '`' ? '\'' : character;
        }
        text_ += '\n';
    }

    std::string fenced() const { return "```text\n" + text_ + "```\n"; }

private:
    std::vector<std::pair<std::string, std::string_view>> secrets_;
    std::string text_;
};

void addFile(Report& report, const gguf::File& file, const gguf::Summary& summary) {
    report.add(
        message("File: {} ({}, {} bytes)", file.fileName(), formatBytes(file.fileBytes()), file.fileBytes()));
    if (const size_t shards = file.shardPaths().size(); shards > 1) report.add(message("Shards: {}", shards));
    report.add(message("Name: {}", summary.name));
    if (!summary.architecture.empty()) report.add(message("Architecture: {}", summary.architecture));
    if (summary.weights == 0) return;
    report.add(message("Weights: {} in {} tensors", formatCount(summary.weights), file.tensors().size()));
    report.add(message("Precision: {}, {:.2f} bits per weight", summary.recipe, summary.bitsPerWeight));
}

void addFinding(Report& report, const Finding& finding) {
    report.add({});
    report.add(fmt::format("{}: {}", severityName(finding.severity), finding.title));
    report.add("  " + finding.text);
    if (!finding.advice.empty()) report.add("  " + finding.advice);
    for (size_t index = 0; index < std::min(finding.tensors.size(), mostTensorsListed); ++index) {
        const AffectedTensor& tensor = finding.tensors[index];
        report.add("  - " + tensor.name + (tensor.detail.empty() ? "" : ": " + tensor.detail));
    }
    if (finding.tensors.size() > mostTensorsListed) {
        report.add("  - " + message("and {} more", finding.tensors.size() - mostTensorsListed));
    }
}

}  // namespace

std::string healthReport(const gguf::File& file, const gguf::Summary& summary, const Health& health) {
    Report report;
    report.add(message("Quantscope {} health report", QUANTSCOPE_VERSION));
    addFile(report, file, summary);
    report.add({});
    report.add(message("Verdict: {}", health.verdict.headline));
    if (!health.verdict.reason.empty()) report.add("  " + health.verdict.reason);
    report.add(health.coverage());
    if (health.findings.empty()) report.add(message("No findings."));
    for (const Finding& finding : health.findings) addFinding(report, finding);
    return report.fenced();
}

}  // namespace qs::analysis

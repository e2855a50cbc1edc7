#include <array>
#include <nlohmann/json.hpp>

#include "analysis/model_statistics.h"
#include "cli/command.h"
#include "cli/health_json.h"
#include "cli/terminal.h"
#include "integrity/pins.h"

namespace qs::cli {

void addHealth(Json& result, const analysis::Health& health) {
    const analysis::Verdict& verdict = health.verdict;
    result["verdict"] = {{"runs", verdict.runs},
                         {"chats", verdict.chats},
                         {"headline", verdict.headline},
                         {"reason", verdict.reason}};
    Json findings = Json::array();
    for (const analysis::Finding& finding : health.findings) {
        Json tensors = Json::array();
        for (const auto& tensor : finding.tensors)
            tensors.push_back({{"name", tensor.name}, {"detail", tensor.detail}});
        findings.push_back(
            {{"severity", std::array{"problem", "warning", "note"}.at(static_cast<size_t>(finding.severity))},
             {"id", finding.id},
             {"title", finding.title},
             {"text", finding.text},
             {"advice", finding.advice},
             {"tensors", std::move(tensors)}});
    }
    result["findings"] = std::move(findings);
}

namespace {

bool pinIsInDoubt(const gguf::File& file) {
    try {
        return integrity::pinStatus(file).state == integrity::PinStatus::State::Touched;
    } catch (const Error&) {
        // The report tells of it.
        return false;
    }
}

class HealthCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &path_, "A GGUF file, or any of its shards", true}};
    }

    void run() override {
        const auto file = gguf::File::open(path_);
        const TerminalProgress terminal;
        if (pinIsInDoubt(*file))
            integrity::checkPin(*file, integrity::computeChecksums(*file, terminal.progress()));
        const analysis::Health health = analysis::withValueChecks(
            analysis::checkHeader(file, terminal.progress()), *file,
            analysis::measureModel(*file, analysis::cachedStatistics(*file), terminal.progress()));
        terminal.clear();
        const std::string report = analysis::healthReport(*file, gguf::summarize(*file), health);
        if (!json) return fmt::print("{}", printable(report));

        Json result = {{"checked_tensors", health.checkedTensors}, {"report", report}};
        addHealth(result, health);
        printJson(result);
    }

private:
    std::string path_;
};

const Registration<HealthCommand> registration("health",
                                               "Check a file and all its values, and print a report");

}  // namespace
}  // namespace qs::cli

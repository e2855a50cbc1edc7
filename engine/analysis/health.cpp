#include "analysis/health.h"

#include "analysis/health_checks.h"
#include "base/utf8.h"
#include "cpu/cpu_backend.h"
#include "integrity/pins.h"
#include "runtime/context.h"

namespace qs::analysis {
namespace {

/// Messages quote the file, whose strings can be of any length.
void shorten(std::string& text) {
    size_t kept = 1000;
    if (text.size() <= kept) return;
    while (kept > 0 && continuesCharacter(text[kept])) --kept;
    text = text.substr(0, kept) + "…";
}

std::string refusalHeadline(gguf::Kind kind) {
    switch (kind) {
        case gguf::Kind::Projector:
            return message("A projector: it does not run by itself");
        case gguf::Kind::Adapter:
            return message("An adapter: it does not run by itself");
        case gguf::Kind::Imatrix:
            return message("An importance matrix: it is not a model");
        case gguf::Kind::Model:
            break;
    }
    return message("Quantscope cannot run this file");
}

/// Returns why the pin stops a chat, if it does.
std::string checkPin(const gguf::File& file, Findings& findings) {
    using enum integrity::PinStatus::State;
    try {
        const integrity::PinStatus pin = integrity::pinStatus(file);
        if (pin.state == Touched) {
            findings.push_back({Severity::Note, pinFinding,
                                message("The file may have changed since it was pinned"), pin.text});
        }
        if (pin.state != Changed) return {};
        findings.push_back({Severity::Problem, pinFinding, message("The file is not the one that was pinned"),
                            pin.text,
                            message("Restore the file or, if you expected this, unpin it or pin it again.")});
    } catch (const Error& error) {
        findings.push_back({Severity::Problem, pinFinding, message("The pins cannot be read"), error.what()});
    }
    return findings.back().text;
}

/// Empty if the model can answer the first message.
std::string chatObstacle(const runtime::Model& model, const TextSupport& text) {
    if (!text.templateError.empty()) return text.templateError;
    if (text.prompt.empty()) return message("The chat template gives an empty prompt.");
    const int length = runtime::defaultLength(model.hyperparameters().trainedContext);
    if (std::ssize(text.prompt) >= length) {
        return message("One short message takes {} tokens, which leaves no room in a context of {}.",
                       text.prompt.size(), length);
    }
    const text::Token highest = *std::max_element(text.prompt.begin(), text.prompt.end());
    if (highest < model.vocabulary()) return {};
    return message("The prompt needs token {}, but the model has only {}.", highest, model.vocabulary());
}

/// Takes the steps that runtime::Chat takes, in its order, but allocates no context.
Verdict judge(const std::shared_ptr<const gguf::File>& file, const TextSupport& text) {
    const std::string refusal = refusalHeadline(file->kind());
    try {
        const runtime::Model model(file);
        if (text.needsPreTokenizer) {
            return {false, false, message("This model needs you to choose a pre-tokenizer"),
                    text.tokenizerError};
        }
        if (!text.tokenizerError.empty()) return {false, false, refusal, text.tokenizerError};
        runtime::requireKernels(model.graph(), cpu::CpuBackend(1, cpu::defaultKernelSet()));
        const std::string obstacle = chatObstacle(model, text);
        if (obstacle.empty())
            return {true, true, message("Quantscope can run this model and chat with it"), {}};
        return {true, false, message("This model can continue text, but cannot chat as it is"), obstacle};
    } catch (const Error& error) {
        return {false, false, refusal, error.what()};
    }
}

}  // namespace

std::string severityName(Severity severity) {
    if (severity == Severity::Problem) return message("Problem");
    return severity == Severity::Warning ? message("Warning") : message("Note");
}

size_t Health::concerns() const {
    return std::count_if(findings.begin(), findings.end(),
                         [](const Finding& finding) { return finding.severity != Severity::Note; });
}

std::string Health::coverage() const {
    if (readableTensors == 0) return message("There are no values that can be checked.");
    if (valuesChecked())
        return message("Every readable tensor's values are checked ({} in all).", checkedTensors);
    return message("Tensors whose values are not checked yet: {} of {}.", readableTensors - checkedTensors,
                   readableTensors);
}

std::optional<double> statedNumber(const gguf::Metadata& metadata, const std::string& key) {
    const gguf::Value* value = metadata.find(key);
    if (!value || value->isArray() || !value->holdsNumbers()) return std::nullopt;
    return value->number();
}

void sortWorstFirst(Findings& findings) {
    std::stable_sort(findings.begin(), findings.end(),
                     [](const Finding& a, const Finding& b) { return a.severity < b.severity; });
}

Health checkHeader(const std::shared_ptr<const gguf::File>& file, const Progress& progress) {
    Health health;
    checkContainer(*file, health.findings);
    TextSupport text;
    if (file->kind() == gguf::Kind::Model) {
        checkTensors(*file, health.findings);
        text = checkText(*file, health.findings, progress);
    }
    const std::string brokenPin = checkPin(*file, health.findings);
    health.verdict = brokenPin.empty() ? judge(file, text)
                                       : Verdict{false, false, refusalHeadline(file->kind()), brokenPin};

    sortWorstFirst(health.findings);
    shorten(health.verdict.reason);
    for (Finding& finding : health.findings) shorten(finding.text);
    health.readableTensors = std::count_if(file->tensors().begin(), file->tensors().end(),
                                           [](const gguf::Tensor& tensor) { return tensor.problem.empty(); });
    return health;
}

}  // namespace qs::analysis

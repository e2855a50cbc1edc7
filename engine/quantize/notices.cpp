// What a plan tells the user before it is written.

#include <algorithm>
#include <cmath>
#include <set>

#include "base/strings.h"
#include "gguf/diagnosis.h"
#include "quantize/plan.h"

namespace qs::quantize {
namespace {

double bitsOf(quant::Type type) {
    return quant::info(type).bitsPerWeight();
}

bool isCoarse(quant::Type type) {
    return bitsOf(type) < 16;
}

std::string typeNames(const std::set<quant::Type>& types) {
    return joinNames(types, [](quant::Type type) { return quant::info(type).name; });
}

std::string aboutFallbacks(const Plan& plan) {
    size_t count = 0;
    size_t quantizable = 0;
    std::set<quant::Type> types;
    std::set<uint64_t> rows;
    for (const PlannedTensor& tensor : plan.tensors) {
        quantizable += tensor.quantizable();
        if (tensor.reason != Reason::Fallback) continue;
        ++count;
        types.insert(tensor.type);
        rows.insert(tensor.shape[0]);
    }
    if (count == 0) return {};
    return message("{} of {} matrices fall back to {}, as their rows of {} weights do not fill whole blocks.",
                   count, quantizable, typeNames(types),
                   joinNames(rows, [](uint64_t length) { return std::to_string(length); }));
}

std::string aboutRequantizing(const Plan& plan) {
    std::set<quant::Type> types;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (tensor.type != tensor.sourceType && isCoarse(tensor.sourceType)) types.insert(tensor.sourceType);
    }
    if (types.empty()) return {};
    const double percent = 100 * plan.requantizingCost();
    return message(
        "The source is already quantized ({}), and the errors add up: expect about {}% more weight error "
        "than "
        "from the original weights. Use an F16 or BF16 source if there is one.",
        typeNames(types),
        fmt::format("{:.{}f}", percent,
                    percent < 0.1  ? 2
                    : percent < 10 ? 1
                                   : 0));
}

std::string aboutGrowth(const Plan& plan) {
    std::vector<std::string> names;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (isCoarse(tensor.sourceType) && bitsOf(tensor.type) > bitsOf(tensor.sourceType))
            names.push_back(tensor.name);
    }
    if (names.empty()) return {};
    return message("These get more bits than they have in the source, which restores nothing: {}.",
                   gguf::listNames(names));
}

std::string aboutImportance(const Plan& plan) {
    std::vector<std::string> names;
    double fewestBits = 32;
    for (const PlannedTensor& tensor : plan.tensors) {
        if (!tensor.wantsImportance() || tensor.type == tensor.sourceType || !isCoarse(tensor.type)) continue;
        names.push_back(tensor.name);
        fewestBits = std::min(fewestBits, bitsOf(tensor.type));
    }
    if (plan.importance && !names.empty())
        return message("The importance matrix has nothing for {}.", gguf::listNames(names));
    if (fewestBits >= 4 || !plan.problem().empty()) return {};
    return message("Below 4 bits, an importance matrix gives a clearly better model of the same size.");
}

/// Fine-tunes share their shapes, so only the name tells.
std::string aboutOtherModel(const Plan& plan) {
    const std::string own = plan.metadata.label("general.name");
    if (!plan.importance || plan.importance->model.empty() || plan.importance->model == own) return {};
    return message("The importance matrix fits, but was measured on a model of another name: {}.",
                   plan.importance->model);
}

}  // namespace

double Plan::requantizingCost() const {
    // A bit more halves a type's error, and the squares of two roundings add up.
    const auto squaredError = [](quant::Type type) { return std::exp2(-2 * bitsOf(type)); };
    double direct = 0;
    double inherited = 0;
    for (const PlannedTensor& tensor : tensors) {
        const auto weights = static_cast<double>(tensor.weights());
        if (tensor.quantizable()) direct += weights * squaredError(tensor.type);
        if (tensor.type != tensor.sourceType && isCoarse(tensor.sourceType))
            inherited += weights * squaredError(tensor.sourceType);
    }
    return inherited > 0 ? std::sqrt(1 + inherited / direct) - 1 : 0;
}

std::vector<std::string> Plan::notices() const {
    std::vector<std::string> all = {aboutRequantizing(*this), aboutGrowth(*this), aboutFallbacks(*this),
                                    aboutImportance(*this), aboutOtherModel(*this)};
    std::erase(all, "");
    return all;
}

std::string Plan::problem() const {
    const auto lacking = std::ranges::find_if(
        tensors, [](const PlannedTensor& tensor) { return tensor.lacksImportanceFor(tensor.type); });
    if (lacking == tensors.end()) return {};
    const std::string_view type = quant::info(lacking->type).name;
    if (importance) {
        return message(
            "The importance matrix has nothing for {}, which is unusable as {} without it. Give that tensor "
            "another type, or make a new matrix.",
            lacking->name, type);
    }
    return message("{} needs an importance matrix: without one, {} is unusable as {}.", name, lacking->name,
                   type);
}

}  // namespace qs::quantize

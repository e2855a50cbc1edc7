#include "quantize/plan.h"

#include <algorithm>
#include <ranges>

#include "base/strings.h"
#include "gguf/diagnosis.h"
#include "gguf/layout.h"
#include "quantize/header.h"
#include "quantize/mixes.h"
#include "quantize/roles.h"
#include "text/pattern.h"

namespace qs::quantize {
namespace {

using enum quant::Type;

bool fitsRows(quant::Type type, const std::vector<uint64_t>& shape) {
    return gguf::rowLength(shape) % quant::info(type).blockSize == 0;
}

/// A type with blocks of 32 that is at least as exact.
quant::Type withSmallBlocks(quant::Type type) {
    if (quant::info(type).blockSize <= 32) return type;
    if (type == Q6_K) return Q8_0;
    if (type == Q5_K) return Q5_1;
    if (type == Q4_K) return Q5_0;
    return type == Q3_K || type == Q2_K ? Q4_0 : IQ4_NL;
}

/// Tables are looked up and not multiplied, and matrices seldom cover the output.
bool isEnd(std::string_view name) {
    const Role role = roleOf(name);
    return role == Role::Embedding || role == Role::Head;
}

/// Notes which tensors the matrix covers, and refuses one that was measured on another model.
void matchImportance(Plan& plan) {
    const auto& entries = plan.importance->tensors;
    const auto refuse = [&](const std::string& cause) {
        const std::string file = plan.importancePath.filename().string();
        throw Error(
            "{} is not of this model: {}. Make a new one from this model.",
            file.empty() ? message("The importance matrix") : message("The importance matrix {}", file),
            cause);
    };
    for (PlannedTensor& tensor : plan.tensors) {
        const auto entry = entries.find(tensor.name);
        if (entry == entries.end() || tensor.shape.size() < 2 || tensor.weights() == 0) continue;
        const uint64_t needed = tensor.weights() / tensor.shape[1];
        const uint64_t given = entry->second.squares.size();
        tensor.hasImportance = given == needed;
        // Old matrices have an entry of another size for the table.
        if (!tensor.hasImportance && roleOf(tensor.name) != Role::Embedding)
            refuse(message("it has {} values for {}, which needs {}", given, tensor.name, needed));
    }
    std::unordered_set<std::string_view> names = {"output.weight"};  // The embeddings may stand in for it.
    for (const PlannedTensor& tensor : plan.tensors) names.insert(tensor.name);
    std::vector<std::string> foreign;
    for (const auto& [name, sums] : entries) {
        if (!names.contains(name)) foreign.push_back(name);
    }
    if (!foreign.empty()) refuse(message("the model has no {}", gguf::listNames(foreign)));
    if (std::ranges::none_of(plan.tensors, &PlannedTensor::hasImportance))
        refuse(message("it covers no tensor"));
}

}  // namespace

Source sourceOf(const gguf::File& file) {
    const std::string& name = file.fileName();
    if (!file.problems().empty()) throw Error("{} cannot be quantized. {}", name, file.problems().front());
    if (file.kind() != gguf::Kind::Model) {
        throw Error("{} is a projector, an adapter or an importance matrix. Give a model to quantize.", name);
    }
    Source source = {file.metadata(), {}};
    for (const gguf::Tensor& tensor : file.tensors()) {
        tensor.throwIfUnreadable();
        source.tensors.push_back({tensor.name, tensor.shape, tensor.type->type});
    }
    return source;
}

std::string reasonName(Reason reason) {
    switch (reason) {
        case Reason::Kept:
            return message("never quantized");
        case Reason::Recipe:
            return message("recipe");
        case Reason::Mix:
            return message("mix rule");
        case Reason::Fallback:
            return message("fallback");
        case Reason::Override:
            return message("override");
        case Reason::Fit:
            break;
    }
    return message("fit");
}

uint64_t PlannedTensor::weights() const {
    return gguf::countElements(shape).value_or(0);
}

bool PlannedTensor::wantsImportance() const {
    return quantizable() && !hasImportance && !isEnd(name);
}

bool PlannedTensor::lacksImportanceFor(quant::Type wanted) const {
    const bool tooCoarse = wanted == IQ3_XXS || wanted == IQ2_S || wanted == IQ2_XS || wanted == IQ2_XXS;
    return tooCoarse && wanted != sourceType && wantsImportance();
}

std::vector<quant::Type> PlannedTensor::choices() const {
    if (!quantizable()) return {sourceType};
    std::vector<quant::Type> types;
    for (const quant::Type one : targetTypes()) {
        if (fitsRows(one, shape) && !lacksImportanceFor(one)) types.push_back(one);
    }
    if (!std::ranges::contains(types, sourceType)) {
        const auto bits = [](quant::Type one) { return quant::info(one).bitsPerWeight(); };
        types.insert(std::ranges::upper_bound(types, bits(sourceType), std::greater(), bits), sourceType);
    }
    return types;
}

void PlannedTensor::setType(quant::Type wanted, Reason why) {
    if (!quantizable()) throw Error("The tensor {} is never quantized, so its type cannot be chosen.", name);
    if (wanted != sourceType && !std::ranges::contains(targetTypes(), wanted)) {
        throw Error("The tensor {} cannot be made {}. Choose one of {}.", name, quant::info(wanted).name,
                    joinNames(targetTypes(), [](quant::Type one) { return quant::info(one).name; }));
    }
    type = fitsRows(wanted, shape) ? wanted : withSmallBlocks(wanted);
    if (!fitsRows(type, shape)) type = F16;
    reason = type == wanted ? why : Reason::Fallback;
}

uint64_t Plan::fileBytes() const {
    return layoutOf(*this).fileBytes();
}

double Plan::bitsPerWeight() const {
    double bytes = 0;
    double weights = 0;
    for (const PlannedTensor& tensor : tensors) {
        bytes += static_cast<double>(tensor.bytes());
        weights += static_cast<double>(tensor.weights());
    }
    return weights > 0 ? 8 * bytes / weights : 0;
}

Plan makePlan(const Source& source, const Recipe& recipe, const PlanOptions& options) {
    Plan plan = {std::string(recipe.name),
                 metadataFor(source.metadata, recipe, options),
                 {},
                 options.importance,
                 options.importancePath};
    const auto types = mixTypes(source, recipe, options.importance || options.importanceToCome);
    for (const auto& [own, wanted] : std::views::zip(source.tensors, types)) {
        const auto& [name, shape, type] = own;
        PlannedTensor& tensor = plan.tensors.emplace_back(PlannedTensor{name, shape, type, type});
        if (!wanted) continue;
        tensor.reason = Reason::Recipe;
        tensor.setType(*wanted, *wanted == recipe.type ? Reason::Recipe : Reason::Mix);
        tensor.hasImportance = options.importanceToCome && !options.importance && !isEnd(name);
    }
    if (std::ranges::none_of(plan.tensors, &PlannedTensor::quantizable))
        throw Error("The file has no matrices to quantize. Give a whole model.");
    if (plan.importance) matchImportance(plan);
    applyOverrides(plan, options.overrides);
    return plan;
}

void applyOverrides(Plan& plan, const std::vector<Override>& overrides) {
    std::vector<PlannedTensor> tensors = plan.tensors;
    std::vector<bool> taken(tensors.size());
    for (const auto& [source, type] : overrides) {
        const text::Pattern pattern(source);
        size_t matched = 0;
        size_t quantizable = 0;
        size_t changed = 0;
        for (size_t index = 0; index < tensors.size(); ++index) {
            if (!pattern.isFoundIn(tensors[index].name)) continue;
            ++matched;
            if (!tensors[index].quantizable()) continue;
            ++quantizable;
            if (taken[index]) continue;
            ++changed;
            taken[index] = true;
            tensors[index].setType(type);
        }
        if (matched == 0)
            throw Error("The pattern {} matches no tensor. Check it against their names.", source);
        if (quantizable == 0)
            throw Error("The pattern {} matches only tensors that are never quantized.", source);
        if (changed == 0)
            throw Error("Earlier patterns take every tensor that {} matches. Put it before them.", source);
    }
    plan.tensors = std::move(tensors);
}

}  // namespace qs::quantize

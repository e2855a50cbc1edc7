#include "cli/plan_report.h"

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <ranges>

#include "base/strings.h"
#include "base/units.h"
#include "cli/terminal.h"
#include "gguf/structure.h"

namespace qs::cli {
namespace {

using quantize::Plan;
using quantize::PlannedTensor;
using Rows = std::vector<std::vector<std::string>>;

struct TypeUse {
    quant::Type type = quant::Type::F32;
    uint64_t bytes = 0;
    std::map<quantize::Reason, size_t> tensors = {};
    char symbol = ' ';
};

/// Most bytes first. A block type's symbol is the digit in its name, unless a type before it has that.
std::vector<TypeUse> typeUses(const Plan& plan) {
    std::vector<TypeUse> uses;
    for (const PlannedTensor& tensor : plan.tensors) {
        auto use = std::ranges::find(uses, tensor.type, &TypeUse::type);
        if (use == uses.end()) use = uses.insert(use, {tensor.type});
        use->bytes += tensor.bytes();
        ++use->tensors[tensor.reason];
    }
    std::ranges::stable_sort(uses, std::greater(), &TypeUse::bytes);
    char letter = 'a';
    for (TypeUse& use : uses) {
        const quant::TypeInfo& type = quant::info(use.type);
        const char digit = type.name[type.name.find_first_of("123456789")];
        const bool isFree = !std::ranges::contains(uses, digit, &TypeUse::symbol);
        use.symbol = type.blockSize > 1 && isFree ? digit : letter++;
    }
    return uses;
}

Rows mapRows(const gguf::File& source, const Plan& plan, const std::vector<TypeUse>& uses) {
    const gguf::Structure structure = gguf::structureOf(source);
    Rows rows;
    std::map<std::pair<int, int>, std::string> lines;  // By stack and row.
    for (const auto& [tensor, place] : std::views::zip(plan.tensors, structure.places)) {
        if (!tensor.quantizable()) continue;
        const char symbol = std::ranges::find(uses, tensor.type, &TypeUse::type)->symbol;
        if (place.stack < 0) {
            rows.push_back({place.role, {symbol}});
        } else {
            const size_t layers = structure.stacks[place.stack].layers.size();
            lines.try_emplace({place.stack, place.row}, layers, '.').first->second[place.column] = symbol;
        }
    }
    int shown = -1;
    for (const auto& [key, line] : lines) {
        const gguf::Stack& stack = structure.stacks[key.first];
        if (std::exchange(shown, key.first) != key.first) {
            std::string ruler;
            for (size_t column = 0; column < stack.layers.size(); column += 10)
                ruler += fmt::format("{:<10}", stack.layers[column]);
            rows.push_back({stack.name, ruler});
        }
        rows.push_back({"  " + stack.roles[key.second], line});
    }
    return rows;
}

}  // namespace

Json planJson(const quantize::Output& output) {
    constexpr std::array reasons = {"kept", "recipe", "mix", "fallback", "override", "fit"};
    const Plan& plan = output.plan;
    Json tensors = Json::array();
    for (const PlannedTensor& tensor : plan.tensors) {
        tensors.push_back({{"name", tensor.name},
                           {"source_type", quant::info(tensor.sourceType).name},
                           {"type", quant::info(tensor.type).name},
                           {"bytes", tensor.bytes()},
                           {"reason", reasons.at(std::to_underlying(tensor.reason))}});
    }
    const std::string problem = plan.problem();
    return {{"path", output.path.string()}, {"recipe", plan.name},
            {"bytes", plan.fileBytes()},    {"bits_per_weight", plan.bitsPerWeight()},
            {"notices", plan.notices()},    {"problem", problem.empty() ? Json() : Json(problem)},
            {"tensors", std::move(tensors)}};
}

void printPlan(const gguf::File& source, const quantize::Output& output) {
    const Plan& plan = output.plan;
    const uint64_t bytes = plan.fileBytes();
    fmt::print("{} would take {} ({} bytes) as {}, at {:.2f} bits a weight.\n\n",
               printable(output.path.string()), formatBytes(bytes), bytes, plan.name, plan.bitsPerWeight());
    const std::vector<TypeUse> uses = typeUses(plan);
    printTable(mapRows(source, plan, uses), "ll");
    Rows legend = {{}, {"", "Type", "Size", "Tensors"}};
    for (const TypeUse& use : uses) {
        const auto counted = [](const auto& entry) {
            return fmt::format("{} ({})", entry.second, quantize::reasonName(entry.first));
        };
        legend.push_back({{use.symbol},
                          std::string(quant::info(use.type).name),
                          formatBytes(use.bytes),
                          joinNames(use.tensors, counted)});
    }
    printTable(legend, "llrl");
}

}  // namespace qs::cli

#include <functional>
#include <nlohmann/json.hpp>

#include "base/units.h"
#include "cli/engine_flags.h"
#include "cli/terminal.h"
#include "compare/variant.h"
#include "runtime/speed_estimate.h"

namespace qs::cli {
namespace {

using runtime::Budget;
using runtime::Pool;

Json poolJson(const Pool& pool) {
    return {{"weights", pool.weights},
            {"kv", pool.kv},
            {"compute", pool.compute},
            {"overhead", pool.overhead},
            {"total", pool.total()}};
}

Json roomJson(const Pool& pool) {
    return {{"capacity", pool.capacity}, {"others", pool.others},   {"lent", pool.lent},
            {"free", pool.free()},       {"excess", pool.excess()}, {"headroom", pool.headroom}};
}

/// Those that turn the budget's settings into the remedy's.
std::string flagsFor(const runtime::Remedy& remedy, const Budget& budget) {
    const runtime::ContextOptions& wanted = remedy.options;
    std::string flags = fmt::format("-ngl {} -c {}", wanted.gpuLayers.value_or(0), wanted.length);
    if (const int experts = wanted.cpuExperts.value_or(0); experts > 0)
        flags += fmt::format(" --n-cpu-moe {}", experts);
    if (wanted.cache != budget.options.cache) flags += " --kv " + compare::cacheText(wanted.cache);
    if (wanted.batch != budget.options.batch) flags += fmt::format(" -b {}", wanted.batch);
    return wanted.residency == budget.options.residency ? flags : flags + ", without --mlock";
}

Json budgetJson(const Budget& budget, std::optional<double> speed) {
    Json remedies = Json::array();
    for (const runtime::Remedy& remedy : budget.remedies)
        remedies.push_back({{"text", remedy.text}, {"flags", flagsFor(remedy, budget)}});
    return {{"ram", poolJson(budget.ram)},
            {"vram", poolJson(budget.vram)},
            {"gpu_layers", budget.gpuLayers},
            {"cpu_experts", budget.options.cpuExperts.value_or(0)},
            {"fits", budget.fits()},
            {"slow", budget.fit == runtime::Fit::Slow},
            {"layers", budget.layers},
            {"context", budget.options.length},
            {"device", budget.device ? Json(budget.device->index) : Json()},
            {"room", {{"ram", roomJson(budget.ram)}, {"vram", roomJson(budget.vram)}}},
            {"estimated", budget.estimated},
            {"estimated_ts", speed ? Json(*speed) : Json()},
            {"verdict", budget.verdict},
            {"remedies", std::move(remedies)},
            {"notes", budget.notes}};
}

void printPools(const Budget& budget) {
    const bool withGpu = budget.device.has_value();
    std::vector<std::vector<std::string>> rows = {
        {budget.estimated ? "Estimate" : "", "RAM", withGpu ? "VRAM" : ""}};
    const auto add = [&](const char* name, auto figure) {
        rows.push_back({name, formatBytes(std::invoke(figure, budget.ram)),
                        withGpu ? formatBytes(std::invoke(figure, budget.vram)) : ""});
    };
    add("Weights", &Pool::weights);
    add("KV cache", &Pool::kv);
    add("Compute", &Pool::compute);
    add("Overhead", &Pool::overhead);
    add("Total", &Pool::total);
    rows.emplace_back();
    if (budget.ram.lent > 0) rows.push_back({"Lent to the GPU", formatBytes(budget.ram.lent)});
    add("Other programs", &Pool::others);
    add("Left free", &Pool::free);
    add("Capacity", &Pool::capacity);
    printTable(rows, "lrr");
}

void printBudget(const Budget& budget, std::optional<double> speed) {
    std::string split = fmt::format("{} of {}{}", budget.gpuLayers, budget.layers,
                                    budget.device ? " on " + budget.device->name : "");
    if (const int experts = budget.options.cpuExperts.value_or(0); experts > 0 && budget.gpuLayers > 0)
        split += fmt::format(", with the experts of the first {} on the CPU", experts);
    printTable({{"GPU layers", split},
                {"Context", fmt::format("{} tokens, {} cache", budget.options.length,
                                        compare::cacheText(budget.options.cache))}},
               "ll");
    fmt::print("\n");
    printPools(budget);
    fmt::print("\n{}\n", budget.verdict);
    for (const runtime::Remedy& remedy : budget.remedies)
        fmt::print("  - {} ({})\n", remedy.text, flagsFor(remedy, budget));
    if (speed) {
        fmt::print(
            "About {:.{}f} tokens/s at a depth of {} tokens: an estimate from the measured bandwidth.\n",
            *speed, *speed < 10 ? 1 : 0, budget.traffic.depth);
    }
    for (const std::string& note : budget.notes) fmt::print("{}\n", printable(note));
}

class BudgetCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return engine_.withDrafting(
            {{"--no-speed", &noSpeed_, "Measure no bandwidth, and so estimate no speed"}});
    }

    void run() override {
        const runtime::ContextOptions options = engine_.checked();
        const runtime::Budgeter budgeter(gguf::File::open(engine_.path));
        const Budget budget = budgeter.plan(options, runtime::surveyMachine(options));
        std::optional<double> speed;
        if (!noSpeed_ && budget.fit == runtime::Fit::Fits) {
            speed = runtime::expectedSpeed(
                budget, runtime::measureBandwidth(budget.gpuLayers > 0 ? budget.device : std::nullopt));
        }
        if (json) return printJson(budgetJson(budget, speed));
        printBudget(budget, speed);
    }

private:
    EngineFlags engine_;
    bool noSpeed_ = false;
};

const Registration<BudgetCommand> registration("budget",
                                               "Show the memory that a model needs, and whether it fits");

}  // namespace
}  // namespace qs::cli

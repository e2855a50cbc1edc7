#include <nlohmann/json.hpp>

#include "cli/engine_flags.h"
#include "cli/terminal.h"
#include "runtime/budget.h"
#include "runtime/gpu_check.h"

namespace qs::cli {
namespace {

using Comparisons = std::vector<runtime::Comparison>;

Json toJson(const Comparisons& comparisons) {
    Json rows = Json::array();
    for (const runtime::Comparison& each : comparisons) {
        rows.push_back({{"name", each.what},
                        {"tokens", each.tokens},
                        {"error", each.error},
                        {"tolerance", each.tolerance},
                        {"passed", each.passed()}});
    }
    return rows;
}

void print(const char* heading, const Comparisons& comparisons) {
    std::vector<std::vector<std::string>> rows = {{heading, "Batch", "Error", "Tolerance", "Result"}};
    for (const runtime::Comparison& each : comparisons) {
        rows.push_back({each.what, std::to_string(each.tokens), fmt::format("{:.1e}", each.error),
                        fmt::format("{:.1e}", each.tolerance), each.passed() ? "ok" : "MISMATCH"});
    }
    fmt::print("\n");
    printTable(rows, "lrrrl");
    std::fflush(stdout);
}

class CheckGpu : public Command {
public:
    std::vector<Argument> arguments() override { return engine_.with({}); }

    void run() override {
        const runtime::ContextOptions options = engine_.checked();
        if (options.gpuLayers == 0) throw UsageError("-ngl 0 leaves nothing on the GPU to check.");
        const auto model = runtime::Model::adapted(
            std::make_shared<const runtime::Model>(gguf::File::open(engine_.path)), options.adapters);
        const runtime::Machine machine = runtime::surveyMachine();
        if (!machine.choose(options.device)) throw Error("There is no GPU to check. {}", machine.whyNoGpu());
        const runtime::Budget budget =
            runtime::Budgeter(model).plan(runtime::forLogitCheck(options), machine);
        if (!budget.fits()) throw Error("{}", budget.explanation());
        if (budget.gpuLayers == 0) throw Error("No layer of this model fits in the GPU's free memory.");
        check(*model, budget, *machine.choose(options.device));
    }

private:
    void check(const runtime::Model& model, const runtime::Budget& budget,
               const vulkan::DeviceInfo& device) const {
        const std::string_view path = vulkan::pathName(device.features.path);
        if (!json) {
            fmt::print("{} ({}), {} kernels, {} of {} layers\n", printable(device.name),
                       printable(device.driver), path, budget.gpuLayers, budget.layers);
        }
        const Comparisons ops =
            checkOps(model, device, engine_.checked().cache, TerminalProgress().progress());
        if (!json) print("Op", ops);
        const Comparisons logits = checkLogits(model, budget.options, device, TerminalProgress().progress());
        const auto failure = firstFailure(ops) ? firstFailure(ops) : firstFailure(logits);
        if (json) {
            printJson({{"device", device.name},
                       {"driver", device.driver},
                       {"kernel_path", path},
                       {"gpu_layers", budget.gpuLayers},
                       {"ops", toJson(ops)},
                       {"logits", toJson(logits)},
                       {"passed", !failure}});
        } else {
            print("Whole model", logits);
        }
        if (failure) throw Error("{} disagrees with the CPU in {}.", device.name, failure->what);
    }

    EngineFlags engine_;
};

const Registration<CheckGpu> registration("check-gpu", "Compare a GPU's results for a model with the CPU's");

}  // namespace
}  // namespace qs::cli

#include <nlohmann/json.hpp>
#include <utility>

#include "base/system.h"
#include "base/units.h"
#include "cli/engine_flags.h"
#include "cli/setup_report.h"
#include "cli/terminal.h"
#include "runtime/benchmark.h"

namespace qs::cli {
namespace {

using runtime::Workload;

Json profileJson(const runtime::Profile& profile) {
    Json entries = Json::array();
    for (const runtime::Profile::Entry& entry : profile.entries()) {
        entries.push_back({{"op", entry.op},
                           {"weight", entry.weight},
                           {"type", entry.type},
                           {"calls", entry.calls},
                           {"seconds", entry.seconds},
                           {"bytes", entry.bytes},
                           {"multiply_adds", entry.multiplyAdds}});
    }
    return entries;
}

void printProfile(const Json& result) {
    const bool prefill = result["n_prompt"] > 0;
    fmt::print("\n{} {} at depth {}\n", prefill ? "Prefill" : "Decode",
               result[prefill ? "n_prompt" : "n_gen"].dump(), result["n_depth"].dump());
    double total = 0;
    for (const Json& entry : result["profile"]) total += entry["seconds"].get<double>();
    std::vector<std::vector<std::string>> rows = {
        {"Op", "Weight", "Type", "Share", "Calls", "µs a call", "GB/s", "G multiply-adds/s"}};
    for (const Json& entry : result["profile"]) {
        const double seconds = entry["seconds"];
        const auto rate = [&](double amount) {
            return amount > 0 ? fmt::format("{:.1f}", amount / seconds / 1e9) : "";
        };
        rows.push_back({entry["op"], printable(entry["weight"].get<std::string>()), entry["type"],
                        fmt::format("{:.1f}%", 100 * seconds / total), entry["calls"].dump(),
                        fmt::format("{:.1f}", 1e6 * seconds / entry["calls"].get<int>()),
                        rate(entry["bytes"]), rate(entry["multiply_adds"])});
    }
    printTable(rows, "lllrrrrr");
}

class Bench : public Command {
public:
    std::vector<Argument> arguments() override {
        return engine_.with(
            {{"-p,--n-prompt", &prompts_, "Prompt lengths to time; 0 for none (default: 512)"},
             {"-n,--n-gen", &generated_, "Reply lengths to time; 0 for none (default: 128)"},
             {"-d,--n-depth", &depths_, "Tokens in the cache beforehand (default: 0)"},
             {"-r,--repetitions", &repetitions_, "Repetitions (default: 5)"},
             {"--limits", &withLimits_, "Measure the machine too, and give each result's share of its limit"},
             {"--profile", &withProfile_, "Show where the time goes, by op"}});
    }

    void run() override {
        const auto work = workloads();
        runtime::ContextOptions options = engine_.checked();
        options.drafting = {.ngrams = false};
        if (withLimits_) {
            if (options.gpuLayers > 0)
                throw UsageError("--limits measures the CPU, so it takes no GPU layers.");
            options.gpuLayers = 0;
        }
        const auto model = std::make_shared<const runtime::Model>(gguf::File::open(engine_.path));
        Json results = Json::array();
        for (const Workload& workload : work) results.push_back(measure(model, options, workload));
        if (json) return printJson(results);
        printResults(results);
        for (const Json& result : results) {
            if (withProfile_) printProfile(result);
        }
    }

private:
    std::vector<Workload> workloads() const {
        constexpr int most = 1 << 22;
        for (const auto* list : {&prompts_, &generated_, &depths_}) {
            for (const int count : *list) {
                if (count < 0 || count > most) throw UsageError("-p, -n and -d must be from 0 to {}.", most);
            }
        }
        if (repetitions_ < 1) throw UsageError("-r must be at least 1.");
        std::vector<Workload> work;
        for (const int depth : depths_) {
            for (const int count : prompts_) work.push_back({count, 0, depth});
            for (const int count : generated_) work.push_back({0, count, depth});
        }
        std::erase_if(work,
                      [](const Workload& workload) { return workload.prompt + workload.generated == 0; });
        if (work.empty()) throw UsageError("-p and -n are both 0, so there is nothing to time.");
        return work;
    }

    Json measure(const std::shared_ptr<const runtime::Model>& model, runtime::ContextOptions options,
                 const Workload& workload) {
        if (options.length == 0) options.length = workload.depth + workload.prompt + workload.generated;
        const cpu::KernelSet& kernels = cpu::defaultKernelSet();
        runtime::Context context(model, options, {}, kernels, TerminalProgress().progress());
        const runtime::Setup& setup = context.setup();
        if (const std::string text = setupText(setup); text != std::exchange(lastSetup_, text))
            fmt::print(stderr, "{}", text);
        const graph::Footprint& onCpu = setup.planned.cpu;
        const graph::Footprint onGpu = setup.planned.onDevice();
        runtime::Profile profile;
        const auto speed = measureSpeed(context, workload, repetitions_, TerminalProgress().progress(),
                                        withProfile_ ? &profile : nullptr);
        Json result = {{"n_prompt", workload.prompt},
                       {"n_gen", workload.generated},
                       {"n_depth", workload.depth},
                       {"avg_ts", speed.mean},
                       {"stddev_ts", speed.deviation},
                       {"samples_ts", speed.samples},
                       {"n_threads", setup.options.threads},
                       {"isa", kernels.name},
                       {"cache_bytes", onCpu.cache + onGpu.cache},
                       {"scratch_bytes", onCpu.scratch + onGpu.scratch},
                       {"vram_bytes", onGpu.weights + onGpu.cache + onGpu.scratch},
                       {"private_bytes", memoryStatus().anonymous}};
        if (withProfile_) result["profile"] = profileJson(profile);
        if (withLimits_) {
            if (!limits_) limits_ = cpu::measureLimits(setup.options.threads, kernels);
            result["limit_bytes_per_second"] = limits_->bytesPerSecond;
            result["limit_multiply_adds_per_second"] = limits_->multiplyAddsPerSecond;
            result["limit_float_multiply_adds_per_second"] = limits_->floatMultiplyAddsPerSecond;
            result["limit_ts"] = limitOf(context, workload, *limits_);
        }
        return withSetup(std::move(result), setup);
    }

    void printResults(const Json& results) const {
        std::vector<std::vector<std::string>> rows = {{"Work", "Tokens", "Depth", "tok/s", "±", "Threads",
                                                       "Kernels", "GPU layers", "Private memory",
                                                       withLimits_ ? "Of limit" : ""}};
        for (const Json& result : results) {
            const bool prefill = result["n_prompt"] > 0;
            const double speed = result["avg_ts"];
            rows.push_back(
                {prefill ? "prefill" : "decode", result[prefill ? "n_prompt" : "n_gen"].dump(),
                 result["n_depth"].dump(), fmt::format("{:.1f}", speed),
                 fmt::format("{:.1f}", result["stddev_ts"].get<double>()), result["n_threads"].dump(),
                 result[result["device"].is_null() ? "isa" : "kernel_path"], result["gpu_layers"].dump(),
                 formatBytes(result["private_bytes"]),
                 withLimits_ ? fmt::format("{:.0f}%", 100 * speed / result["limit_ts"].get<double>()) : ""});
        }
        printTable(rows, "lrrrrrlrrr");
    }

    EngineFlags engine_;
    std::vector<int> prompts_ = {512};
    std::vector<int> generated_ = {128};
    std::vector<int> depths_ = {0};
    int repetitions_ = 5;
    bool withLimits_ = false;
    bool withProfile_ = false;
    std::optional<cpu::MachineLimits> limits_;
    std::string lastSetup_;
};

const Registration<Bench> registration("bench", "Time prefill and decode");

}  // namespace
}  // namespace qs::cli

#include "runtime/fitter.h"

#include <algorithm>

#include "runtime/overhead.h"

namespace qs::runtime {
namespace {

constexpr uint64_t mebibyte = 1 << 20;

/// A context is shortened this far to get every layer onto the GPU.
constexpr int modestLength = 4096;
/// And this far to gain headroom. Below it, only for a better verdict.
constexpr int shortLength = 2048;
constexpr int lengthStep = 256;
constexpr int smallBatch = 64;
constexpr int typicalDepth = 1024;

/// Finer than Fit, from the worst to the best.
enum class Comfort : uint8_t { None, Starved, Slow, Tight, Roomy };

bool isRoomy(const Pool& pool) {
    return pool.capacity == 0 || pool.free() >= pool.headroom;
}

Comfort comfortOf(const Budget& budget) {
    if (budget.fit == Fit::No) return Comfort::None;
    const bool gpuIsRoomy = budget.gpuLayers == 0 || isRoomy(budget.vram);
    if (budget.fit == Fit::Fits) return gpuIsRoomy && isRoomy(budget.ram) ? Comfort::Roomy : Comfort::Tight;
    const uint64_t leftForWeights = budget.ram.weights - budget.ram.excess();
    return gpuIsRoomy && leftForWeights >= budget.ram.headroom ? Comfort::Slow : Comfort::Starved;
}

bool gpuHasRoom(const Budget& budget) {
    // Where the GPU takes RAM, it pins weights that the system could otherwise drop and read again.
    return budget.vram.excess() == 0 && isRoomy(budget.vram) && (budget.ram.lent == 0 || isRoomy(budget.ram));
}

/// The largest number from `least` to `most` that passes, given that `least` does.
template <class Test>
int largestThat(int least, int most, const Test& passes) {
    while (least < most) {
        const int middle = most - (most - least) / 2;
        if (passes(middle)) {
            least = middle;
        } else {
            most = middle - 1;
        }
    }
    return least;
}

void offerVram(const vulkan::DeviceInfo& device, Pool& vram) {
    const vulkan::Heap heap = device.memory();
    vram.capacity = heap.size;
    vram.others = heap.size - std::min(heap.size, heap.free);
    vram.headroom = device.reportsUse ? std::min(heap.size / 8, 512 * mebibyte)
                                      : std::min(heap.size / 3, 1536 * mebibyte);
}

void offerRam(const MemoryStatus& status, Pool& ram) {
    ram.capacity = status.total;
    ram.others = status.total - std::min(status.total, status.available + status.anonymous);
    ram.headroom = std::min(status.total / 16, 1024 * mebibyte);
}

/// What heaps have beyond all the RAM that the system sees was set aside for the GPU by the firmware.
uint64_t lentBy(const MemoryStatus& status, const vulkan::DeviceInfo& device, const Pool& vram) {
    if (!device.sharesRam()) return 0;
    const bool mayHaveOwn = device.type == vulkan::DeviceType::Integrated && status.installed > 0;
    const uint64_t own =
        mayHaveOwn ? vram.capacity - std::min(vram.capacity, status.installed + vram.others) : 0;
    return vram.total() - std::min(vram.total(), own);
}

Fit judge(const Budget& budget) {
    if (budget.vram.excess() > 0) return Fit::No;
    if (budget.ram.capacity == 0 || budget.ram.excess() == 0) return Fit::Fits;
    return budget.ram.excess() > budget.evictable() ? Fit::No : Fit::Slow;
}

std::string adviceToSplit(const Budget& split) {
    if (split.gpuLayers == 0) return message("Keep all layers on the CPU.");
    const int experts = split.options.cpuExperts.value_or(0);
    if (experts == 0) return message("Put {} of {} layers on the GPU.", split.gpuLayers, split.layers);
    return message("Put {} of {} layers on the GPU, and keep the experts of {} on the CPU.", split.gpuLayers,
                   split.layers, experts);
}

}  // namespace

Fitter::Fitter(const Sizer& sizer, const Machine& machine, const vulkan::DeviceInfo* device)
    : sizer_(sizer), machine_(machine), device_(device) {}

Budget Fitter::assess(const ContextOptions& options) const {
    Budget budget;
    budget.options = options;
    budget.layers = sizer_.layers;
    budget.gpuLayers = device_ ? std::min(options.gpuLayers.value_or(0), budget.layers) : 0;
    budget.options.gpuLayers = budget.gpuLayers;
    budget.options.cpuExperts.reset();
    if (sizer_.expertLayers > 0)
        budget.options.cpuExperts = std::min(options.cpuExperts.value_or(0), sizer_.expertLayers);
    budget.trainedContext = sizer_.trainedContext;
    budget.estimated = !sizer_.whyEstimated.empty();
    budget.traffic.depth = std::clamp(options.length, 0, typicalDepth);
    budget.before = machine_.ram;
    if (device_) {
        budget.device = *device_;
        budget.options.device = device_->index;
        offerVram(*device_, budget.vram);
    }
    offerRam(machine_.ram, budget.ram);
    sizer_.size(budget);
    addOverhead(*sizer_.file, budget);
    if (device_) budget.ram.lent = lentBy(machine_.ram, *device_, budget.vram);
    budget.fit = judge(budget);
    return budget;
}

Budget Fitter::withMostLayers(ContextOptions options) const {
    const auto passes = [&](int layers) {
        options.gpuLayers = layers;
        try {
            return gpuHasRoom(assess(options));
        } catch (const Error&) {
            // Beyond one of the device's limits. An option that is wrong in itself throws again below.
            return false;
        }
    };
    const int all = device_ ? sizer_.layers : 0;
    // A token reads few of the experts' bytes and all of the others, so the experts leave the GPU first.
    if (const int layers = sizer_.expertLayers; all > 0 && layers > 0 && !options.cpuExperts) {
        const auto passesWithExperts = [&](int onGpu) {
            options.cpuExperts = layers - onGpu;
            return passes(all);
        };
        const int onGpu = passesWithExperts(0) ? largestThat(0, layers, passesWithExperts) : 0;
        options.cpuExperts = layers - onGpu;
    }
    const int most = all == 0 || passes(all) ? all : largestThat(0, all - 1, passes);
    options.gpuLayers = most;
    return assess(options);
}

Budget Fitter::fit(ContextOptions options) const {
    const auto at = [&](int length) {
        options.length = length;
        return options.gpuLayers ? assess(options) : withMostLayers(options);
    };
    if (options.length != 0) return at(options.length);

    const int longest = defaultLength(sizer_.trainedContext);
    Budget best = at(longest);
    for (int length = modestLength; length >= lengthStep; length /= 2) {
        if (length >= longest) continue;
        const bool seeksLayers =
            length == modestLength && device_ && !options.gpuLayers && best.gpuLayers < best.layers;
        const bool seeksRoom = length >= shortLength;
        if (!seeksLayers && comfortOf(best) >= (seeksRoom ? Comfort::Roomy : Comfort::Tight)) break;
        Budget shorter = at(length);
        const bool gains = seeksRoom ? comfortOf(shorter) > comfortOf(best) : shorter.fit < best.fit;
        if (gains || (seeksLayers && shorter.gpuLayers == shorter.layers)) best = std::move(shorter);
    }
    return best;
}

std::optional<Budget> Fitter::withLongestContext(const Budget& budget) const {
    const auto at = [&](int steps) {
        ContextOptions options = budget.options;
        options.length = steps * lengthStep;
        return assess(options);
    };
    const int most = (budget.options.length - 1) / lengthStep;
    if (most == 0) return std::nullopt;
    const Comfort reachable = comfortOf(at(1));
    return at(largestThat(1, most, [&](int steps) { return comfortOf(at(steps)) >= reachable; }));
}

std::vector<Remedy> Fitter::remedies(const Budget& budget) const {
    std::vector<Remedy> found;
    const auto offer = [&](const Budget& changed, std::string text) {
        if (changed.fit >= budget.fit) return false;
        if (changed.fit == Fit::Slow) text += " " + message("It then runs, but slowly.");
        found.push_back({std::move(text), changed.options});
        return true;
    };
    const auto changing = [&](const auto& change) {
        ContextOptions options = budget.options;
        change(options);
        return assess(options);
    };

    ContextOptions open = budget.options;
    open.cpuExperts = std::nullopt;
    const Budget split = withMostLayers(open);
    offer(split, adviceToSplit(split));
    if (const auto shorter = withLongestContext(budget))
        offer(*shorter, message("Shorten the context to {} tokens.", shorter->options.length));
    for (const graph::CacheType type : {graph::CacheType::Q8_0, graph::CacheType::Q4_0}) {
        const Budget smaller = changing([&](ContextOptions& options) { options.cache = {type, type}; });
        if (offer(smaller, message("Use a {} KV cache.", graph::cacheTypeName(type)))) break;
    }
    if (budget.options.batch > smallBatch) {
        offer(changing([](ContextOptions& options) { options.batch = smallBatch; }),
              message("Use a batch of {} tokens.", smallBatch));
    }
    if (budget.options.residency == Residency::Locked) {
        offer(changing([](ContextOptions& options) { options.residency = Residency::OnDemand; }),
              message("Do not lock the weights in RAM."));
    }
    if (!found.empty()) return found;

    open.length = 0;
    open.gpuLayers = std::nullopt;
    const Budget both = fit(open);
    offer(both, message("Use a context of {} tokens, with {} of {} layers on the GPU.", both.options.length,
                        both.gpuLayers, both.layers));
    return found;
}

}  // namespace qs::runtime

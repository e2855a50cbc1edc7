#include "runtime/speed_estimate.h"

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>

#include "base/cache_files.h"
#include "base/stopwatch.h"
#include "cpu/dispatch.h"
#include "cpu/machine_limits.h"
#include "vulkan/buffer.h"
#include "vulkan/commands.h"

namespace qs::runtime {
namespace {

constexpr uint64_t mebibyte = 1 << 20;
/// Below this, caches would serve too much of a probe.
constexpr uint64_t smallestProbe = 64 * mebibyte;
constexpr uint64_t largestProbe = 256 * mebibyte;

/// The part of a probe's bandwidth that decoding is taken to reach, as it also computes and waits.
constexpr double cpuEfficiency = 0.85;
constexpr double gpuEfficiency = 0.7;

/// Takes no more than a quarter of what is free; 0 if that is too little.
uint64_t probeBytes(uint64_t free) {
    const uint64_t bytes = std::min(largestProbe, free / 4 / mebibyte * mebibyte);
    return bytes >= smallestProbe ? bytes : 0;
}

double measureRam() {
    const uint64_t bytes = probeBytes(memoryStatus().available);
    return bytes > 0 ? cpu::measureStreaming(bytes, usableCores(), cpu::defaultKernelSet()) : 0;
}

double measureVram(const vulkan::DeviceInfo& info) {
    const uint64_t free = info.memory().free;
    const uint64_t bytes = probeBytes(info.sharesRam() ? std::min(free, memoryStatus().available) : free);
    try {
        return bytes > 0 ? measureCopying(info, bytes) : 0;
    } catch (const vulkan::DeviceFailure&) {
        return 0;
    }
}

template <class Measure>
double remembered(const std::string& identity, const Measure& measure) {
    double rate = 0;
    if (const auto text = readCached("bandwidth", identity))
        std::from_chars(text->data(), text->data() + text->size(), rate);
    if (rate > 0) return rate;
    rate = measure();
    if (rate > 0) writeCached("bandwidth", identity, fmt::format("{}", rate));
    return rate;
}

}  // namespace

double measureCopying(const vulkan::DeviceInfo& info, uint64_t bytes) {
    constexpr int copies = 8;
    constexpr double enoughSeconds = 0.3;
    const auto device = vulkan::Device::open(info);
    const vulkan::Buffer from(*device, bytes, vulkan::Buffer::Place::Device);
    const vulkan::Buffer to(*device, bytes, vulkan::Buffer::Place::Device);
    vulkan::Commands commands(*device, info.features);
    commands.clear(from.whole());
    commands.finish();
    for (int copy = 0; copy < copies; ++copy) commands.copy(from.whole(), to.whole());
    // An idle GPU takes a while to raise its clocks, so the best run counts.
    double shortest = HUGE_VAL;
    for (const Stopwatch total; total.seconds() < enoughSeconds;) {
        const Stopwatch watch;
        commands.run();
        shortest = std::min(shortest, watch.seconds());
    }
    return 2.0 * copies * static_cast<double>(bytes) / shortest;
}

Bandwidth measureBandwidth(const std::optional<vulkan::DeviceInfo>& device) {
    // A reading taken on a busy machine should not stand for ever.
    const auto week = std::chrono::floor<std::chrono::weeks>(std::chrono::system_clock::now());
    const auto when = week.time_since_epoch().count();
    Bandwidth bandwidth;
    bandwidth.ram = remembered(fmt::format("ram {} {} {} {}", memoryStatus().installed, usableCores(),
                                           cpu::defaultKernelSet().name, when),
                               measureRam);
    if (device && device->type != vulkan::DeviceType::Software)
        bandwidth.vram =
            remembered(fmt::format("{} {}", device->identity, when), [&] { return measureVram(*device); });
    return bandwidth;
}

std::optional<double> expectedSpeed(const Budget& budget, const Bandwidth& bandwidth) {
    if (budget.fit != Fit::Fits) return std::nullopt;
    double seconds = 0;
    if (budget.traffic.ram > 0) {
        if (bandwidth.ram <= 0) return std::nullopt;
        seconds += static_cast<double>(budget.traffic.ram) / (bandwidth.ram * cpuEfficiency);
    }
    if (budget.gpuLayers > 0 && budget.device) {
        if (bandwidth.vram <= 0 || budget.device->type == vulkan::DeviceType::Software) return std::nullopt;
        // Each layer is a chain of about ten dispatches, which a small model spends most of its time on.
        constexpr double secondsPerLayer = 50e-6;
        seconds += static_cast<double>(budget.traffic.vram) / (bandwidth.vram * gpuEfficiency) +
                   budget.gpuLayers * secondsPerLayer;
    }
    return seconds > 0 ? std::optional(1 / seconds) : std::nullopt;
}

}  // namespace qs::runtime

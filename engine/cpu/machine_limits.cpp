#include "cpu/machine_limits.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/pages.h"
#include "base/stopwatch.h"
#include "base/team.h"

namespace qs::cpu {
namespace {

constexpr int chunks = 256;

template <class Body>
double chunksPerSecond(Team& team, const Body& body) {
    std::array<double, 9> rates = {};
    team.run([&] {
        for (double& rate : rates) {
            const Stopwatch watch;
            team.share(chunks, [&](int chunk, int) { body(chunk); });
            rate = chunks / watch.seconds();
        }
    });
    std::sort(rates.begin(), rates.end());
    return rates[rates.size() / 2];
}

}  // namespace

double measureStreaming(size_t bytes, int threads, const KernelSet& kernels) {
    const size_t chunkBytes = bytes / chunks;
    Team team(threads);
    Pages memory(bytes);
    memory.preferHugePages();
    std::memset(memory.data(), 1, memory.size());
    const double streamed = chunksPerSecond(
        team, [&](int chunk) { kernels.probeMemory(memory.data() + chunk * chunkBytes, chunkBytes); });
    return streamed * static_cast<double>(chunkBytes);
}

MachineLimits measureLimits(int threads, const KernelSet& kernels) {
    constexpr int rounds = 20'000;
    const double streamed = measureStreaming(size_t{512} << 20, threads, kernels);
    Team team(threads);
    const double computed = chunksPerSecond(team, [&](int) { kernels.probeArithmetic(rounds); });
    const double inFloats = chunksPerSecond(team, [&](int) { kernels.probeFloats(rounds); });
    const double perChunk = static_cast<double>(rounds) * kernels.probeMultiplyAdds;
    return {streamed, computed * perChunk, inFloats * perChunk / 4};
}

}  // namespace qs::cpu

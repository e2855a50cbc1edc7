#include "vulkan/recurrence.h"

#include <algorithm>

#include "base/arithmetic.h"

namespace qs::vulkan {
namespace {

/// Every device allows this many, and no subgroup is larger.
constexpr uint32_t threads = 128;
/// Lavapipe ends an invocation's loops after 65,535 iterations in all.
constexpr int tokensPerDispatch = 256;

/// As in shaders/include/recurrence.glsl.
struct Parameters {
    Address entries;
    std::array<Address, 4> inputs;
    std::array<Address, 2> vectors;
    Address states;
    Address out;
    int32_t begin;
    int32_t end;
};

void record(Recorder& recorder, const Kernel& kernel, const RecurrentCall& call, Groups groups,
            double workPerToken) {
    const auto read = [&](const Slice& slice) { return recorder.read(slice); };
    for (int begin = 0; begin < call.tokens; begin += tokensPerDispatch) {
        Parameters parameters = {read(call.entries),
                                 {},
                                 {},
                                 recorder.write(call.states),
                                 recorder.write(call.out),
                                 begin,
                                 std::min(begin + tokensPerDispatch, call.tokens)};
        std::ranges::transform(call.inputs, parameters.inputs.begin(), read);
        std::ranges::transform(call.vectors, parameters.vectors.begin(), read);
        recorder.dispatch(kernel, parameters, groups, workPerToken * (parameters.end - begin));
    }
}

}  // namespace

void recordConvolution(Recorder& recorder, const graph::Convolution& op, int parts,
                       const RecurrentCall& call) {
    const auto width = static_cast<uint32_t>(op.taps.rows);
    record(recorder,
           {"convolution",
            {threads, width, static_cast<uint32_t>(op.taps.columns), op.appliesSilu,
             static_cast<uint32_t>(op.dilation), static_cast<uint32_t>(parts)}},
           call, {divideUp(width, threads)}, static_cast<double>(op.taps.elements()));
}

void recordDeltaRule(Recorder& recorder, const graph::DeltaRule& op, int keyHeads,
                     const RecurrentCall& call) {
    const auto size = static_cast<uint32_t>(op.headSize);
    const auto heads = static_cast<uint32_t>(op.valueHeads());
    const uint32_t cluster = std::min(8U, recorder.features().subgroupSize);
    record(recorder, {"delta_rule", {threads, size, heads, static_cast<uint32_t>(keyHeads), cluster}}, call,
           {divideUp(size * cluster, threads), heads}, 4.0 * heads * size * size);
}

}  // namespace qs::vulkan

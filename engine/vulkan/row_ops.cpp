#include "vulkan/row_ops.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/arithmetic.h"

namespace qs::vulkan {
namespace {

/// What a shader takes beside its input; each says what they are.
struct Extras {
    std::array<Slice, 3> slices = {};
    std::array<float, 2> numbers = {};
    std::array<int32_t, 4> counts = {};
};

/// As in shaders/include/rows.glsl.
struct Parameters {
    Address input;
    Address out;
    std::array<Address, 3> addresses;
    uint32_t rows;
    uint32_t width;
    std::array<float, 2> numbers;
    std::array<int32_t, 4> counts;
};

/// A workgroup for each row.
void record(Recorder& recorder, Kernel kernel, const RowCall& call, const Extras& extras) {
    constexpr size_t ownConstants = 5;
    kernel.constants.resize(ownConstants);
    for (const Slice& slice : extras.slices) kernel.constants.push_back(slice ? 1 : 0);
    const auto rows = static_cast<uint32_t>(call.rows);
    Parameters parameters = {recorder.read(call.input),         recorder.write(call.out), {},           rows,
                             static_cast<uint32_t>(call.width), extras.numbers,           extras.counts};
    std::ranges::transform(extras.slices, parameters.addresses.begin(),
                           [&](const Slice& slice) { return recorder.read(slice); });
    recorder.dispatch(kernel, parameters, {std::min(rows, maxGroups), divideUp(rows, maxGroups)});
}

uint32_t workgroupFor(const Recorder& recorder, uint32_t items) {
    const Features& features = recorder.features();
    return std::min(
        {roundUp(items, features.subgroupSize), 32 * features.subgroupSize, features.maxWorkgroupSize});
}

}  // namespace

void recordRmsNorm(Recorder& recorder, const graph::RmsNorm& op, const RowCall& call, const Slice& gain,
                   const Slice& residual) {
    const int size = op.headSize > 0 ? op.headSize : call.width;
    record(recorder, {"rms_norm", {workgroupFor(recorder, divideUp(size, 4))}},
           {call.width / size * call.rows, size, call.input, call.out},
           {{gain, residual}, {op.epsilon, op.scale}, {op.gain ? op.gain->columns / size : 1}});
}

void recordCombine(Recorder& recorder, const graph::Combine& op, const RowCall& call, const Slice& gate,
                   const Slice& factor, const Slice& residual) {
    // One workgroup would take long over a row of logits.
    constexpr int longestRow = 4096;
    const int all = call.rows * call.width;
    const int perGate = gate ? static_cast<int>(call.out.size / gate.size) : 1;
    const int width = std::min(all, longestRow);
    record(recorder, {"combine", {workgroupFor(recorder, longestRow), static_cast<uint32_t>(op.repeats)}},
           {divideUp(all, width), width, call.input, call.out},
           {{gate, factor, residual},
            {op.scale, op.softCap},
            {all, perGate, static_cast<int>(op.activation), call.width / op.repeats}});
}

void recordColumns(Recorder& recorder, const graph::Columns& op, const RowCall& call) {
    record(recorder, {"columns", {workgroupFor(recorder, op.count)}},
           {call.width / op.count * call.rows, op.count, call.input, call.out},
           {.counts = {op.first, op.period}});
}

void recordJoin(Recorder& recorder, const RowCall& call, int leftWidth, const Slice& right) {
    record(recorder, {"join", {workgroupFor(recorder, call.width)}}, call,
           {.slices = {right}, .counts = {leftWidth}});
}

void recordRoute(Recorder& recorder, const graph::Route& op, const RowCall& call, int experts,
                 const Slice& preferences, const Slice& factors) {
    record(recorder, {"route", {recorder.features().subgroupSize, static_cast<uint32_t>(op.used)}}, call,
           {.slices = {preferences, factors},
            .numbers = {op.epsilon},
            .counts = {experts, op.scoring == graph::Route::Scoring::Softmax}});
}

void recordFold(Recorder& recorder, const graph::Fold& op, const RowCall& call, const Slice& route,
                const Slice& residual) {
    record(recorder, {"fold", {workgroupFor(recorder, call.width)}}, call,
           {{route, residual}, {op.scale}, {op.parts}});
}

void recordClip(Recorder& recorder, const graph::Clip& op, const RowCall& call, const Slice& gain,
                const Slice& entries) {
    const int heads = call.width / op.headSize;
    record(recorder, {"clip", {recorder.features().subgroupSize}},
           {heads * call.rows, op.headSize, call.input, call.out},
           {{gain, entries}, {op.length, op.growth}, {heads, op.growsFrom}});
}

void recordDots(Recorder& recorder, const graph::Dots& op, const RowCall& call, const Slice& right) {
    record(recorder, {"dots", {workgroupFor(recorder, divideUp(op.headSize, 4))}},
           {call.width * call.rows, op.headSize, call.input, call.out}, {{right}, {op.scale}});
}

void recordSoftmax(Recorder& recorder, const graph::Softmax& op, const RowCall& call) {
    record(recorder, {"softmax", {recorder.features().subgroupSize}}, call, {.numbers = {op.scale}});
}

std::vector<uint64_t> turnsPerPosition(const graph::RopeAngles& op, int context) {
    std::vector<float> divisors(op.frequencies.size(), 1);
    const auto& chosen = op.takesLongDivisors(context) ? op.longDivisors : op.divisors;
    if (chosen) chosen->type->decode(chosen->data, divisors.data(), divisors.size());
    std::vector<uint64_t> turns;
    for (size_t pair = 0; pair < divisors.size(); ++pair) {
        const double whole = op.frequencies[pair] / divisors[pair] / (2 * std::numbers::pi);
        if (!std::isfinite(whole))
            throw Error("The model's RoPE frequencies are not finite numbers, so the file is damaged.");
        turns.push_back(static_cast<uint64_t>(std::ldexp(whole - std::floor(whole), 63)) << 1);
    }
    return turns;
}

void recordRopeAngles(Recorder& recorder, const graph::RopeAngles& op, const RowCall& call,
                      const Slice& turns) {
    record(recorder, {"rope_angles", {workgroupFor(recorder, call.width / 2)}}, call,
           {{turns}, {op.magnitude, op.growth}, {op.shortContext, op.positionStep}});
}

void recordRope(Recorder& recorder, const graph::Rope& op, const RowCall& call, const Slice& angles,
                int pairs, const Slice& gain) {
    // A subgroup for each head, so each is a row of its own.
    const auto heads = static_cast<uint32_t>(call.width / op.headSize);
    const Kernel kernel = {"rope",
                           {recorder.features().subgroupSize, heads, static_cast<uint32_t>(pairs),
                            op.pairs == graph::RopePairs::Adjacent, op.norm.has_value()}};
    record(recorder, kernel, {static_cast<int>(call.rows * heads), op.headSize, call.input, call.out},
           {{angles, gain}, {op.norm ? op.norm->epsilon : 0}});
}

void recordSelect(Recorder& recorder, const RowCall& call, const Slice& entries) {
    record(recorder, {"select", {workgroupFor(recorder, call.width)}}, call, {{entries}});
}

}  // namespace qs::vulkan

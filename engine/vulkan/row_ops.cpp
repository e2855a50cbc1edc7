#include "vulkan/row_ops.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/arithmetic.h"

namespace qs::vulkan {
namespace {

/// As in shaders/include/rows.glsl.
struct Parameters {
    Address input;
    Address out;
    Address first;
    Address second;
    uint32_t rows;
    uint32_t width;
    float number;
};

/// A workgroup for each row.
void record(Recorder& recorder, const Kernel& kernel, const RowCall& call, const Slice& first,
            const Slice& second, float number) {
    const auto rows = static_cast<uint32_t>(call.rows);
    const Parameters parameters = {recorder.read(call.input),
                                   recorder.write(call.out),
                                   recorder.read(first),
                                   recorder.read(second),
                                   rows,
                                   static_cast<uint32_t>(call.width),
                                   number};
    recorder.dispatch(kernel, parameters, {std::min(rows, maxGroups), divideUp(rows, maxGroups)});
}

uint32_t workgroupFor(const Recorder& recorder, uint32_t items) {
    const Features& features = recorder.features();
    return std::min(
        {roundUp(items, features.subgroupSize), 32 * features.subgroupSize, features.maxWorkgroupSize});
}

}  // namespace

void recordRmsNorm(Recorder& recorder, const graph::RmsNorm& op, const RowCall& call, const Slice& gain) {
    record(recorder, {"rms_norm", {workgroupFor(recorder, divideUp(call.width, 4))}}, call, gain, {},
           op.epsilon);
}

std::vector<uint64_t> turnsPerPosition(const graph::RopeAngles& op) {
    std::vector<float> divisors(op.frequencies.size(), 1);
    if (op.divisors) op.divisors->type->decode(op.divisors->data, divisors.data(), divisors.size());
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
    record(recorder, {"rope_angles", {workgroupFor(recorder, call.width / 2)}}, call, turns, {},
           op.magnitude);
}

void recordRope(Recorder& recorder, const graph::Rope& op, const RowCall& call, const Slice& angles,
                int pairs, const Slice& gain) {
    // A subgroup for each head, so each is a row of its own.
    const auto heads = static_cast<uint32_t>(call.width / op.headSize);
    const Kernel kernel = {"rope",
                           {recorder.features().subgroupSize, heads, static_cast<uint32_t>(pairs),
                            op.pairs == graph::RopePairs::Adjacent, op.norm.has_value()}};
    record(recorder, kernel, {static_cast<int>(call.rows * heads), op.headSize, call.input, call.out}, angles,
           gain, op.norm ? op.norm->epsilon : 0);
}

void recordSelect(Recorder& recorder, const RowCall& call, const Slice& entries) {
    record(recorder, {"select", {workgroupFor(recorder, call.width)}}, call, entries, {}, 0);
}

}  // namespace qs::vulkan

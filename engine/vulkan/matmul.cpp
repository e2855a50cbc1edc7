#include "vulkan/matmul.h"

#include <algorithm>
#include <utility>

#include "base/arithmetic.h"
#include "vulkan/matmul_shapes.h"
#include "vulkan/packing.h"

namespace qs::vulkan {
namespace {

enum class Gating : uint8_t { None, Alongside, InResult };

/// As in shaders/include/product.glsl.
struct Parameters {
    Address weights = 0;
    Address gateWeights = 0;
    Address codebook = 0;
    Address input = 0;
    Address inputFactors = 0;
    Address bias = 0;
    Address gateBias = 0;
    Address residual = 0;
    Address out = 0;
    Address partials = 0;
    Address groupTable = 0;
    uint32_t tokens = 0;
    uint32_t columns = 0;
    uint32_t firstRow = 0;
    uint32_t rows = 0;
    uint32_t allRows = 0;
    uint32_t rowBytes = 0;
    uint32_t blocks = 0;
    uint32_t gateBits = 0;
    uint32_t shares = 1;
    uint32_t expertsAtHand = 0;
};

Parameters parametersOf(const graph::Weight& weight, int firstRow, int rows, int tokens) {
    return {.tokens = static_cast<uint32_t>(tokens),
            .columns = static_cast<uint32_t>(weight.columns),
            .firstRow = static_cast<uint32_t>(firstRow),
            .rows = static_cast<uint32_t>(rows),
            .allRows = static_cast<uint32_t>(weight.rows),
            .rowBytes = static_cast<uint32_t>(packedRowBytes(weight)),
            .blocks = packedBlocks(weight)};
}

Slice codebookIn(const Slice& codebooks, const graph::Weight& weight) {
    const CodebookPlace place = codebookOf(*weight.type);
    return codebooks.part(place.offset, place.bytes);
}

Groups flatGroups(size_t items, uint32_t itemsPerGroup) {
    const auto groups = static_cast<uint32_t>(divideUp<size_t>(items, itemsPerGroup));
    return {std::min(groups, maxGroups), divideUp(groups, maxGroups)};
}

/// A kernel knows one format, so a gate of another needs a product of its own.
Gating gatingOf(const graph::MatMul& op) {
    if (!op.gate) return Gating::None;
    return op.gate->weight.type == op.linear.weight.type ? Gating::Alongside : Gating::InResult;
}

ProductSize sizeOf(const graph::MatMul& op, int tokens, int rows) {
    return {op.linear.weight, tokens, gatingOf(op) == Gating::Alongside ? 2 * rows : rows};
}

void addResult(Recorder& recorder, const MatMulPart& part, Parameters& parameters) {
    parameters.bias = recorder.read(part.bias);
    parameters.gateBias = recorder.read(part.gateBias);
    parameters.residual = recorder.read(part.residual);
    parameters.out = recorder.write(part.out);
}

void recordInput(Recorder& recorder, const MatMulPart& part, InputForm form, const Slice& values,
                 const Slice& factors) {
    Parameters parameters = parametersOf(part.op.linear.weight, 0, 0, part.tokens);
    parameters.input = recorder.read(part.input);
    parameters.inputFactors = recorder.write(factors);
    parameters.out = recorder.write(values);
    const uint32_t threads = usualThreads(recorder.features());
    if (form == InputForm::Bytes) {
        recorder.dispatch({"input_bytes", {threads}}, parameters, flatGroups(values.size / 16, threads));
    } else {
        recorder.dispatch({"input_halves", {threads, termsOf(form)}}, parameters, flatGroups(part.tokens, 1));
    }
}

}  // namespace

size_t matMulScratchBytes(const graph::MatMul& op, int tokens, const Features& features) {
    const int rows = std::min(op.linear.weight.rows, mostProductRows);
    return std::max(scratchBytesUpTo(sizeOf(op, tokens, rows), features),
                    op.gate ? scratchBytesUpTo({op.gate->weight, tokens, rows}, features) : 0);
}

void MatMulRecorder::multiply(const MatMulPart& part) {
    if (!part.sameInput) inScratch_ = InputForm::Floats;
    const graph::MatMul& op = part.op;
    for (int row = 0; row < part.rows; row += mostProductRows) {
        MatMulPart piece = part;
        piece.firstRow += row;
        piece.rows = std::min(part.rows - row, mostProductRows);
        piece.weights = part.weights.from(row * packedRowBytes(op.linear.weight));
        if (op.gate) piece.gateWeights = part.gateWeights.from(row * packedRowBytes(op.gate->weight));
        if (gatingOf(op) == Gating::InResult) {
            const graph::MatMul gate = {op.input, *op.gate};
            record({gate,
                    part.tokens,
                    piece.firstRow,
                    piece.rows,
                    piece.gateWeights,
                    {},
                    true,
                    part.input,
                    {},
                    {},
                    {},
                    part.out,
                    part.routing});
        }
        record(piece);
    }
}

void MatMulRecorder::record(const MatMulPart& part) {
    const graph::Weight& weight = part.op.linear.weight;
    const ProductSize size = sizeOf(part.op, part.tokens, part.rows);
    const Routing* routing = part.routing;
    const ProductShape shape =
        routing ? routedShapeOf(size, *routing, recorder_.features()) : shapeOf(size, recorder_.features());
    const InputRoom room = inputRoom(shape.input, weight.columns, part.tokens);
    const bool converted = shape.input != InputForm::Floats;
    const Slice values = converted ? scratch_.part(0, room.values) : part.input;
    const Slice factors = converted ? scratch_.part(room.values, room.factors) : Slice();
    const Slice partials = shape.partialBytes > 0 ? scratch_.part(room.bytes(), shape.partialBytes) : Slice();
    if (std::exchange(inScratch_, shape.input) != shape.input && converted)
        recordInput(recorder_, part, shape.input, values, factors);

    Parameters parameters = parametersOf(weight, part.firstRow, part.rows, part.tokens);
    parameters.gateBits = static_cast<uint32_t>(gatingOf(part.op)) | static_cast<uint32_t>(part.op.activation)
                                                                         << 16;
    if (routing) {
        parameters.tokens = routing->groupSize;
        parameters.groupTable = recorder_.read(routing->table);
        parameters.expertsAtHand = routing->firstExpert | routing->endExpert << 16;
    }
    parameters.shares = shape.shares;
    parameters.weights = recorder_.read(part.weights);
    parameters.gateWeights = recorder_.read(part.gateWeights);
    parameters.codebook = recorder_.read(codebookIn(codebooks_, weight));
    parameters.input = recorder_.read(values);
    parameters.inputFactors = recorder_.read(factors);
    parameters.partials = recorder_.write(partials);
    if (!partials) addResult(recorder_, part, parameters);
    recorder_.dispatch(shape.kernel, parameters, shape.groups,
                       (routing ? routing->expectedPicks : part.tokens) * size.weightRows * weight.columns);
    if (!partials) return;

    const uint32_t threads = usualThreads(recorder_.features());
    parameters.partials = recorder_.read(partials);
    addResult(recorder_, part, parameters);
    recorder_.dispatch({"add_shares", {threads}}, parameters,
                       flatGroups(static_cast<size_t>(part.tokens) * part.rows, threads));
}

void MatMulRecorder::embed(const graph::Weight& table, int firstRow, int rows, const Slice& weights,
                           const Slice& entries, int tokens, const Slice& out) {
    Parameters parameters = parametersOf(table, firstRow, rows, tokens);
    parameters.weights = recorder_.read(weights);
    parameters.codebook = recorder_.read(codebookIn(codebooks_, table));
    parameters.input = recorder_.read(entries);
    parameters.out = recorder_.write(out);
    const uint32_t threads = std::max(64U, recorder_.features().subgroupSize);
    recorder_.dispatch(formatKernel("embed", *table.type, threads), parameters,
                       flatGroups(static_cast<size_t>(tokens) * runsOf(table.columns), threads));
}

}  // namespace qs::vulkan

#include "cpu/matmul.h"

#include <cstring>

#include "cpu/dispatch.h"

namespace qs::cpu {
namespace {

using graph::MatMul;
using graph::Weight;

// A task's results (these tokens by these rows) and its slice of the input fit the second-level cache
// together.
constexpr int maxPassTokens = 86 * tokenPadding;
constexpr int maxPanelTaskRows = 4 * panelRows;
constexpr int maxStreamTaskRows = 1024;

int paddedTokens(int tokens) {
    return tokens <= smallBatch ? tokens : roundUp(tokens, tokenPadding);
}

/// A weight with its kernel, and the input in the form that the kernel wants.
struct Factor {
    const Weight* weight = nullptr;
    const MatrixKernel* kernel = nullptr;
    uint8_t* input = nullptr;
};

/// The op's weight and its gate, which share one copy of the input if they can.
struct Factors {
    Factor main;
    Factor gate;

    Factors(const MatMul& op, int tokens, const KernelSet& kernels, Carver& shared) {
        const auto make = [&](const Weight& weight) {
            const FormatKernels& format = *findFormat(kernels, weight.type->type);
            Factor factor = {&weight, tokens <= smallBatch ? &format.small : &format.large, main.input};
            const InputLayout* layout = factor.kernel->input;
            if (!main.kernel || main.kernel->input != layout) {
                const size_t spans = divideUp(weight.columns, layout->spanColumns);
                factor.input = shared.take<uint8_t>(spans * paddedTokens(tokens) * layout->spanBytes);
            }
            return factor;
        };
        main = make(op.linear.weight);
        if (op.gate) gate = make(op.gate->weight);
    }
};

struct TaskScratch {
    uint8_t* panel;
    float* main;
    float* gate;

    TaskScratch(int tokens, Carver& carver) {
        const size_t results =
            std::max(paddedTokens(tokens) * maxPanelTaskRows, smallBatch * maxStreamTaskRows);
        panel = carver.take<uint8_t>(panelScratchBytes);
        main = carver.take<float>(results);
        gate = carver.take<float>(results);
    }
};

void prepareInput(const Factor& factor, const MatMulData& data, const Workspace& workspace) {
    const InputLayout& layout = *factor.kernel->input;
    const int columns = factor.weight->columns;
    const size_t stride = static_cast<size_t>(paddedTokens(data.tokens)) * layout.spanBytes;
    workspace.forRows(paddedTokens(data.tokens), columns, [&](size_t token) {
        uint8_t* spans = factor.input + token * layout.spanBytes;
        if (token < static_cast<size_t>(data.tokens))
            return layout.prepare(data.input + token * columns, columns, spans, stride);
        for (int first = 0; first < columns; first += layout.spanColumns, spans += stride) {
            std::memset(spans, 0, layout.spanBytes);
        }
    });
}

/// Enough tasks for threads of unequal speed to finish together, each long enough to stream well.
int rowsPerTask(const Weight& weight, bool small, int threads) {
    const int even = divideUp(weight.rows, 8 * threads);
    if (!small) return std::min(roundUp(even, panelRows), maxPanelTaskRows);
    const auto rowsIn = [&](size_t bytes) { return static_cast<int>(divideUp(bytes, weight.rowBytes())); };
    return std::min(roundUp(std::clamp(even, rowsIn(32 << 10), rowsIn(512 << 10)), 16), maxStreamTaskRows);
}

void runPass(const MatMul& op, const MatMulData& data, const Workspace& workspace) {
    Carver shared(workspace.shared);
    const Factors factors(op, data.tokens, workspace.kernels, shared);
    prepareInput(factors.main, data, workspace);
    if (op.gate && factors.gate.input != factors.main.input) prepareInput(factors.gate, data, workspace);

    const bool small = data.tokens <= smallBatch;
    const size_t width = op.linear.weight.rows;
    const int taskRows = rowsPerTask(op.linear.weight, small, workspace.team.size());
    workspace.team.share(divideUp(op.linear.weight.rows, taskRows), [&](int task, int thread) {
        Carver own(workspace.scratchOf(thread));
        const TaskScratch scratch(data.tokens, own);
        const int first = task * taskRows;
        const int rows = std::min(taskRows, op.linear.weight.rows - first);
        const auto multiply = [&](const Factor& factor, float* out) {
            const Weight& weight = *factor.weight;
            factor.kernel->multiply({weight.data + first * weight.rowBytes(), weight.data + weight.bytes(),
                                     weight.rowBytes(), rows, weight.columns, factor.input,
                                     paddedTokens(data.tokens), out, static_cast<size_t>(taskRows),
                                     scratch.panel});
        };
        multiply(factors.main, scratch.main);
        if (op.gate) multiply(factors.gate, scratch.gate);
        for (int token = 0; token < data.tokens; ++token) {
            const size_t at = token * width + first;
            float* gate = op.gate ? scratch.gate + token * taskRows : nullptr;
            if (data.gateBias)
                workspace.kernels.finishProduct(gate, data.gateBias + first, nullptr, nullptr, gate, rows);
            workspace.kernels.finishProduct(
                scratch.main + token * taskRows, data.bias ? data.bias + first : nullptr, gate,
                data.residual ? data.residual + at : nullptr, data.out + at, rows);
        }
    });
}

}  // namespace

ScratchSize matMulScratch(const MatMul& op, int maxTokens, const KernelSet& kernels) {
    ScratchSize size;
    for (const int most : {smallBatch, maxPassTokens}) {
        Carver shared;
        Carver perThread;
        const Factors factors(op, std::min(maxTokens, most), kernels, shared);
        const TaskScratch scratch(std::min(maxTokens, most), perThread);
        size.cover({shared.used(), perThread.used()});
    }
    return size;
}

void runMatMul(const MatMul& op, const MatMulData& data, const Workspace& workspace) {
    for (size_t first = 0; first < static_cast<size_t>(data.tokens); first += maxPassTokens) {
        const size_t at = first * op.linear.weight.rows;
        runPass(op,
                {data.input + first * op.linear.weight.columns, data.bias, data.gateBias,
                 data.residual ? data.residual + at : nullptr, data.out + at,
                 std::min<int>(maxPassTokens, data.tokens - first)},
                workspace);
    }
}

}  // namespace qs::cpu

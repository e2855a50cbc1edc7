#include "cpu/matmul.h"

#include "cpu/input_watcher.h"
#include "cpu/product.h"

namespace qs::cpu {
namespace {

using graph::MatMul;

ProductInput inputFor(const MatMul& op, int tokens, const KernelSet& kernels, Carver& shared) {
    return {op.linear.weight, op.gate ? &op.gate->weight : nullptr, tokens, kernels, shared};
}

void runPass(const MatMul& op, const MatMulData& data, const Workspace& workspace) {
    const int width = op.linear.weight.rows;
    const size_t columns = op.linear.weight.columns;
    Carver shared(workspace.shared);
    const ProductInput input = inputFor(op, data.tokens, workspace.kernels, shared);
    workspace.forRows(input.paddedTokens(), op.linear.weight.columns, [&](int token) {
        input.prepare(token, token < data.tokens ? data.input + token * columns : nullptr);
    });

    const int taskRows = input.rowsPerTask(width, workspace.team.size());
    workspace.team.share(divideUp(width, taskRows), [&](int task, int thread) {
        Carver own(workspace.scratchOf(thread));
        const ProductScratch scratch(data.tokens, own);
        const int first = task * taskRows;
        const int rows = std::min(taskRows, width - first);
        input.multiply(first, first, rows, taskRows, scratch);
        for (int token = 0; token < data.tokens; ++token) {
            const size_t at = static_cast<size_t>(token) * width + first;
            workspace.kernels.finish(scratch.main + token * taskRows,
                                     {.bias = advanced(data.bias, first),
                                      .gate = op.gate ? scratch.gate + token * taskRows : nullptr,
                                      .gateBias = advanced(data.gateBias, first),
                                      .activation = op.activation,
                                      .residual = advanced(data.residual, at)},
                                     data.out + at, rows);
        }
    });
}

void showInputs(const MatMul& op, const MatMulData& data, const Workspace& workspace) {
    std::vector<InputWatcher::Row> rows(data.tokens);
    for (size_t token = 0; token < rows.size(); ++token)
        rows[token] = {data.input + token * op.linear.weight.columns, 0};
    for (const graph::Linear* part : {&op.linear, op.gate ? &*op.gate : nullptr}) {
        if (part && part->weight.firstRow == 0) workspace.watcher->see(part->weight, 1, rows, workspace.team);
    }
}

}  // namespace

ScratchSize matMulScratch(const MatMul& op, int maxTokens, const KernelSet& kernels) {
    ScratchSize size;
    for (const int most : {smallBatch, maxPassTokens}) {
        Carver shared;
        Carver perThread;
        inputFor(op, std::min(maxTokens, most), kernels, shared);
        const ProductScratch scratch(std::min(maxTokens, most), perThread);
        size.cover({shared.used(), perThread.used()});
    }
    return size;
}

void runMatMul(const MatMul& op, const MatMulData& data, const Workspace& workspace) {
    if (workspace.watcher) showInputs(op, data, workspace);
    // A small batch gives the bits of single tokens, however many rows each of them makes.
    const int most = data.tokens <= smallBatch * op.heads ? smallBatch : maxPassTokens;
    for (size_t first = 0; first < static_cast<size_t>(data.tokens); first += most) {
        const size_t at = first * op.linear.weight.rows;
        runPass(op,
                {data.input + first * op.linear.weight.columns, data.bias, data.gateBias,
                 advanced(data.residual, at), data.out + at, std::min<int>(most, data.tokens - first)},
                workspace);
    }
}

}  // namespace qs::cpu

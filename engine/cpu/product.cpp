#include "cpu/product.h"

#include <cstring>

#include "cpu/dispatch.h"

namespace qs::cpu {
namespace {

using graph::Weight;

constexpr int maxPanelTaskRows = 4 * panelRows;
constexpr int maxStreamTaskRows = 1024;

int padded(int tokens) {
    return tokens <= smallBatch ? tokens : roundUp(tokens, tokenPadding);
}

}  // namespace

ProductScratch::ProductScratch(int tokens, Carver& carver) {
    const size_t results = std::max(padded(tokens) * maxPanelTaskRows, smallBatch * maxStreamTaskRows);
    panel = carver.take<uint8_t>(panelScratchBytes);
    main = carver.take<float>(results);
    gate = carver.take<float>(results);
}

ProductInput::ProductInput(const Weight& main, const Weight* gate, int tokens, const KernelSet& kernels,
                           Carver& shared)
    : tokens_(tokens) {
    const auto make = [&](const Weight& weight) {
        const FormatKernels& format = *findFormat(kernels, weight.type->type);
        Factor factor = {&weight, tokens <= smallBatch ? &format.small : &format.large, main_.input};
        const InputLayout* layout = factor.kernel->input;
        if (!main_.kernel || main_.kernel->input != layout) {
            const size_t spans = divideUp(weight.columns, layout->spanColumns);
            factor.input = shared.take<uint8_t>(spans * padded(tokens) * layout->spanBytes);
        }
        return factor;
    };
    main_ = make(main);
    if (gate) gate_ = make(*gate);
}

int ProductInput::paddedTokens() const {
    return padded(tokens_);
}

void ProductInput::prepare(int token, const float* row) const {
    prepare(main_, token, row);
    if (gate_.weight && gate_.input != main_.input) prepare(gate_, token, row);
}

void ProductInput::prepare(const Factor& factor, int token, const float* row) const {
    const InputLayout& layout = *factor.kernel->input;
    const int columns = factor.weight->columns;
    const size_t stride = static_cast<size_t>(paddedTokens()) * layout.spanBytes;
    uint8_t* spans = factor.input + token * layout.spanBytes;
    if (token < tokens_) return layout.prepare(row, columns, spans, stride);
    for (int first = 0; first < columns; first += layout.spanColumns, spans += stride)
        std::memset(spans, 0, layout.spanBytes);
}

int ProductInput::rowsPerTask(int rows, int threads) const {
    const int even = divideUp(rows, 8 * threads);
    if (tokens_ > smallBatch) return std::min(roundUp(even, panelRows), maxPanelTaskRows);
    const auto rowsIn = [&](size_t bytes) {
        return static_cast<int>(divideUp(bytes, main_.weight->rowBytes()));
    };
    return std::min(roundUp(std::clamp(even, rowsIn(32 << 10), rowsIn(512 << 10)), 16), maxStreamTaskRows);
}

void ProductInput::multiply(int firstRow, int firstGateRow, int rows, int stride,
                            const ProductScratch& scratch) const {
    const auto run = [&](const Factor& factor, int first, float* out) {
        const Weight& weight = *factor.weight;
        factor.kernel->multiply({weight.data + first * weight.rowBytes(), weight.data + weight.bytes(),
                                 weight.rowBytes(), rows, weight.columns, factor.input, paddedTokens(), out,
                                 static_cast<size_t>(stride), scratch.panel});
    };
    run(main_, firstRow, scratch.main);
    if (gate_.weight) run(gate_, firstGateRow, scratch.gate);
}

}  // namespace qs::cpu

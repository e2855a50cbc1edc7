#pragma once

// The steps of a matrix product, which plain layers and experts put together in their own ways.

#include "cpu/workspace.h"
#include "graph/ops.h"

namespace qs::cpu {

/// A task's results (these tokens by its rows) and its slice of the input fit the second-level cache
/// together.
constexpr int maxPassTokens = 86 * tokenPadding;

/// A thread's room for one task of a product.
struct ProductScratch {
    ProductScratch(int tokens, Carver& carver);

    uint8_t* panel;
    float* main;
    float* gate;
};

/// Up to maxPassTokens tokens in the form that the kernels of a weight and its gate want. The two share one
/// copy if they can.
class ProductInput {
public:
    ProductInput(const graph::Weight& main, const graph::Weight* gate, int tokens, const KernelSet& kernels,
                 Carver& shared);

    int tokens() const { return tokens_; }
    /// Each of these must be prepared. Those past tokens() take no row.
    int paddedTokens() const;
    void prepare(int token, const float* row) const;

    /// Of `rows` in all: enough tasks for threads of unequal speed to finish together, each long enough to
    /// stream well.
    int rowsPerTask(int rows, int threads) const;
    /// Leaves a token's results `stride` after those of the one before. That is at most rowsPerTask(), and
    /// for a large batch a multiple of panelRows.
    void multiply(int firstRow, int firstGateRow, int rows, int stride, const ProductScratch& scratch) const;

private:
    struct Factor {
        const graph::Weight* weight = nullptr;
        const MatrixKernel* kernel = nullptr;
        uint8_t* input = nullptr;
    };

    void prepare(const Factor& factor, int token, const float* row) const;

    int tokens_;
    Factor main_;
    Factor gate_;
};

}  // namespace qs::cpu

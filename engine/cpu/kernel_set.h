#pragma once

// The CPU's inner loops, compiled once per instruction set. All of them are single-threaded.
// This header is included by code built for newer CPUs, so it holds plain data and no inline functions.

#include <cstddef>
#include <cstdint>

#include "graph/activation.h"
#include "graph/cache_types.h"
#include "quant/types.h"

namespace qs::cpu {

/// Up to this many tokens take the path of a single one, and give the same bits.
constexpr int smallBatch = 8;
/// Larger batches are padded with zero rows to a multiple of this.
constexpr int tokenPadding = 6;
/// Larger batches take weight rows this many at a time.
constexpr int panelRows = 32;
constexpr size_t panelScratchBytes = 40 << 10;

/// How a kernel wants its input: each row is cut into spans, stored as [span][token].
struct InputLayout {
    int spanColumns;
    int spanBytes;
    /// Converts one row. Its spans go `stride` bytes apart.
    void (*prepare)(const float* row, int columns, uint8_t* spans, size_t stride);
};

/// out[token * outStride + row] = the dot product of that token and that weight row.
struct Product {
    const uint8_t* weights;     ///< The first of `rows` rows.
    const uint8_t* weightsEnd;  ///< The end of the whole tensor; nothing from here on is read.
    size_t rowBytes;
    int rows;
    int columns;
    const uint8_t* input;
    int tokens;
    float* out;
    size_t outStride;
    uint8_t* scratch;
};

struct MatrixKernel {
    const InputLayout* input;
    void (*multiply)(const Product& product);
};

struct FormatKernels {
    quant::Type type;
    MatrixKernel small;
    MatrixKernel large;  ///< Needs padded tokens, panelScratchBytes, and room in `out` for whole panels.
    quant::Unpack decode;
};

/// The cache comes in tiles of this many positions.
constexpr int keyTile = 64;

/// One head's keys or values. A tile of keys is [dimension][position], and one of values
/// [position][dimension]. With 4 bits, two of those lines share their bytes, the first in the low halves. A
/// quantized tile ends with its f16 scales, as [block][position].
struct CachedTiles {
    uint8_t* bytes;
    size_t tileBytes;
    int bits;
    int width;  ///< For values, a multiple of 16.
    int count;  ///< Of tiles. Later positions start again at the first.
};

/// What a row's scores take beyond the keys; see graph::Attention. Either may be null.
struct RowExtras {
    const float* biases;
    const float* mask;
};

/// Softmax attention of some query rows to positions [begin, end) of one cached head, left unnormalised.
struct AttentionTask {
    const float* queries;  ///< [row][keys.width], already scaled and turned.
    const int* limits;     ///< Per row, the position after the last that it sees.
    int rows;
    int window;               ///< How many positions a row sees at most.
    float softCap;            ///< 0 for none.
    const RowExtras* extras;  ///< Per row; null if there are none.
    int biasCount;
    int blockSize;
    CachedTiles keys;
    CachedTiles values;
    int begin;  ///< A multiple of keyTile.
    int end;
    float* sums;     ///< Out, [row][values.width]: the values, weighted by exp(score - maximum).
    float* maxima;   ///< Out, per row.
    float* totals;   ///< Out, per row: the sum of those weights.
    float* scratch;  ///< 16 floats per row.
};

/// What becomes of a run of values, in this order. A step whose pointer is null or whose cap is 0 is left
/// out.
struct Finish {
    const float* bias = nullptr;
    const float* gate = nullptr;
    const float* gateBias = nullptr;
    graph::Activation activation = graph::Activation::Silu;
    graph::GateCaps caps = {};
    float scale = 1;
    float softCap = 0;
    const float* residual = nullptr;
};

struct Norm {
    const float* gain = nullptr;
    float epsilon = 0;
    float scale = 1;
    const float* residual = nullptr;
};

/// One token through some columns of a graph::Convolution.
struct ConvolutionStep {
    const float* in;
    const float* taps;  ///< [tap][column]
    float* history;     ///< [earlier input][column]
    size_t stride;      ///< From line to line in both.
    int tapCount;
    int dilation;
    const float* tokenTaps;  ///< For all these columns; may be null.
    int columns;
    bool appliesSilu;
    float* out;
};

/// One token through some columns of one head of a graph::DeltaRule.
struct DeltaStep {
    const float* query;
    const float* key;
    const float* values;
    float* state;  ///< [headSize][columns]
    int headSize;
    int columns;  ///< A multiple of 16.
    float decay;
    float strength;
    float* out;
};

/// Of a run of numbers. The sums are of powers of the distance from the mean, which keeps their precision
/// when the mean is large.
template <class Sum>
struct Moments {
    uint64_t count;
    uint64_t zeros;
    Sum min;
    Sum max;
    Sum mean;  ///< Not finite if any number is not, and then the rest means nothing.
    Sum squares;
    Sum cubes;
    Sum fourths;
};

/// Each bin has this many counters, used in turn, so that a run of equal values does not wait on one.
constexpr int countersPerBin = 8;

/// A number from low to high goes to bin (number - low) * scale, and any other to bin `outside`.
template <class Sum>
struct Bins {
    Sum low;
    Sum high;
    Sum scale;
    int outside;
};

/// Sums over two runs of numbers, a and b.
struct PairSums {
    double squaresA;
    double squaresB;
    double products;
    double squaredErrors;  ///< Of b - a.
    double largestError;
};

/// What two rows of logits give, each lowered by its peak: p = e^(reference - its peak), and q likewise.
struct SoftmaxSums {
    float referencePeak;
    float variantPeak;
    double referenceTotal;  ///< The sum of p.
    double variantTotal;
    double weightedGap;  ///< The sum of p * (ln p - ln q).
};

struct KernelSet {
    const char* name;
    const FormatKernels* formats;
    size_t formatCount;
    void (*attend)(const AttentionTask& task);
    /// In these two, `out` may be any of the inputs.
    void (*finish)(const float* in, const Finish& steps, float* out, int count);
    void (*rmsNorm)(const float* in, const Norm& norm, float* out, int count);
    float (*dot)(const float* a, const float* b, int count);
    void (*convolve)(const ConvolutionStep& step);
    void (*applyDeltaRule)(const DeltaStep& step);
    /// Turns the first 2 * pairs values of a head; `angles` holds the cosines, then the sines.
    void (*rotate)(float* head, const float* angles, int pairs, bool adjacent);
    /// The sum of e^(value - offset).
    float (*sumExponentials)(const float* values, int count, float offset);
    void (*toHalves)(const float* in, uint16_t* out, int count);
    /// Scales `count` values, pads them to the coding's width, and turns them as it asks, which is its own
    /// inverse. `out` may be `in`.
    void (*hadamard)(const float* in, int count, float factor, const graph::CacheCoding& coding, float* out);
    /// Writes a byte for each code, and returns their scale.
    float (*quantizeBlock)(const float* block, const graph::CacheCoding& coding, int8_t* codes);

    /// For surveying tensors; see kernels/survey.h.
    Moments<double> (*measure)(const float* values, int count);
    void (*countBins)(const float* values, int count, const Bins<double>& bins, uint32_t* counters);
    void (*keepLargest)(const float* values, int count, uint32_t* keys);

    /// For comparing variants. A number that is not finite makes the sums so.
    PairSums (*sumPairs)(const float* a, const float* b, int count);
    SoftmaxSums (*sumSoftmaxes)(const float* reference, const float* variant, int count);

    /// For measuring the machine: reads whole cache lines, or does rounds * probeMultiplyAdds in registers.
    void (*probeMemory)(const uint8_t* bytes, size_t count);
    void (*probeArithmetic)(int rounds);
    void (*probeFloats)(int rounds);  ///< A quarter as many.
    int probeMultiplyAdds;
};

extern const KernelSet scalarKernels;
extern const KernelSet avx2Kernels;
extern const KernelSet avxVnniKernels;
extern const KernelSet avx512Kernels;
extern const KernelSet neonKernels;

}  // namespace qs::cpu

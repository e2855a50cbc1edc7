#pragma once

// The formats' own definitions, which take the scale from a block's extremes and search nothing. That is too
// little work to repay moving whole blocks into lanes, so only the extremes go there.

#include "encode/kernels/scale_fit.h"
#include "quant/formats/linear.h"

namespace qs::encode {
namespace {

/// Keeps NaN, so that a damaged weight shows in its block.
QS_INLINE Ints storedBits(Floats value) {
    return halfBits(min(splat(largestHalf), max(splat(-largestHalf), value)));
}

QS_INLINE void writeShort(uint8_t* bytes, int bits) {
    const auto number = static_cast<uint16_t>(bits);
    std::memcpy(bytes, &number, sizeof number);
}

/// For each block, what is left when `merge` takes its weights together, two ranges at a time.
template <class Merge>
QS_INLINE Range extremesOf(const Batch& batch, Merge merge) {
    Floats least[lanes] = {};
    Floats greatest[lanes] = {};
    for (int lane = 0; lane < batch.blockCount; ++lane) {
        const auto rangeAt = [&](int at) QS_LAMBDA {
            const auto weights = read<Floats>(batch.weightsOf(lane) + at);
            return Range{weights, weights};
        };
        Range range = rangeAt(0);
        unroll<32 / lanes - 1>([&](int part)
                                   QS_LAMBDA { range = merge(range, rangeAt((part + 1) * lanes)); });
        least[lane] = range.least;
        greatest[lane] = range.greatest;
    }
    transpose(least);
    transpose(greatest);
    Range range = {least[0], greatest[0]};
    unroll<lanes - 1>([&](int row)
                          QS_LAMBDA { range = merge(range, Range{least[row + 1], greatest[row + 1]}); });
    return range;
}

/// The one whose bits make the greater number, so that a NaN can win.
template <class Numbers>
QS_INLINE Floats greaterAs(Floats a, Floats b) {
    const auto first = __builtin_bit_cast(Numbers, a);
    const auto second = __builtin_bit_cast(Numbers, b);
    return __builtin_bit_cast(Floats, first > second ? first : second);
}

/// Each block's weight of largest magnitude, with its sign; the first of equals. A NaN wins.
QS_INLINE Floats peaksOf(const Batch& batch) {
    // Unsigned bits favour negative weights, and signed bits positive ones.
    const auto [low, high] = extremesOf(batch, [](const Range& a, const Range& b) QS_LAMBDA {
        return Range{greaterAs<Words>(a.least, b.least), greaterAs<Ints>(a.greatest, b.greatest)};
    });
    const Floats peaks = bitsOf(abs(high)) > bitsOf(abs(low)) ? high : low;
    const Ints isTie = high == -low;
    if (!any(isTie)) return peaks;
    Floats firsts = peaks;
    for (int lane = 0; lane < batch.blockCount; ++lane) {
        if (!isTie[lane]) continue;
        const float* weight = batch.weightsOf(lane);
        while (*weight != high[lane] && *weight != low[lane]) ++weight;
        firsts[lane] = *weight;
    }
    return firsts;
}

/// The whole parts of what `level` makes of 16 weights.
template <class ToLevel>
QS_INLINE SixteenBytes sixteenCodes(const float* weights, ToLevel level) {
    Ints codes[16 / lanes];
    unroll<16 / lanes>(
        [&](int part) QS_LAMBDA { codes[part] = truncated(level(read<Floats>(weights + part * lanes))); });
    return narrowed(codes);
}

QS_INLINE void roundBatch(quant::Q8_0 format, const Batch& batch) {
    const Range range = extremesOf(batch, [](const Range& a, const Range& b) QS_LAMBDA {
        return Range{{}, greaterAs<Ints>(abs(a.greatest), abs(b.greatest))};
    });
    const Floats scales = range.greatest / 127;
    const Floats inverses = reciprocal(scales);
    const Ints scaleBits = storedBits(scales);
    uint8_t* block = batch.output(format.bytes);
    for (int lane = 0; lane < batch.blockCount; ++lane, block += format.bytes) {
        writeShort(block, scaleBits[lane]);
        unroll<2>([&](int half) QS_LAMBDA {
            const SixteenBytes codes =
                sixteenCodes(batch.weightsOf(lane) + 16 * half, [&](Floats weights) QS_LAMBDA {
                    // The float just below a half sends ties away from zero, and nothing else across.
                    return weights * inverses[lane] + withSignOf(weights, 0x1.FFFFFEp-2F);
                });
            std::memcpy(block + 2 + 16 * half, &codes, sizeof codes);
        });
    }
}

template <int bits, bool withOffset>
QS_INLINE void roundBatch(quant::NibbleBlocks<bits, withOffset>, const Batch& batch) {
    using Format = quant::NibbleBlocks<bits, withOffset>;
    Floats origins = {};
    Floats scales;
    if constexpr (withOffset) {
        const Range range = extremesOf(batch, [](const Range& a, const Range& b) QS_LAMBDA {
            return Range{min(a.least, b.least), max(a.greatest, b.greatest)};
        });
        origins = range.least;
        scales = (range.greatest - origins) / static_cast<float>(Format::maxCode);
    } else {
        // The peak takes code 0, which lies one step further from zero than the last code.
        scales = peaksOf(batch) / static_cast<float>(-Format::zero);
    }
    const Floats inverses = reciprocal(scales);
    const Ints scaleBits = storedBits(scales);
    const Ints originBits = storedBits(origins);
    uint8_t* block = batch.output(Format::bytes);
    for (int lane = 0; lane < batch.blockCount; ++lane, block += Format::bytes) {
        SixteenBytes codes[2];
        unroll<2>([&](int half) QS_LAMBDA {
            codes[half] = sixteenCodes(batch.weightsOf(lane) + 16 * half, [&](Floats weights) QS_LAMBDA {
                const Floats level = (withOffset ? weights - origins[lane] : weights) * inverses[lane];
                return min(level + (Format::zero + 0.5F), splat(Format::maxCode));
            });
            if constexpr (bits == 5) {
                writeShort(block + Format::fifthBitsAt + 2 * half, topBits(codes[half] << 3));
            }
        });
        writeShort(block, scaleBits[lane]);
        if constexpr (withOffset) writeShort(block + 2, originBits[lane]);
        const SixteenBytes nibbles = (codes[0] & 15) | codes[1] << 4;
        std::memcpy(block + Format::nibblesAt, &nibbles, sizeof nibbles);
    }
}

}  // namespace
}  // namespace qs::encode

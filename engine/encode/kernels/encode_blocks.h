#pragma once

// Which search each format takes.

#include <concepts>

#include "encode/kernels/lattice_fit.h"
#include "encode/kernels/offset_fit.h"
#include "encode/kernels/packing.h"
#include "encode/kernels/rounding.h"

namespace qs::encode {
namespace {

template <class Format>
using LevelsOf = WholeLevels<-Format::zero, Format::maxCode - Format::zero>;
using SixBitSteps = WholeLevels<-32, 31>;

template <int bits, bool withOffset>
void choose(quant::NibbleBlocks<bits, withOffset> format, const Search& search, const Group& block,
            Coded<32>& coded) {
    using Levels = LevelsOf<decltype(format)>;
    if constexpr (withOffset) {
        searchLine<Levels>(search, block, coded);
    } else {
        searchScale(search, Levels(), block, coded);
    }
}
inline void choose(quant::IQ4_NL, const Search& search, const Group& block, Coded<32>& coded) {
    searchScale(search, Iq4Levels(), block, coded);
}
inline void choose(quant::IQ4_XS, const Search& search, const Group& block, Coded<256>& coded) {
    searchSteps<SixBitSteps, 32>(search, Iq4Levels(), block, coded);
}
inline void choose(quant::Q2_K, const Search& search, const Group& block, Coded<256>& coded) {
    searchLineSteps<WholeLevels<0, 15>, 16, LevelsOf<quant::Q2_K>>(search, block, coded);
}
inline void choose(quant::Q3_K, const Search& search, const Group& block, Coded<256>& coded) {
    searchSteps<SixBitSteps, 16>(search, LevelsOf<quant::Q3_K>(), block, coded);
}
template <int bits>
void choose(quant::SixBitScaled<bits> format, const Search& search, const Group& block, Coded<256>& coded) {
    searchLineSteps<WholeLevels<0, 63>, 32, LevelsOf<decltype(format)>>(search, block, coded);
}
inline void choose(quant::Q6_K, const Search& search, const Group& block, Coded<256>& coded) {
    searchSteps<WholeLevels<-128, 127>, 16>(search, LevelsOf<quant::Q6_K>(), block, coded);
}

template <class Format>
    requires std::derived_from<Format, quant::SignedLattice<Format::group, Format::zero>>
void choose(Format, const Search& search, const Group& block, Coded<256>& coded) {
    using enum quant::Type;
    constexpr quant::Type type = Format::layout.type;
    constexpr int pointSize = type == IQ3_XXS || type == IQ3_S ? 4 : 8;
    LatticeSearch<pointSize>(search, Format::group, block).run(type != IQ2_S && type != IQ3_S, coded);
}

template <class Format>
[[gnu::noinline]] void searchBlocks(const Job& job) {
    constexpr int size = Format::layout.blockSize;
    constexpr int blockBytes = Format::layout.blockBytes;
    Floats weights[size];
    Floats costs[size];
    for (Floats& cost : costs) cost = splat(1);
    Coded<size> coded;
    Ints bytes[roundUp(blockBytes, 4)] = {};
    forEachBatch<size>(job, [&](const Batch& batch) QS_LAMBDA {
        loadWeights(batch, weights);
        if (job.importance) loadImportance(batch, costs);
        choose(Format(), job.search, {weights, costs, size}, coded);
        pack(Format(), coded, bytes);
        storeBlocks<blockBytes>(batch, bytes);
    });
}

template <class Format>
[[gnu::noinline]] void roundBlocks(const Job& job) {
    forEachBatch<32>(job, [](const Batch& batch) QS_LAMBDA { roundBatch(Format(), batch); });
}

template <class Format>
void encodeAs(const Job& job) {
    if constexpr (std::same_as<Format, quant::Q8_0>) {
        roundBlocks<Format>(job);
    } else if constexpr (requires { Format::fifthBitsAt; }) {
        job.importance ? searchBlocks<Format>(job) : roundBlocks<Format>(job);
    } else {
        searchBlocks<Format>(job);
    }
}

template <class... Formats>
void encodeAsOneOf(const Job& job) {
    ((job.search.type == Formats::layout.type ? encodeAs<Formats>(job) : void()), ...);
}

inline void encodeBlocks(const Job& job) {
    using namespace quant;
    encodeAsOneOf<Q8_0, Q4_0, Q4_1, Q5_0, Q5_1, Q2_K, Q3_K, Q4_K, Q5_K, Q6_K, IQ4_NL, IQ4_XS, IQ3_XXS, IQ3_S,
                  IQ2_XXS, IQ2_XS, IQ2_S>(job);
}

}  // namespace
}  // namespace qs::encode

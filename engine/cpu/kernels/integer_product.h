#pragma once

// Block formats times input rounded to bytes.

#include "cpu/kernels/byte_input.h"

namespace qs::cpu {

/// How a panel deals with the code that stands for zero.
enum class Zero {
    InOffsets,  ///< It is part of each group's offset, which costs a multiplication.
    Centred,    ///< It is `centre`, and the sums start from what cancels that.
    Absent      ///< The codes are signed.
};

/// The weights of a panel over one span, transposed so that each 32-bit lane is a row. `Dot` takes a group.
template <class V, int group, Zero zero, class Dot>
struct IntegerPanel {
    using Code = typename Dot::Code;
    using Input = GroupedSpan<std::make_signed_t<Code>, group, zero == Zero::Centred>;
    static constexpr int columns = spanSize;
    static constexpr int rows = V::tileVectors * floatLanes;
    static constexpr int tokens = V::tileTokens;
    static constexpr int perLane = 4 / sizeof(Code);

    /// One row's span, as its format unpacks it.
    struct alignas(cacheLine) Row {
        Code codes[spanSize];
        float scales[floatLanes];
        float offsets[floatLanes];
    };

    alignas(cacheLine) uint32_t codes[spanSize / perLane][rows];
    float scales[floatLanes][rows];
    float offsets[floatLanes][rows];

    /// Takes 16 rows as rows `first` and up.
    void fill(const Row* from, int first) {
        for (int lane = 0; lane < spanSize / perLane; lane += floatLanes)
            transpose<V>(from->codes + lane * perLane, sizeof(Row), &codes[lane][first], sizeof codes[0]);
        transpose<V>(from->scales, sizeof(Row), &scales[0][first], sizeof scales[0]);
        if constexpr (zero == Zero::InOffsets)
            transpose<V>(from->offsets, sizeof(Row), &offsets[0][first], sizeof offsets[0]);
    }

    QS_INLINE void accumulate(const Input* input, int columnCount,
                              typename V::Floats (&sums)[tokens][V::tileVectors]) const {
        constexpr int steps = group / perLane;
        for (int g = 0; g < columnCount / group; ++g) {
            const auto groupOf = [&](int token) QS_LAMBDA -> auto& { return input[token].groups[g]; };
            Dot dots[tokens][V::tileVectors];
            if constexpr (zero == Zero::Centred) {
                forEachPair<tokens, V::tileVectors>(
                    [&](int t, int v) QS_LAMBDA { dots[t][v].sums = V::splat32(&groupOf(t).sum); });
            }
            unroll<steps>([&](int step) QS_LAMBDA {
                typename V::Ints weights[V::tileVectors];
                unroll<V::tileVectors>(
                    [&](int v) QS_LAMBDA { weights[v] = V::load(&codes[g * steps + step][v * floatLanes]); });
                unroll<tokens>([&](int t) QS_LAMBDA {
                    const auto lane = V::splat32(groupOf(t).values + perLane * step);
                    unroll<V::tileVectors>([&](int v) QS_LAMBDA { dots[t][v].add(step, weights[v], lane); });
                });
            });
            forEachPair<tokens, V::tileVectors>([&](int t, int v) QS_LAMBDA {
                if constexpr (zero == Zero::InOffsets) {
                    sums[t][v] = V::fma(V::loadFloats(&offsets[g][v * floatLanes]), V::splat(groupOf(t).sum),
                                        sums[t][v]);
                }
                const auto scale = V::loadFloats(&scales[g][v * floatLanes]) * V::splat(groupOf(t).scale);
                sums[t][v] = V::fma(V::toFloats(dots[t][v].total()), scale, sums[t][v]);
            });
        }
    }
};

/// What the matrix kernels need of a block format.
template <class V, class Format>
struct IntegerProduct {
    using Floats = typename V::Floats;
    static constexpr int group = Format::group;
    static constexpr int rowsAtOnce = V::rowsAtOnce;
    using PanelDot = typename V::template PanelDot<Format::maxCode, group / 4>;
    using RowDot = typename V::template Dot<Format::maxCode, spanParts>;
    static constexpr Zero zero = Format::hasOffsets                          ? Zero::InOffsets
                                 : std::is_signed_v<typename PanelDot::Code> ? Zero::Absent
                                 : V::fullByteDot                            ? Zero::Centred
                                                                             : Zero::InOffsets;
    static constexpr bool rowsHaveOffsets = Format::hasOffsets || Format::zero != RowDot::bias;
    using Panel = IntegerPanel<V, group, zero, PanelDot>;
    using SmallInput = InterleavedSpan<group>;
    static constexpr const InputLayout* smallLayout = &byteInput<V, SmallInput>;
    static constexpr const InputLayout* largeLayout = &byteInput<V, typename Panel::Input>;
    static constexpr int spanBytes = spanSize / Format::layout.blockSize * Format::layout.blockBytes;

    static void unpack(const uint8_t* __restrict span, typename Panel::Row& row) {
        typename V::Ints codes[spanParts];
        quant::spanCodes<V, Format>(span, codes);
        unroll<spanParts>([&](int part) QS_LAMBDA {
            if constexpr (zero == Zero::Centred)
                codes[part] = codes[part] + V::splatWord(quant::eachByte(centre - Format::zero));
            if constexpr (zero == Zero::Absent) codes[part] = quant::signedLevels<V, Format>(codes[part]);
            if constexpr (Panel::perLane == 2) {
                V::storeWidened(row.codes + part * vectorBytes, codes[part]);
            } else {
                V::store(row.codes + part * vectorBytes, codes[part]);
            }
        });
        const Floats scales = Format::template scales<V>(span);
        V::store(row.scales, scales);
        if constexpr (zero == Zero::InOffsets) V::store(row.offsets, offsetsFor<PanelDot>(span, scales));
    }

    using Head = quant::SpanCodes<V, Format>;

    /// One row's span in registers, in the order of an InterleavedSpan.
    struct Span {
        typename V::Ints codes[spanParts];
        Floats scales;
        Floats offsets;

        QS_INLINE void load(const uint8_t* span, const Head& head) {
            const Floats perGroup = Format::template scales<V>(span);
            scales = V::template spread<group>(perGroup);
            if constexpr (rowsHaveOffsets) offsets = offsetsFor<RowDot>(span, perGroup);
            head.unpack(span, codes);
            V::interleaveRuns(codes);
        }

        QS_INLINE Floats accumulate(const SmallInput& input, Floats sums) const {
            RowDot dot;
            unroll<spanParts>([&](int part)
                                  QS_LAMBDA { dot.add(part, codes[part], V::load(input.bytes[part])); });
            if constexpr (rowsHaveOffsets)
                sums = V::template fmaGroups<group>(offsets, V::loadFloats(input.sums), sums);
            return V::template fmaGroups<group>(V::template joinRuns<group>(dot.total()),
                                                scales * V::loadFloats(input.scales), sums);
        }
    };

private:
    /// The offset that also stands in for the format's zero.
    template <class Dot>
    QS_INLINE static Floats offsetsFor(const uint8_t* span, const Floats& scales) {
        if constexpr (Format::hasOffsets) {
            static_assert(Format::zero == Dot::bias);
            return Format::template offsets<V>(span);
        } else {
            return scales * V::splat(Dot::bias - Format::zero);
        }
    }
};

}  // namespace qs::cpu

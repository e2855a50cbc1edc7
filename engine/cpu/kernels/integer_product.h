#pragma once

// Block formats times input rounded to bytes.

#include "cpu/kernels/byte_input.h"

namespace qs::cpu {

/// The weights of a panel over one span, transposed so that each 32-bit lane is a row. `Dot` takes a group.
/// A centred panel has no offsets, which saves a multiplication per group.
template <class V, int group, bool centred, class Dot>
struct IntegerPanel {
    using Input = GroupedSpan<group, centred>;
    static constexpr int columns = spanSize;
    static constexpr int rows = V::tileVectors * floatLanes;

    /// One row's span, as its format unpacks it.
    struct alignas(cacheLine) Row {
        uint8_t codes[spanSize];
        float scales[floatLanes];
        float offsets[floatLanes];
    };

    alignas(cacheLine) uint32_t codes[spanSize / 4][rows];
    float scales[floatLanes][rows];
    float offsets[floatLanes][rows];

    /// Takes 16 rows as rows `first` and up.
    void fill(const Row* from, int first) {
        for (int part = 0; part < spanParts; ++part) {
            transpose<V>(from->codes + part * vectorBytes, sizeof(Row), &codes[part * floatLanes][first],
                         sizeof codes[0]);
        }
        transpose<V>(from->scales, sizeof(Row), &scales[0][first], sizeof scales[0]);
        if constexpr (!centred)
            transpose<V>(from->offsets, sizeof(Row), &offsets[0][first], sizeof offsets[0]);
    }

    QS_INLINE void accumulate(const Input* input, int columnCount,
                              typename V::Floats (&sums)[V::tileTokens][V::tileVectors]) const {
        for (int g = 0; g < columnCount / group; ++g) {
            const auto groupOf = [&](int token) QS_LAMBDA -> auto& {
                return input[token].groups[g];
            };
            Dot dots[V::tileTokens][V::tileVectors];
            if constexpr (centred) {
                unroll<V::tileTokens>([&](int t) QS_LAMBDA {
                    unroll<V::tileVectors>([&](int v)
                                               QS_LAMBDA { dots[t][v].sums = V::splat32(&groupOf(t).sum); });
                });
            }
            unroll<group / 4>([&](int step) QS_LAMBDA {
                typename V::Ints weights[V::tileVectors];
                unroll<V::tileVectors>([&](int v) QS_LAMBDA {
                    weights[v] = V::load(&codes[g * (group / 4) + step][v * floatLanes]);
                });
                unroll<V::tileTokens>([&](int t) QS_LAMBDA {
                    const auto four = V::splat32(groupOf(t).bytes + 4 * step);
                    unroll<V::tileVectors>([&](int v) QS_LAMBDA { dots[t][v].add(weights[v], four); });
                });
            });
            unroll<V::tileTokens>([&](int t) QS_LAMBDA {
                unroll<V::tileVectors>([&](int v) QS_LAMBDA {
                    if constexpr (!centred) {
                        sums[t][v] = V::fma(V::loadFloats(&offsets[g][v * floatLanes]),
                                            V::splat(groupOf(t).sum), sums[t][v]);
                    }
                    const auto scale = V::loadFloats(&scales[g][v * floatLanes]) * V::splat(groupOf(t).scale);
                    sums[t][v] = V::fma(dots[t][v].total(), scale, sums[t][v]);
                });
            });
        }
    }
};

/// What the matrix kernels need of a block format.
template <class V, class Format>
struct IntegerProduct {
    using Floats = typename V::Floats;
    using PanelDot = typename V::template Dot<Format::maxCode, Format::group / 4>;
    using RowDot = typename V::template Dot<Format::maxCode, spanParts>;
    static constexpr bool centred = !Format::hasOffsets && V::fullByteDot;
    using Panel = IntegerPanel<V, Format::group, centred, PanelDot>;
    using SmallInput = InterleavedSpan;
    static constexpr const InputLayout* smallLayout = &byteInput<V, SmallInput>;
    static constexpr const InputLayout* largeLayout = &byteInput<V, typename Panel::Input>;
    static constexpr int spanBytes = spanSize / Format::layout.blockSize * Format::layout.blockBytes;

    static void unpack(const uint8_t* span, typename Panel::Row& row) {
        const auto shift = V::splatWord(quant::eachByte(centred ? centre - Format::zero : 0));
        unroll<spanParts>([&](auto part) QS_LAMBDA {
            V::store(row.codes + part * vectorBytes, Format::template codes<V, part>(span) + shift);
        });
        const Floats scales = Format::template scales<V>(span);
        V::store(row.scales, scales);
        if constexpr (!centred) V::store(row.offsets, offsetsFor<PanelDot>(span, scales));
    }

    /// One row's span in registers, in the order of an InterleavedSpan.
    struct Span {
        typename V::Ints codes[spanParts];
        Floats scales;
        Floats offsets;

        QS_INLINE void load(const uint8_t* span) {
            unroll<spanParts>([&](auto part)
                                  QS_LAMBDA { codes[part] = Format::template codes<V, part>(span); });
            V::interleave(codes);
            const Floats perGroup = Format::template scales<V>(span);
            scales = V::template spread<Format::group>(perGroup);
            offsets = V::template spread<Format::group>(offsetsFor<RowDot>(span, perGroup));
        }

        QS_INLINE Floats accumulate(const SmallInput& input, const Floats& sums) const {
            RowDot dot;
            unroll<spanParts>([&](int part) QS_LAMBDA { dot.add(codes[part], V::load(input.bytes[part])); });
            return sums + V::fma(dot.total(), scales * V::loadFloats(input.scales),
                                 offsets * V::loadFloats(input.sums));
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

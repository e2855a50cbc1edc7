// The reference and the fallback. It also defines what kernels need of an instruction set beyond what formats
// do.

#include <algorithm>
#include <cmath>

#include "cpu/kernels/make_kernel_set.h"
#include "quant/portable_simd.h"

namespace qs::cpu {
namespace {

struct Scalar : quant::PortableSimd {
    /// Tile sizes, in vectors, that fit the registers.
    static constexpr int rowsAtOnce = 1;
    static constexpr int tileVectors = 1;
    static constexpr int tileTokens = 1;
    static constexpr int floatTileTokens = 1;
    static constexpr int attentionRows = 1;
    static constexpr int attentionVectors = 1;
    /// Whether Dot takes any byte as a code at no extra cost, and lets its 32-bit `sums` be preset.
    static constexpr bool fullByteDot = false;

    static Ints splat32(const void* fourBytes) {
        return splatWord(read<uint32_t>(fourBytes) * 0x100000001ULL);
    }

    /// Sums of four products of an unsigned code and a signed byte, per 32-bit lane.
    struct ExactDot {
        /// What a panel holds: unsigned codes, or codes less their zero, as bytes or as shorts.
        using Code = uint8_t;
        /// What add() takes off every code first.
        static constexpr int bias = 0;
        int32_t sums[floatLanes] = {};

        [[gnu::noinline]] void add(int /*step*/, const Ints& codes, const Ints& bytes) {
            const auto left = std::bit_cast<Pack<uint8_t>>(codes);
            const auto right = std::bit_cast<Pack<int8_t>>(bytes);
            for (int i = 0; i < vectorBytes; ++i) sums[i / 4] += left.part[i] * right.part[i];
        }
        Ints total() const { return load(sums); }
    };
    /// A dot product that is exact for `steps` additions of codes up to `maxCode` and bytes within 127.
    template <int maxCode, int steps>
    using Dot = ExactDot;
    /// The same for panels, whose codes are prepared once and may so take another form.
    template <int maxCode, int steps>
    using PanelDot = ExactDot;
    static Floats toFloats(const Ints& sums) {
        return Floats::of([lanes = std::bit_cast<Pack<int32_t>>(sums)](int i) { return lanes.part[i]; });
    }

    /// In each quarter, transposes the 4 x 4 matrix of 32-bit lanes that the four vectors form.
    [[gnu::noinline]] static void interleave(Ints (&vectors)[4]) {
        uint32_t lanes[4][floatLanes];
        std::memcpy(lanes, vectors, sizeof lanes);
        for (int row = 0; row < 4; ++row) {
            vectors[row] =
                std::bit_cast<Ints>(Pack<uint32_t>::of([&](int i) { return lanes[i % 4][i / 4 * 4 + row]; }));
        }
    }

    /// Gives each of a span's runs of 16 bytes one 32-bit lane of all four vectors, in any order that is
    /// cheap.
    static void interleaveRuns(Ints (&vectors)[4]) { interleave(vectors); }
    static constexpr int laneOfRun(int n) { return n % 4 * 4 + n / 4; }
    /// The runs' sums as floats. It may add up those of a group.
    template <int group>
    static Floats joinRuns(const Ints& sums) {
        return toFloats(sums);
    }
    /// From a lane per group to the lanes that joinRuns() leaves that group in.
    template <int group>
    static Floats spread(const Floats& perGroup) {
        // This order of runs is its own inverse.
        return Floats::of([&](int i) { return perGroup.part[laneOfRun(i) * 16 / group]; });
    }
    /// fma() in the lanes that those two use, and in one for each group. The others may be left as in `c`.
    template <int group>
    static Floats fmaGroups(const Floats& a, const Floats& b, const Floats& c) {
        return fma(a, b, c);
    }

    /// The low or the high halves of 16 bytes, as signed numbers.
    template <bool high>
    static Floats loadNibbles(const uint8_t* bytes) {
        return Floats::of([&](int i) { return static_cast<int8_t>(high ? bytes[i] : bytes[i] << 4) >> 4; });
    }

    static Floats fma(const Floats& a, const Floats& b, const Floats& c) { return a * b + c; }
    /// `b` if either is NaN.
    static Floats max(const Floats& a, const Floats& b) {
        return Floats::of([&](int i) { return a.part[i] > b.part[i] ? a.part[i] : b.part[i]; });
    }
    /// 2 to the power of each whole number from -127, which gives 0, to 127.
    static Floats powerOfTwo(const Floats& exponents) {
        return Floats::of([&](int i) {
            return std::bit_cast<float>(std::bit_cast<uint32_t>(exponents.part[i] + (0x1p23F + 127)) << 23);
        });
    }
    static Floats keepFirst(int count, const Floats& value, const Floats& otherwise) {
        return Floats::of([&](int i) { return i < count ? value.part[i] : otherwise.part[i]; });
    }

    static float sum(const Floats& value) {
        float total = 0;
        for (const float lane : value.part) total += lane;
        return total;
    }
    static float largest(const Floats& value) {
        return *std::max_element(value.part, value.part + floatLanes);
    }
    /// NaN if any lane is.
    static float largestMagnitude(const Floats& a, const Floats& b) {
        uint32_t bits = 0;
        for (const Floats& value : {a, b}) {
            for (const float lane : value.part)
                bits = std::max(bits, std::bit_cast<uint32_t>(std::abs(lane)));
        }
        return std::bit_cast<float>(bits);
    }

    /// Rounds to 16 signed bytes.
    static void storeBytes(void* to, const Floats& value) {
        for (int i = 0; i < floatLanes; ++i)
            static_cast<int8_t*>(to)[i] = static_cast<int8_t>(std::lrint(value.part[i]));
    }
    static void storeHalves(uint16_t* to, const Floats& value) {
        for (int i = 0; i < floatLanes; ++i) to[i] = floatToHalf(value.part[i]);
    }
};

}  // namespace

constinit const KernelSet scalarKernels = makeKernelSet<Scalar>("scalar");

}  // namespace qs::cpu

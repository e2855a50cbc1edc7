#pragma once

// Formats and kernels are written once, against an instruction set `V` with two 64-byte vector types:
// V::Ints (bytes, or 32-bit sums) and V::Floats (16 lanes). PortableSimd defines what each operation means.
// Operators on Ints work on 64-bit words, so bytewise use of + - << must not carry between bytes.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#define QS_INLINE [[gnu::always_inline]] inline
#define QS_LAMBDA __attribute__((always_inline))

namespace qs::quant {

constexpr int floatLanes = 16;
constexpr int vectorBytes = 64;

template <class T>
QS_INLINE T read(const void* bytes) {
    T value;
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

/// Calls body(0) to body(count - 1) with compile-time indices, so that arrays of vectors stay in registers.
template <int count, class Body>
QS_INLINE void unroll(Body body) {
    [&]<int... index>(std::integer_sequence<int, index...>) QS_LAMBDA {
        (body(std::integral_constant<int, index>()), ...);
    }(std::make_integer_sequence<int, count>());
}

/// A 64-byte vector made of narrower parts, with operators that apply to each.
template <class Part>
struct Pack {
    static constexpr int count = vectorBytes / sizeof(Part);
    Part part[count];

    template <class Make>
    QS_INLINE static Pack of(Make make) {
        Pack result;
        if constexpr (count <= 4) {
            unroll<count>([&](auto index) QS_LAMBDA { result.part[index] = make(index); });
        } else {
            for (int index = 0; index < count; ++index) result.part[index] = make(index);
        }
        return result;
    }

#define QS_PACK_OPERATOR(op)                                                  \
    QS_INLINE Pack operator op(const Pack& other) const {                     \
        return of([&](int i) QS_LAMBDA { return part[i] op other.part[i]; }); \
    }
    QS_PACK_OPERATOR(+)
    QS_PACK_OPERATOR(-)
    QS_PACK_OPERATOR(*)
    QS_PACK_OPERATOR(/)
    QS_PACK_OPERATOR(&)
    QS_PACK_OPERATOR(|)
    QS_PACK_OPERATOR(^)
#undef QS_PACK_OPERATOR

    QS_INLINE Pack operator<<(int bits) const {
        return of([&](int i) QS_LAMBDA { return part[i] << bits; });
    }
};

}  // namespace qs::quant

#pragma once

#include "quant/format.h"
#include "quant/formats/codebooks.h"

namespace qs::quant {

struct F32 {
    static constexpr Layout layout = {Type::F32, "F32", 1, 4, {Field{0, 4}, noField}};
    template <class V>
    QS_INLINE static auto load(const uint8_t* bytes) {
        return V::loadFloats(bytes);
    }
};

struct F16 {
    static constexpr Layout layout = {Type::F16, "F16", 1, 2, {Field{0}, noField}};
    template <class V>
    QS_INLINE static auto load(const uint8_t* bytes) {
        return V::loadHalves(bytes);
    }
};

struct BF16 {
    static constexpr Layout layout = {Type::BF16, "BF16", 1, 2, {Field{0}, noField}};
    template <class V>
    QS_INLINE static auto load(const uint8_t* bytes) {
        return V::loadBfloats(bytes);
    }
};

struct F8_E4M3 {
    static constexpr Layout layout = {Type::F8_E4M3, "F8_E4M3", 1, 1, {noField, noField}};
    template <class V>
    QS_INLINE static auto load(const uint8_t* bytes) {
        return floatsOf<V, floatLanes>([=](int i) QS_LAMBDA { return e4m3Values[bytes[i]]; });
    }
};

}  // namespace qs::quant

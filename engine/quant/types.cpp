#include "quant/types.h"

#include <algorithm>
#include <cctype>

#include "quant/portable_simd.h"
#include "quant/weight_formats.h"

namespace qs::quant {
namespace {

using V = PortableSimd;

/// Numbers that GGUF files carry but that no model multiplies by.
template <class Number>
struct Plain {
    static constexpr Layout layoutOf(Type type, const char* name) {
        return {type, name, 1, sizeof(Number), {Field{0, sizeof(Number)}, noField}};
    }
    template <class V>
    static auto load(const uint8_t* bytes) {
        return floatsOf<V, floatLanes>(
            [=](int i) { return static_cast<float>(read<Number>(bytes + i * sizeof(Number))); });
    }
};

struct I8 : Plain<int8_t> {
    static constexpr Layout layout = layoutOf(Type::I8, "I8");
};
struct I16 : Plain<int16_t> {
    static constexpr Layout layout = layoutOf(Type::I16, "I16");
};
struct I32 : Plain<int32_t> {
    static constexpr Layout layout = layoutOf(Type::I32, "I32");
};
struct I64 : Plain<int64_t> {
    static constexpr Layout layout = layoutOf(Type::I64, "I64");
};
struct F64 : Plain<double> {
    static constexpr Layout layout = layoutOf(Type::F64, "F64");
};

using OtherFormats = FormatList<Q8_1, Q8_K, I8, I16, I32, I64, F64>;

template <class Format>
void decodeSpan(const uint8_t* span, float* weights) {
    if constexpr (IsBlockFormat<Format>) {
        uint8_t codes[spanSize];
        unroll<spanParts>(
            [&](auto part) { V::store(codes + part * vectorBytes, Format::template codes<V, part>(span)); });
        const V::Floats scales = Format::template scales<V>(span);
        V::Floats offsets = {};
        if constexpr (Format::hasOffsets) offsets = Format::template offsets<V>(span);
        for (int group = 0; group < spanSize / Format::group; ++group) {
            for (int index = group * Format::group; index < (group + 1) * Format::group; ++index) {
                const float scaled = scales.part[group] * static_cast<float>(codes[index] - Format::zero);
                weights[index] = Format::hasOffsets ? scaled + offsets.part[group] : scaled;
            }
        }
    } else {
        for (int index = 0; index < spanSize; index += floatLanes) {
            V::store(weights + index, Format::template load<V>(span + index * Format::layout.blockBytes));
        }
    }
}

template <class Format>
void decode(const uint8_t* blocks, float* weights, size_t count) {
    constexpr Layout layout = Format::layout;
    constexpr size_t spanBytes = spanSize / layout.blockSize * layout.blockBytes;
    for (; count >= spanSize; count -= spanSize, blocks += spanBytes, weights += spanSize) {
        decodeSpan<Format>(blocks, weights);
    }
    if (count == 0) return;
    uint8_t padded[spanBytes] = {};
    float decoded[spanSize];
    std::copy_n(blocks, count / layout.blockSize * layout.blockBytes, padded);
    decode<Format>(padded, decoded, spanSize);
    std::copy_n(decoded, count, weights);
}

template <class Format>
void swapBytes(uint8_t* block) {
    for (const Field& field : Format::layout.fields) {
        uint8_t* number = block + field.offset;
        for (int index = 0; index < field.count; ++index, number += field.width) {
            std::reverse(number, number + field.width);
        }
    }
}

template <class Format>
constexpr TypeInfo describe() {
    constexpr Layout layout = Format::layout;
    TypeInfo entry = {layout.type,    layout.name, layout.blockSize, layout.blockBytes,
                      decode<Format>, nullptr,     swapBytes<Format>};
    if constexpr (requires { Format::encode; }) entry.encode = Format::encode;
    return entry;
}

template <class... Weights, class... Others>
constexpr auto describeAll(FormatList<Weights...>, FormatList<Others...>) {
    return std::array{describe<Weights>()..., describe<Others>()...};
}

constexpr auto types = describeAll(WeightFormats(), OtherFormats());

template <class Matches>
const TypeInfo* firstWhere(Matches matches) {
    const auto* found = std::find_if(types.begin(), types.end(), matches);
    return found == types.end() ? nullptr : found;
}

}  // namespace

std::span<const TypeInfo> allTypes() {
    return types;
}

const TypeInfo& info(Type type) {
    return *findType(static_cast<uint32_t>(type));
}

const TypeInfo* findType(uint32_t id) {
    return firstWhere([=](const TypeInfo& entry) { return static_cast<uint32_t>(entry.type) == id; });
}

const TypeInfo* findType(std::string_view name) {
    return firstWhere([=](const TypeInfo& entry) {
        return std::equal(name.begin(), name.end(), entry.name.begin(), entry.name.end(),
                          [](unsigned char given, char own) { return std::toupper(given) == own; });
    });
}

}  // namespace qs::quant

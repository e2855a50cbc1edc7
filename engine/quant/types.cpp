#include "quant/types.h"

#include <algorithm>
#include <cctype>

#include "quant/decode.h"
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
void unpackCodes(const uint8_t* blocks, float* codes, size_t count) {
    forEachSpan<Format>(blocks, count, [=](const uint8_t* span, size_t first, size_t size) {
        V::Ints parts[spanParts];
        if constexpr (requires { Format::template storedCodes<V, 0>(span); }) {
            unroll<spanParts>([&](auto part) { parts[part] = Format::template storedCodes<V, part>(span); });
        } else {
            spanCodes<V, Format>(span, parts);
        }
        const auto bytes = read<std::array<uint8_t, spanSize>>(parts);
        for (size_t at = 0; at < size; ++at) codes[first + at] = bytes[at] + Format::lowestStored;
    });
}

/// Keeps one of the groups that repeat a stored number.
template <class Format, class PerGroup>
void unpackGroups(const uint8_t* blocks, float* numbers, size_t count, PerGroup perGroup) {
    forEachSpan<Format>(blocks, count, [=](const uint8_t* span, size_t first, size_t size) {
        const V::Floats lanes = perGroup(span);
        for (size_t at = 0; at < size; at += Format::storedGroup) {
            numbers[(first + at) / Format::storedGroup] = lanes.part[at / Format::group];
        }
    });
}

template <class Format>
void unpackScales(const uint8_t* blocks, float* scales, size_t count) {
    unpackGroups<Format>(blocks, scales, count, [](const uint8_t* span) {
        return Format::template scales<V>(span) * V::splat(Format::storedScaleFactor);
    });
}

template <class Format>
void unpackOffsets(const uint8_t* blocks, float* offsets, size_t count) {
    unpackGroups<Format>(blocks, offsets, count,
                         [](const uint8_t* span) { return Format::template offsets<V>(span); });
}

template <class Format>
constexpr Coding codingOf = [] {
    Coding coding = {Format::lowestStored, Format::highestStored, Format::storedGroup,
                     unpackCodes<Format>,  unpackScales<Format>,  nullptr};
    if constexpr (Format::hasOffsets) coding.offsets = unpackOffsets<Format>;
    return coding;
}();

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
    TypeInfo entry = {layout.type,       layout.name,       layout.blockSize, layout.blockBytes,
                      decode<V, Format>, swapBytes<Format>, nullptr};
    if constexpr (IsBlockFormat<Format>) entry.coding = &codingOf<Format>;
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

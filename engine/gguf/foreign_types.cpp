#include "gguf/foreign_types.h"

#include <algorithm>
#include <array>

#include "base/error.h"

namespace qs::gguf {
namespace {

struct NamedId {
    uint32_t id;
    std::string_view name;
};

// clang-format off
constexpr auto removedTypes = std::to_array<NamedId>({
    {4, "Q4_2"}, {5, "Q4_3"}, {31, "Q4_0_4_4"}, {32, "Q4_0_4_8"}, {33, "Q4_0_8_8"},
    {36, "IQ4_NL_4_4"}, {37, "IQ4_NL_4_8"}, {38, "IQ4_NL_8_8"},
});
constexpr auto ikTypes = std::to_array<NamedId>({
    {97, "Q8_0_X4"}, {98, "Q8_1_X4"}, {99, "Q8_2_X4"}, {133, "Q6_0"}, {134, "IQ1_BN"}, {135, "IQ2_BN"},
    {136, "Q8_K64"}, {137, "IQ2_K"}, {138, "IQ3_K"}, {139, "IQ4_K"}, {140, "IQ5_K"}, {141, "IQ6_K"},
    {144, "IQ4_KS"}, {145, "IQ2_KS"}, {146, "IQ4_KSS"}, {147, "Q8_K16"}, {148, "Q8_K32"}, {149, "Q8_KR8"},
    {150, "Q8_K128"}, {151, "Q8_KV"}, {152, "IQ5_KS"}, {153, "IQ2_KT"}, {154, "IQ3_KT"}, {155, "IQ4_KT"},
    {156, "IQ3_KS"}, {157, "IQ2_KL"}, {158, "IQ1_KT"},
    {202, "Q4_0_R8"}, {206, "Q5_0_R4"}, {208, "Q8_0_R8"}, {210, "Q2_K_R4"}, {211, "Q3_K_R4"},
    {212, "Q4_K_R4"}, {213, "Q5_K_R4"}, {214, "Q6_K_R4"}, {216, "IQ2_XXS_R4"}, {217, "IQ2_XS_R4"},
    {218, "IQ3_XXS_R4"}, {219, "IQ1_S_R4"}, {220, "IQ4_NL_R4"}, {221, "IQ3_S_R4"}, {222, "IQ2_S_R4"},
    {223, "IQ4_XS_R8"}, {229, "IQ1_M_R4"}, {230, "BF16_R16"}, {233, "Q6_0_R4"}, {335, "IQ2_BN_R4"},
    {337, "IQ2_K_R4"}, {338, "IQ3_K_R4"}, {339, "IQ4_K_R4"}, {340, "IQ5_K_R4"}, {344, "IQ4_KS_R4"},
    {352, "IQ5_KS_R4"}, {353, "MXFP4_R8"}, {397, "Q8_K_R16"}, {398, "Q8_KV_R8"}, {399, "Q8_K_R8"},
});
constexpr auto prismTypes = std::to_array<NamedId>({{142, "PQ2_0"}, {143, "PTQ1_0"}});
// clang-format on

constexpr uint32_t bitnetId = 36;

std::string_view nameIn(std::span<const NamedId> table, uint32_t id) {
    const auto found = std::find_if(table.begin(), table.end(), [&](NamedId row) { return row.id == id; });
    return found == table.end() ? std::string_view() : found->name;
}

ForeignType fromFork(std::string_view name, uint32_t id, std::string_view fork) {
    return {std::string(name), message("The type {} (id {}) belongs to the {} fork and cannot be decoded. "
                                       "Download a variant in a standard type.",
                                       name, id, fork)};
}

}  // namespace

ForeignType identifyForeignType(const Tensor& tensor) {
    const uint32_t id = tensor.typeId;
    // BitNet has 2 bits a weight, and the removed type with its id had 4.5.
    if (id == bitnetId && tensor.bytes < tensor.elements() / 2) return fromFork("I2_S", id, "BitNet");
    if (const auto name = nameIn(ikTypes, id); !name.empty()) return fromFork(name, id, "ik_llama.cpp");
    if (const auto name = nameIn(prismTypes, id); !name.empty()) return fromFork(name, id, "Prism");
    if (const auto name = nameIn(removedTypes, id); !name.empty()) {
        return {std::string(name), message("The type {} (id {}) was removed from GGUF and cannot be decoded. "
                                           "Download a current variant, such as Q4_0.",
                                           name, id)};
    }
    return {
        fmt::format("unknown({})", id),
        message("The type id {} is unknown and cannot be decoded. Download a variant in a standard type, or "
                "look for a newer Quantscope.",
                id)};
}

}  // namespace qs::gguf

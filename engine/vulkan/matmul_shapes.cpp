#include "vulkan/matmul_shapes.h"

#include <algorithm>
#include <bit>

#include "base/arithmetic.h"
#include "vulkan/packing.h"

namespace qs::vulkan {
namespace {

/// Workgroups that give each core of a large GPU one.
constexpr uint32_t busyGroups = 128;
constexpr uint32_t fewestSharedRuns = 16;
constexpr uint32_t mostTileShares = 8;

bool usesIntegers(const quant::TypeInfo& type, const Features& features) {
    return type.coding && features.path != KernelPath::Float && features.has(KernelPath::IntegerDot);
}

uint32_t sharedRoom(const quant::TypeInfo& type, const Features& features) {
    return features.sharedBytes - std::max(codebookOf(type).bytes, 16U);
}

ProductShape vectorShape(const ProductSize& size, const Features& features) {
    const quant::TypeInfo& type = *size.weight.type;
    const bool integers = usesIntegers(type, features);
    const uint32_t threads = usualThreads(features);
    const uint32_t batch = std::bit_ceil<uint32_t>(size.tokens);
    const uint32_t rowsPerThread = integers ? 4 : 2;
    const uint32_t cluster = std::min(8U, features.subgroupSize);

    const auto sharedBytes = [&](uint32_t runs) {
        const uint32_t inputs = integers ? 48 * (runs + 4) : 128 * (runs + 1);
        return batch * (inputs + 4 * rowsPerThread * threads / cluster);
    };
    // A core should have room for several workgroups.
    const uint32_t room = std::min(sharedRoom(type, features), 32U << 10);
    uint32_t stagedRuns = integers ? 256 : 128;
    while (stagedRuns > 1 && sharedBytes(stagedRuns) > room) stagedRuns /= 2;

    // Eight threads read a cache line. More make more workgroups, but each of those stages the whole input.
    const auto slots = [&](uint32_t shares) { return threads / shares * rowsPerThread; };
    const auto groups = [&](uint32_t shares) { return divideUp<uint32_t>(size.weightRows, slots(shares)); };
    uint32_t shares = 8;
    while (shares < std::min({runsOf(size.weight.columns), threads, 128U}) &&
           groups(shares) < (slots(shares) > 16 ? 4 * busyGroups : busyGroups)) {
        shares *= 2;
    }
    return {.kernel = formatKernel(integers ? "vector_integer" : "vector_float", type, threads,
                                   {batch, stagedRuns, rowsPerThread, cluster}),
            .groups = {groups(shares)},
            .shares = shares};
}

/// Never less exact than the CPU, which rounds the input to bytes for block formats and not at all for
/// floats.
InputForm tileInput(const quant::TypeInfo& type, const Features& features) {
    const bool fitsHalves = type.bitsPerWeight() <= 16 && features.subgroupSize >= features.matrix.n;
    if (features.path == KernelPath::CooperativeMatrix && fitsHalves)
        return type.coding ? InputForm::Halves : InputForm::HalfPairs;
    return usesIntegers(type, features) ? InputForm::Bytes : InputForm::Floats;
}

bool isCooperative(InputForm input) {
    return input == InputForm::Halves || input == InputForm::HalfPairs;
}

struct Tile {
    uint32_t threads;
    uint32_t tokens;

    uint32_t slots() const { return threads / 2; }
    uint32_t sharedBytes(InputForm input) const {
        if (input == InputForm::Bytes) return 96 * (slots() + 4 + tokens);
        return (input == InputForm::Floats ? 128 : 144) * (slots() + tokens);
    }
};

size_t mostPartialBytes(const Features& features) {
    return std::min<uint64_t>(4 << 20, features.maxBufferBytes / 4);
}

Kernel tileKernel(const quant::TypeInfo& type, InputForm input, const Tile& tile, const Features& features) {
    if (!isCooperative(input)) {
        return formatKernel(input == InputForm::Bytes ? "tile_integer" : "tile_float", type, tile.threads,
                            {tile.tokens});
    }
    const auto [m, n, k] = features.matrix;
    return formatKernel("tile_cooperative", type, tile.threads,
                        {tile.tokens, features.subgroupSize, m, n, k, termsOf(input)});
}

ProductShape tileShape(const ProductSize& size, const Features& features) {
    const quant::TypeInfo& type = *size.weight.type;
    const InputForm input = tileInput(type, features);
    const auto tokens = static_cast<uint32_t>(size.tokens);
    // Narrow subgroups come with few registers.
    Tile tile = {usualThreads(features),
                 isCooperative(input) ? std::clamp(4 * features.subgroupSize, fewestTileTokens, 128U) : 64};
    const auto fits = [&] { return tile.sharedBytes(input) <= sharedRoom(type, features); };
    const auto grid = [&] {
        return Groups{divideUp(tokens, tile.tokens), divideUp<uint32_t>(size.weightRows, tile.slots())};
    };
    while (tile.tokens > fewestTileTokens &&
           (!fits() || 2 * tokens <= tile.tokens || grid().x * grid().y < busyGroups)) {
        tile.tokens /= 2;
    }
    while (!fits() && tile.threads > (isCooperative(input) ? 2 : 1) * features.subgroupSize)
        tile.threads /= 2;

    // If the smallest tiles are still too few, the columns are divided as well.
    Groups groups = grid();
    const size_t sumBytes = sizeof(float) * tokens * size.weightRows;
    if (groups.x * groups.y < busyGroups) {
        groups.z = std::clamp(
            std::min({2 * busyGroups / (groups.x * groups.y), runsOf(size.weight.columns) / fewestSharedRuns,
                      static_cast<uint32_t>(mostPartialBytes(features) / sumBytes)}),
            1U, mostTileShares);
    }
    return {tileKernel(type, input, tile, features), groups, input, groups.z,
            groups.z > 1 ? groups.z * sumBytes : 0};
}

}  // namespace

InputRoom inputRoom(InputForm form, int columns, int tokens) {
    const size_t runs = runsOf(columns);
    if (form == InputForm::Floats) return {};
    if (form == InputForm::Bytes) return {tokens * runs * runSize, tokens * runs * 4 * sizeof(float)};
    return {tokens * roundUp(runs * termsOf(form), 2) * runSize * sizeof(uint16_t), tokens * sizeof(float)};
}

ProductShape shapeOf(const ProductSize& size, const Features& features) {
    return size.tokens <= mostVectorTokens ? vectorShape(size, features) : tileShape(size, features);
}

ProductShape routedShapeOf(const ProductSize& size, const Routing& routing, const Features& features) {
    const quant::TypeInfo& type = *size.weight.type;
    ProductShape shape;
    if (routing.groupSize == 1) {
        shape = vectorShape({size.weight, 1, size.weightRows}, features);
        shape.groups.y = routing.groups;
    } else {
        const InputForm input = usesIntegers(type, features) ? InputForm::Bytes : InputForm::Floats;
        Tile tile = {usualThreads(features), routing.groupSize};
        while (tile.sharedBytes(input) > sharedRoom(type, features) && tile.threads > features.subgroupSize)
            tile.threads /= 2;
        shape = {tileKernel(type, input, tile, features),
                 {routing.groups, divideUp<uint32_t>(size.weightRows, tile.slots())},
                 input};
    }
    constexpr size_t firstRoutingConstant = 8;
    shape.kernel.constants.resize(firstRoutingConstant);
    shape.kernel.constants.insert(
        shape.kernel.constants.end(),
        {routing.expertRows, routing.picksPerInput, routing.groupSize,
         std::bit_cast<uint32_t>(routing.caps.value), std::bit_cast<uint32_t>(routing.caps.gate)});
    return shape;
}

size_t scratchBytesUpTo(const ProductSize& size, const Features& features) {
    if (size.tokens <= mostVectorTokens) return 0;
    const size_t shares = std::min(runsOf(size.weight.columns) / fewestSharedRuns, mostTileShares);
    const size_t partials = shares > 1 ? shares * sizeof(float) * size.tokens * size.weightRows : 0;
    return inputRoom(tileInput(*size.weight.type, features), size.weight.columns, size.tokens).bytes() +
           std::min(partials, mostPartialBytes(features));
}

Kernel formatKernel(std::string_view name, const quant::TypeInfo& type, uint32_t threads,
                    std::initializer_list<uint32_t> constants) {
    Kernel kernel = {std::string(name).append(".").append(type.name),
                     {threads, std::max(codebookOf(type).bytes / 4, 1U)}};
    for (const uint32_t constant : constants) kernel.constants.push_back(constant);
    return kernel;
}

uint32_t usualThreads(const Features& features) {
    return std::min({256U, 32 * features.subgroupSize, std::bit_floor(features.maxWorkgroupSize)});
}

}  // namespace qs::vulkan

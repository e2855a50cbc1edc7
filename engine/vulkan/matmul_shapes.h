#pragma once

// Which kernel takes a product, and how its work is spread over the device.

#include "graph/ops.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

/// How a kernel wants its input. All but Floats are made in scratch memory first.
enum class InputForm : uint8_t { Floats, Bytes, Halves, HalfPairs };

/// Halves that add up to each value.
constexpr uint32_t termsOf(InputForm form) {
    return form == InputForm::HalfPairs ? 2 : 1;
}

struct InputRoom {
    size_t values = 0;
    size_t factors = 0;
    size_t bytes() const { return values + factors; }
};
InputRoom inputRoom(InputForm form, int columns, int tokens);

/// How a product of experts finds its tokens; see shaders/include/routing.glsl.
struct Routing {
    Slice table;
    uint32_t groups;
    uint32_t groupSize;
    uint32_t picksPerInput;
    graph::GateCaps caps = {};
    uint32_t expertRows = 0;
    uint32_t firstExpert = 0;
    uint32_t endExpert = 0;
    double expectedPicks = 0;  ///< Of those experts.
};

/// Up to this many tokens read each weight by itself, and more in tiles.
constexpr int mostVectorTokens = 8;
constexpr uint32_t fewestTileTokens = 32;

struct ProductSize {
    const graph::Weight& weight;
    int tokens;
    int weightRows;  ///< Twice the result's, if a gate is computed alongside.
};

struct ProductShape {
    Kernel kernel;
    Groups groups;
    InputForm input = InputForm::Floats;
    uint32_t shares = 1;      ///< Threads or workgroups that divide a row among them.
    size_t partialBytes = 0;  ///< Of the workgroups' sums, if those must still be added up.
};

/// No more rows fit in one dispatch.
constexpr int mostProductRows = 1 << 18;

ProductShape shapeOf(const ProductSize& size, const Features& features);
ProductShape routedShapeOf(const ProductSize& size, const Routing& routing, const Features& features);
/// Enough for the input and the partial sums of any product up to that size.
size_t scratchBytesUpTo(const ProductSize& size, const Features& features);

/// `name` from shaders/per_format, with the constants that all of those start with.
Kernel formatKernel(std::string_view name, const quant::TypeInfo& type, uint32_t threads,
                    std::initializer_list<uint32_t> constants = {});
uint32_t usualThreads(const Features& features);

}  // namespace qs::vulkan

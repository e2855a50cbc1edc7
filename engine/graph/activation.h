#pragma once

#include <cstdint>

namespace qs::graph {

/// What a gate g does to a value x. vulkan/shaders/include/activation.glsl has the same order.
enum class Activation : uint8_t {
    Silu,        ///< x * g * sigmoid(g)
    Gelu,        ///< x * GELU(g), in its tanh form
    Sigmoid,     ///< x * sigmoid(g)
    Plain,       ///< x * g
    ClampedSilu  ///< (x + 1) * g * sigmoid(1.702 g), with x within 7 either way and g at most 7
};

}  // namespace qs::graph

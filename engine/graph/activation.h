#pragma once

#include <cstdint>

namespace qs::graph {

/// What a gate g does to a value x. vulkan/shaders/include/activation.glsl has the same order.
enum class Activation : uint8_t {
    Silu,         ///< x * g * sigmoid(g)
    Gelu,         ///< x * GELU(g), in its tanh form
    Sigmoid,      ///< x * sigmoid(g)
    Plain,        ///< x * g
    RootSigmoid,  ///< x * sigmoid(the square root of g's size, with g's sign)
    ClampedSilu   ///< (x + 1) * g * sigmoid(1.702 g), with x within 7 either way and g at most 7
};

/// If set, the value is first soft-capped, and multiplied by its gate soft-capped.
struct GateCaps {
    float value = 0;
    float gate = 0;
};

}  // namespace qs::graph

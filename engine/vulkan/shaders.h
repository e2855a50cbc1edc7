#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace qs::vulkan {

struct Shader {
    std::string_view name;  ///< "rope", or "matvec.Q4_K" for one that is built per format.
    std::span<const uint32_t> code;
};

/// The build makes these from the shaders folder; see cmake/Shaders.cmake.
extern const std::span<const Shader> builtShaders;
extern const bool hasCooperativeShaders;

}  // namespace qs::vulkan

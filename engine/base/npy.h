#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace qs {

/// The start of a NumPy .npy file; the elements follow it, last dimension fastest. `descr` is like "<f4".
std::string npyHeader(std::string_view descr, std::span<const uint64_t> shapeInNumpyOrder);

}  // namespace qs

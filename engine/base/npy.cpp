#include "base/npy.h"

#include <fmt/core.h>

namespace qs {

std::string npyHeader(std::string_view descr, std::span<const uint64_t> shapeInNumpyOrder) {
    constexpr size_t alignment = 64;
    constexpr std::string_view magicAndVersion("\x93NUMPY\x01\x00", 8);
    constexpr size_t prefixBytes = magicAndVersion.size() + sizeof(uint16_t);

    std::string shape;
    for (const uint64_t dimension : shapeInNumpyOrder) shape += fmt::format("{},", dimension);
    std::string fields =
        fmt::format("{{'descr': '{}', 'fortran_order': False, 'shape': ({})}}", descr, shape);
    fields.append(alignment - 1 - (prefixBytes + fields.size()) % alignment, ' ').push_back('\n');
    return fmt::format("{}{}{}{}", magicAndVersion, static_cast<char>(fields.size() & 0xFF),
                       static_cast<char>(fields.size() >> 8), fields);
}

}  // namespace qs

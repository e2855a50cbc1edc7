#pragma once

#include <cstdint>

namespace qs {

/// The bytes of code and constants that are in RAM, of the program and all its libraries; 0 if unknown.
uint64_t residentCode();

}  // namespace qs

#pragma once

namespace qs {

/// A function of a system library that may not be installed; null then. The library stays loaded.
void* findSystemFunction(const char* library, const char* name);

}  // namespace qs

#include "base/shared_library.h"

#include <dlfcn.h>

namespace qs {

void* findSystemFunction(const char* library, const char* name) {
    void* handle = dlopen(library, RTLD_NOW | RTLD_LOCAL);
    return handle ? dlsym(handle, name) : nullptr;
}

}  // namespace qs

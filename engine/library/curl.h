#pragma once

#include <curl/curl.h>

#include "base/error.h"
#include "base/shared_library.h"

namespace qs::library {

/// libcurl brings some thirty libraries with it, which would slow every start, so it is loaded on first use.
template <class Function>
Function* curlFunction(const char* name) {
    void* function = findSystemFunction("libcurl.so.4", name);
    if (!function) throw Error("Downloading needs libcurl 7.83 or newer. Install it (libcurl4).");
    return reinterpret_cast<Function*>(function);
}

}  // namespace qs::library

#define QS_CURL(name) qs::library::curlFunction<decltype(curl_##name)>("curl_" #name)

#pragma once

#include <filesystem>
#include <string_view>

#include "base/error.h"

namespace qs::convert {

/// A clone made without Git LFS has a few lines of text in place of each large file.
inline void refuseLfsPointer(std::string_view contents, const std::filesystem::path& path) {
    if (!contents.starts_with("version https://git-lfs")) return;
    throw Error("{} is a Git LFS pointer, not the file itself. Run 'git lfs pull' in its folder.",
                path.string());
}

}  // namespace qs::convert

#pragma once

#include <functional>
#include <span>
#include <string>

#include "base/output_file.h"

namespace qs {

struct ZipMember {
    std::string name;  ///< In UTF-8, and unlike the others.
    uint64_t bytes = 0;
};

/// Gives the next piece of a member, which must last until the next call. Members are asked for in order,
/// each until its bytes are complete.
using ZipContent = std::function<std::string_view(size_t member)>;

/// Writes an uncompressed archive of at least one member, and leaves the commit to the caller.
void writeZip(OutputFile& output, std::span<const ZipMember> members, const ZipContent& nextPiece);

}  // namespace qs

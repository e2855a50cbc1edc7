#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "base/progress.h"

struct evp_md_ctx_st;

namespace qs {

class Sha256 {
public:
    Sha256();

    void add(std::string_view bytes);
    void add(std::span<const uint8_t> bytes) {
        add({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }
    /// The digest as 64 lower-case hex digits. Nothing can be added afterwards.
    std::string finish();

private:
    std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string sha256Of(std::string_view bytes);

class MappedFile;

/// The digest of `range` in an open file. `onStep` is told the size of each piece as it is done, and may
/// throw.
std::string sha256OfMapping(const MappedFile& file, std::span<const uint8_t> range,
                            const std::function<void(uint64_t bytes)>& onStep);

/// The digest of a whole file; progress is reported under `stage`.
std::string sha256OfFile(const std::filesystem::path& path, const Progress& progress = {},
                         const std::string& stage = {});

}  // namespace qs

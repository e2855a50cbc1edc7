#pragma once

#include <filesystem>

namespace qs {

/// Owns a file descriptor.
class Descriptor {
public:
    /// As open(2), never inherited by other programs. On failure the result is false, and errno says why.
    static Descriptor open(const std::filesystem::path& path, int flags);

    Descriptor() = default;
    ~Descriptor();
    Descriptor(Descriptor&& other) noexcept;
    Descriptor& operator=(Descriptor&& other) noexcept;

    explicit operator bool() const { return number_ >= 0; }
    int number() const { return number_; }

private:
    int number_ = -1;
};

}  // namespace qs

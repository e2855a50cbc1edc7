#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace qs::text::tokens {

/// Cuts text before and after each match of a pattern; the next pattern then cuts each part again.
class WordSplitter {
public:
    using Sink = std::function<void(std::string_view word)>;

    explicit WordSplitter(std::span<const std::string> patterns);
    ~WordSplitter();

    /// Passes on every part of `text`, which must be valid UTF-8, in order.
    void split(std::string_view text, const Sink& sink) const;

private:
    class Patterns;
    std::unique_ptr<const Patterns> patterns_;
};

}  // namespace qs::text::tokens

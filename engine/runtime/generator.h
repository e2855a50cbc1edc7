#pragma once

#include <atomic>

#include "runtime/cache_shelf.h"
#include "runtime/context.h"
#include "runtime/reply.h"
#include "runtime/speculation/speculator.h"

namespace qs::runtime {

struct Prompt {
    std::vector<text::Token> tokens;
    std::vector<text::Token> start = {};  ///< The reply so far, which follows those exactly as given.
    bool startsText = true;               ///< The reply is a text of its own, not the continuation of one.

    int size() const { return static_cast<int>(tokens.size() + start.size()); }
};

/// Continues token sequences, remembering what the cache holds so that a shared prefix is computed once.
class Generator {
public:
    Generator(const std::shared_ptr<const Model>& model, const ContextOptions& options,
              const Progress& progress);

    int contextLength() const { return context_.limits().context; }
    const Setup& setup() const { return context_.setup(); }
    /// Any thread may use these two, at any time.
    int cachedTokens() const { return cachedCount_; }
    const std::shared_ptr<CacheShelf>& shelf() const { return shelf_; }

    Reply generate(const text::Tokenizer& tokenizer, const Prompt& prompt, const ReplyOptions& options);

private:
    struct Pass;

    std::span<float> readPrompt(const text::Tokenizer& tokenizer, const Prompt& prompt,
                                const ReplyOptions& options, Reply& reply);
    Pass advance(std::vector<text::Token>& text, int mostGuesses, const std::stop_token& stop);
    void keepWhatHolds(std::span<const text::Token> text);
    void catchUp(std::span<const text::Token> text);
    void remember(std::span<const text::Token> tokens, CachedText::Origin origin);

    Context context_;
    Speculator speculator_;
    CachedText cached_;
    std::atomic<int> cachedCount_ = 0;
    uint64_t conversation_ = 0;
    std::shared_ptr<CacheShelf> shelf_ = std::make_shared<CacheShelf>();
};

}  // namespace qs::runtime

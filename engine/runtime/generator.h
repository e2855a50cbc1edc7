#pragma once

#include <atomic>

#include "runtime/context.h"
#include "runtime/reply.h"

namespace qs::runtime {

/// Continues token sequences, remembering what the cache holds so that a shared prefix is computed once.
class Generator {
public:
    Generator(const std::shared_ptr<const Model>& model, const ContextOptions& options,
              const std::string& preTokenizer, const Progress& progress);

    const text::Tokenizer& tokenizer() const { return tokenizer_; }
    int contextLength() const { return context_.limits().context; }
    const Setup& setup() const { return context_.setup(); }
    /// Any thread may ask, at any time.
    int cachedTokens() const { return cachedCount_; }

    /// `startsText` is for a reply that is a text of its own, not the continuation of one.
    Reply generate(std::span<const text::Token> prompt, const ReplyOptions& options, bool startsText);

private:
    std::span<float> readPrompt(std::span<const text::Token> prompt, const ReplyOptions& options,
                                Reply& reply);

    text::Tokenizer tokenizer_;
    Context context_;
    std::vector<text::Token> cached_;
    std::atomic<int> cachedCount_ = 0;
};

}  // namespace qs::runtime

#pragma once

#include <functional>
#include <stop_token>

#include "runtime/odds.h"
#include "runtime/sampler.h"
#include "vulkan/devices.h"

namespace qs::runtime {

/// The beginning of a reply that the model is to go on with.
struct ReplyStart {
    std::string text = {};
    /// How a model spelled it. Used if they are this model's tokens for that text; the last may end within a
    /// character.
    std::vector<text::Token> tokens = {};
};

struct SentPrompt {
    std::string text;
    int droppedMessages = 0;
    /// The mark with which the template began the reply's thinking, if it did. The reply's text follows it.
    std::string openedThinking;
};

struct ReplyOptions {
    Sampling sampling = {};
    int maxTokens = -1;  ///< -1 runs until the model or the context ends the reply.
    std::vector<std::string> stopStrings = {};
    std::vector<text::Token> stopTokens = {};
    int alternatives = 0;   ///< Above 0, each token's odds are reported with this many of the likeliest.
    ReplyStart start = {};  ///< The reply holds only what comes after it.
    std::optional<bool> thinking = {};  ///< For a template with a switch; empty leaves it at its default.
    bool foldsSystem =
        false;  ///< Puts the system prompt into the first message, for a template that has no place for it.
    uint64_t conversation = 0;  ///< When it changes, the last one's cache goes to the CacheShelf.
    /// These are called on the generating thread.
    std::function<void(const SentPrompt& prompt)> onSent = {};
    std::function<void(int done, int total)> onPrompt = {};
    std::function<void(std::string_view text)> onText = {};
    /// Comes before the token's text, which a stop string may yet hold back.
    std::function<void(const TokenOdds& odds)> onOdds = {};
    std::stop_token stop = {};
};

enum class Finish { EndToken, StopString, MaxTokens, ContextFull, Stopped };

struct Reply {
    std::string text = {};
    std::vector<text::Token> tokens = {};
    std::vector<TokenOdds> odds = {};       ///< If asked for, of the tokens that are in the text.
    std::optional<TokenOdds> endOdds = {};  ///< And of the token that ended it, if one did.
    Finish finish = Finish::EndToken;
    int promptTokens = 0;
    int cachedTokens = 0;     ///< Prompt tokens that the cache already held.
    int droppedMessages = 0;  ///< Oldest messages after the system prompt, left out to fit the context.
    int draftedTokens = 0;    ///< Guesses that a pass checked.
    int acceptedTokens = 0;
    double firstTokenSeconds = 0;
    double generationSeconds = 0;

    double tokensPerSecond() const;
};

/// The GPU failed during a reply. Load the model again, there or on the CPU, to go on.
class InterruptedReply : public vulkan::DeviceFailure {
public:
    InterruptedReply(const vulkan::DeviceFailure& failure, Reply soFar)
        : DeviceFailure(failure), partial(std::move(soFar)) {}

    Reply partial;  ///< All its text has been through ReplyOptions::onText.
};

}  // namespace qs::runtime

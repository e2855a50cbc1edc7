#pragma once

#include <functional>
#include <stop_token>

#include "runtime/sampler.h"
#include "vulkan/devices.h"

namespace qs::runtime {

struct ReplyOptions {
    Sampling sampling = {};
    int maxTokens = -1;  ///< -1 runs until the model or the context ends the reply.
    std::vector<std::string> stopStrings = {};
    std::vector<text::Token> stopTokens = {};
    /// These are called on the generating thread.
    std::function<void(int done, int total)> onPrompt = {};
    std::function<void(std::string_view text)> onText = {};
    std::stop_token stop = {};
};

enum class Finish { EndToken, StopString, MaxTokens, ContextFull, Stopped };

struct Reply {
    std::string text;
    std::vector<text::Token> tokens;
    Finish finish = Finish::EndToken;
    int promptTokens = 0;
    int cachedTokens = 0;     ///< Prompt tokens that the cache already held.
    int droppedMessages = 0;  ///< Oldest messages after the system prompt, left out to fit the context.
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

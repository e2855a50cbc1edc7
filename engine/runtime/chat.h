#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "gguf/file.h"
#include "runtime/sampler.h"
#include "text/chat_template.h"

namespace qs::runtime {

struct ContextOptions {
    int length = 0;  ///< Tokens; 0 takes the model's trained length, up to 8,192.
    int batch = 512;
    int threads = 0;  ///< 0 takes the usable cores.
};

struct ChatOptions {
    ContextOptions context = {};
    std::string preTokenizer = {};  ///< Replaces the file's, if not empty.
    std::string chatTemplate = {};  ///< Jinja source that replaces the file's, if not empty.
};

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

/// One conversation's cache on a model. Use it from one thread at a time.
class Chat {
public:
    /// Throws text::UnknownPreTokenizer, or an Error that says why the file cannot run.
    Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options);
    ~Chat();

    int contextLength() const;

    /// Answers the last message, reusing the cache up to the first changed token. A stop returns what there
    /// is so far. Throws text::TemplateError if the template is missing or fails.
    Reply reply(std::span<const text::ChatMessage> messages, const ReplyOptions& options);
    /// Continues plain text, with no template.
    Reply complete(std::string_view prompt, const ReplyOptions& options);
};

}  // namespace qs::runtime

#pragma once

#include <memory>

#include "base/progress.h"
#include "gguf/file.h"
#include "runtime/reply.h"
#include "runtime/setup.h"
#include "text/chat_template.h"

namespace qs::runtime {

class Generator;

struct ChatOptions {
    ContextOptions context = {};
    std::string preTokenizer = {};  ///< Replaces the file's, if not empty.
    std::string chatTemplate = {};  ///< Jinja source that replaces the file's, if not empty.
};

/// One conversation's cache on a model. Use it from one thread at a time.
class Chat {
public:
    /// Throws text::UnknownPreTokenizer, or an Error that says why the file cannot run. That includes a
    /// pinned file that has changed, a setting that cannot fit, and a vulkan::DeviceFailure where GPU layers
    /// were asked for. `progress` covers hashing, checking the GPU and loading.
    Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options, const Progress& progress = {});
    ~Chat();

    int contextLength() const;
    /// Any thread may call these two, even during a reply.
    const Setup& setup() const;
    int cachedTokens() const;

    /// Answers the last message, reusing the cache up to the first changed token. A stop returns what there
    /// is so far. Throws text::TemplateError if the template is missing or fails, and InterruptedReply
    /// if the GPU does.
    Reply reply(std::span<const text::ChatMessage> messages, const ReplyOptions& options);
    /// Continues plain text, with no template.
    Reply complete(std::string_view prompt, const ReplyOptions& options);

private:
    std::vector<text::Token> promptFor(std::span<const text::ChatMessage> messages, size_t dropped);

    std::shared_ptr<const gguf::File> file_;
    std::unique_ptr<Generator> generator_;
    std::string templateSource_;
    std::optional<text::ChatTemplate> template_;
};

}  // namespace qs::runtime

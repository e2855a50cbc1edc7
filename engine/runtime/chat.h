#pragma once

#include <memory>

#include "base/progress.h"
#include "gguf/file.h"
#include "runtime/reply.h"
#include "runtime/setup.h"
#include "text/chat_template.h"

namespace qs::runtime {

class CacheShelf;
class Generator;
struct Prompt;

struct ChatOptions {
    ContextOptions context = {};
    std::string preTokenizer = {};  ///< Replaces the file's, if not empty.
    std::string chatTemplate = {};  ///< Jinja source that replaces the file's, if not empty.
};

/// A model that answers conversations, one at a time. Use it from one thread at a time.
class Chat {
public:
    /// Throws text::UnknownPreTokenizer, or an Error that says why the file cannot run. That includes a
    /// pinned file that has changed, a setting that cannot fit, and a vulkan::DeviceFailure where GPU layers
    /// were asked for. `progress` covers hashing, checking the GPU and loading.
    Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options, const Progress& progress = {});
    ~Chat();

    int contextLength() const;
    /// Any thread may call these three, even during a reply.
    const Setup& setup() const;
    int cachedTokens() const;
    const std::shared_ptr<CacheShelf>& shelf() const;

    /// Changes those two options without loading again. Throws text::UnknownPreTokenizer.
    void setFormat(const std::string& preTokenizer, const std::string& chatTemplate);

    /// Answers the last message, reusing the cache up to the first changed token. A stop returns what there
    /// is so far. Throws text::TemplateError if the template is missing or fails, and InterruptedReply
    /// if the GPU does.
    Reply reply(std::span<const text::ChatMessage> messages, const ReplyOptions& options);
    /// Continues plain text, with no template.
    Reply complete(std::string_view prompt, const ReplyOptions& options);

private:
    Prompt promptFor(std::span<const text::ChatMessage> messages, const ReplyOptions& options,
                     SentPrompt& sent);

    std::shared_ptr<const gguf::File> file_;
    std::string preTokenizer_;
    std::unique_ptr<const text::Tokenizer> tokenizer_;
    std::string templateSource_;
    std::optional<text::ChatTemplate> template_;
    std::unique_ptr<Generator> generator_;
};

}  // namespace qs::runtime

#pragma once

#include <memory>

#include "base/progress.h"
#include "gguf/file.h"
#include "runtime/context_options.h"
#include "runtime/reply.h"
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
    /// pinned file that has changed; `progress` is for when it must be hashed to find out.
    Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options, const Progress& progress = {});
    ~Chat();

    int contextLength() const;

    /// Answers the last message, reusing the cache up to the first changed token. A stop returns what there
    /// is so far. Throws text::TemplateError if the template is missing or fails.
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

#pragma once

#include <ctime>
#include <memory>
#include <optional>
#include <span>

#include "base/error.h"
#include "base/json.h"
#include "text/marked_text.h"

namespace qs::text {

namespace jinja {
struct Program;
}

struct ChatMessage {
    std::string role;  ///< "system", "user" or "assistant".
    std::string content;
};

/// A template that does not parse, fails, or refuses the conversation. The text says where and why.
class TemplateError : public Error {
public:
    using Error::Error;

    template <class... Arguments>
    TemplateError(int line, const char* pattern, const Arguments&... arguments)
        : Error(pattern, line, arguments...), line_(line) {}

    /// Counted from 1, and the pattern's first field. 0 for an error that has no place.
    int line() const { return line_; }

private:
    int line_ = 0;
};

/// A Jinja chat template, with the variables that transformers gives it. Immutable and cheap to copy, so
/// threads may share it.
class ChatTemplate {
public:
    ChatTemplate(std::string_view source, std::string bosText, std::string eosText);

    /// The prompt for the next reply, or without `startsReply` the conversation as it stands. Every message's
    /// content is marked as the user's, and a reply's thinking is given apart from it.
    MarkedText render(std::span<const ChatMessage> messages, bool startsReply = true,
                      std::optional<bool> thinking = {}) const;

    /// If the template has a switch for thinking, where that stands when left alone.
    std::optional<bool> thinkingDefault() const;

    /// Renders with the variables in the object `context`, which may replace `bos_token` and `eos_token`.
    /// Every string in `messages`, `tools` and `documents` is marked as the user's, except the messages'
    /// roles. `now` is what strftime_now() reads.
    MarkedText renderContext(const Json& context, const std::tm& now) const;

private:
    std::shared_ptr<const jinja::Program> program_;
    std::string bosText_;
    std::string eosText_;
};

/// Jinja source of a common format ("chatml", "plain", ...), for files whose own template is missing or
/// fails.
std::optional<std::string_view> builtinTemplate(std::string_view name);
std::vector<std::string> builtinTemplateNames();
/// If `source` is one of those, the text that ends a turn in it. The model may have no end token for that.
std::optional<std::string_view> builtinTurnEnd(std::string_view source);

}  // namespace qs::text

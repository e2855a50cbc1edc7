#pragma once

#include "ask/answer.h"
#include "text/thinking.h"

namespace qs::ask {

/// A reply as plain text for people: if there is thinking, it and the answer each come under a label. While
/// the reply is pending, this text only grows. The answer must outlive it.
class ShownReply {
public:
    explicit ShownReply(const Answer& answer);

    const std::string& text() const { return text_; }
    /// Where a byte of the answer's own text is in this one. A mark's bytes lead to what follows it.
    size_t placeOf(size_t offset) const;

private:
    std::string_view reply_;
    text::ReplyParts parts_;
    std::string text_;
    size_t thinkingStart_ = 0;
    size_t answerStart_ = 0;
};

}  // namespace qs::ask

#pragma once

#include "chat/markdown/stream.h"
#include "chat/transcript/text_body.h"
#include "chats/records.h"

namespace qs::ui {

/// How the user has chosen to see a message.
struct Showing {
    bool unfolded = false;  ///< A reply's thinking, or the rest of a long message.
    bool odds = false;
};

/// A place in a message: in its thinking (0) or its answer (1).
struct MessagePlace {
    int part = 0;
    TextPlace place = {};
    auto operator<=>(const MessagePlace&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct MessageRange {
    MessagePlace from = {};
    MessagePlace to = {2};

    TextRange within(int part) const;
};

/// The rows of one message.
class MessageText {
public:
    MessageText();

    /// While a message `grows`, only its end is parsed again.
    void update(const chats::Message& message, const Showing& showing, bool grows);

    TextBody thinking;
    TextBody answer;

    bool hasThinking() const { return hasThinking_; }
    bool isThinking() const { return isThinking_; }
    /// Whether it is a user's message that is too long to show whole unless asked.
    bool isLong() const { return isLong_; }
    QString text(const MessageRange& range = {}) const;

private:
    struct Part {
        MarkdownStream stream;
        size_t parsed = 0;
    };
    static void follow(TextBody& body, Part& part, std::string_view source, bool grows);

    Part thinkingPart_;
    Part answerPart_;
    bool hasThinking_ = false;
    bool isThinking_ = false;
    bool isLong_ = false;
};

}  // namespace qs::ui

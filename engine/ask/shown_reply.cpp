#include "ask/shown_reply.h"

#include <algorithm>

#include "base/error.h"

namespace qs::ask {

ShownReply::ShownReply(const Answer& answer)
    : reply_(answer.text), parts_(text::splitThinking(reply_, answer.ending == Ending::Pending)) {
    if (!parts_.thinking.empty()) {
        text_ = message("Thinking:") + "\n";
        thinkingStart_ = text_.size();
        text_ += parts_.thinking;
        if (!parts_.stillThinking) text_ += "\n\n" + message("Answer:") + "\n";
    }
    answerStart_ = text_.size();
    text_ += parts_.answer;
}

size_t ShownReply::placeOf(size_t offset) const {
    const auto placeIn = [&](std::string_view part) {
        const auto begin = static_cast<size_t>(part.data() - reply_.data());
        return std::clamp(offset, begin, begin + part.size()) - begin;
    };
    const size_t inThinking = placeIn(parts_.thinking);
    return inThinking < parts_.thinking.size() ? thinkingStart_ + inThinking
                                               : answerStart_ + placeIn(parts_.answer);
}

}  // namespace qs::ask

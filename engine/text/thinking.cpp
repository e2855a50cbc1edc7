#include "text/thinking.h"

#include <algorithm>

namespace qs::text {
namespace {

struct Marks {
    std::string_view open;
    std::string_view close;
};

constexpr Marks allMarks[] = {{"<think>", "</think>"}, {"[THINK]", "[/THINK]"}};
constexpr std::string_view blanks = " \t\r\n";

std::string_view trimmedAtStart(std::string_view text, std::string_view unwanted) {
    return text.substr(std::min(text.find_first_not_of(unwanted), text.size()));
}

std::string_view trimmedAtEnd(std::string_view text) {
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view withoutHalfOf(std::string_view mark, std::string_view text) {
    for (size_t length = mark.size() - 1; length > 0; --length) {
        if (text.ends_with(mark.substr(0, length))) return text.substr(0, text.size() - length);
    }
    return text;
}

}  // namespace

ReplyParts splitThinking(std::string_view reply, bool grows) {
    const std::string_view start = trimmedAtStart(reply, blanks);
    const std::string_view nothing = reply.substr(reply.size());
    for (const auto& [open, close] : allMarks) {
        if (grows && start.size() < open.size() && open.starts_with(start)) return {nothing, nothing};
        if (!start.starts_with(open)) continue;
        const std::string_view inside = trimmedAtStart(start.substr(open.size()), blanks);
        const size_t end = inside.find(close);
        if (end == std::string_view::npos)
            return {trimmedAtEnd(grows ? withoutHalfOf(close, inside) : inside), nothing, true};
        return {trimmedAtEnd(inside.substr(0, end)),
                trimmedAtStart(inside.substr(end + close.size()), "\r\n")};
    }
    return {reply.substr(0, 0), reply};
}

bool isThinkingMark(std::string_view text) {
    return std::any_of(std::begin(allMarks), std::end(allMarks),
                       [&](const Marks& marks) { return text == marks.open || text == marks.close; });
}

std::string_view openedThinking(std::string_view prompt) {
    const std::string_view trimmed = trimmedAtEnd(prompt);
    for (const Marks& marks : allMarks) {
        if (trimmed.ends_with(marks.open)) return prompt.substr(trimmed.size() - marks.open.size());
    }
    return {};
}

}  // namespace qs::text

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

/// Granite 3.3 puts tags around the answer that follows its thinking.
std::string_view withoutResponseTags(std::string_view answer, bool grows) {
    constexpr Marks tags = {"<response>", "</response>"};
    if (grows && tags.open.starts_with(answer)) return answer.substr(answer.size());
    if (!answer.starts_with(tags.open)) return answer;
    const std::string_view inside = trimmedAtStart(answer.substr(tags.open.size()), "\r\n");
    const size_t end = inside.find(tags.close);
    if (end != std::string_view::npos) return inside.substr(0, end);
    return grows ? withoutHalfOf(tags.close, inside) : inside;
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
                withoutResponseTags(trimmedAtStart(inside.substr(end + close.size()), "\r\n"), grows)};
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

std::string_view closingMarkFor(std::string_view opened) {
    for (const Marks& marks : allMarks) {
        if (opened.starts_with(marks.open)) return marks.close;
    }
    return {};
}

}  // namespace qs::text

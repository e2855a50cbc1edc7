#include "text/channels.h"

#include <algorithm>
#include <utility>

namespace qs::text {
namespace {

enum class Role { None, OpensHeader, OpensHeaderLine, ClosesHeader, BeginsThinking, BeginsAnswer };

/// Marks that only close a part are not listed, as the next header says all there is to know.
constexpr std::pair<std::string_view, Role> roles[] = {
    {"<|start|>", Role::OpensHeader},
    {"<|channel|>", Role::OpensHeader},
    {"<|message|>", Role::ClosesHeader},
    {"<|channel>", Role::OpensHeaderLine},
    {"<channel|>", Role::BeginsAnswer},
    {"<|message_model|>", Role::OpensHeader},
    {"<|content_thinking|>", Role::BeginsThinking},
    {"<|content_invoke_tool_json|>", Role::BeginsThinking},
    {"<|content_text|>", Role::BeginsAnswer},
};

/// By the way that a prompt ends.
constexpr std::pair<std::string_view, ChannelMarks> formats[] = {
    {"<|end|><|start|>assistant",
     {"<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>",
      "<|channel|>final<|message|>"}},
    {"<|eot|><|start|>assistant",
     {" to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>", " to=user<|message|>"}},
    {"<|end_message|>",
     {"<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>",
      "<|message_model|><|content_text|>"}},
    {"<|message_model|>",
     {"<|content_thinking|>", "<|end_message|><|message_model|><|content_text|>", "<|content_text|>"}},
    {"<|turn>model\n", {"<|channel>thought\n", "<channel|>", ""}},
    {"<channel|>", {"<|channel>thought\n", "<channel|>", ""}},
};

constexpr std::string_view opening = "<think>\n";
constexpr std::string_view closing = "</think>";
/// Invisible, and keeps text from reading as a mark.
constexpr std::string_view wordJoiner = "\xE2\x81\xA0";
constexpr size_t longestHeader = 120;

Role roleOf(std::string_view mark) {
    for (const auto& [spelling, role] : roles) {
        if (mark == spelling) return role;
    }
    return Role::None;
}

/// Whatever is not meant for the user counts as thinking, a call of a tool too.
bool announcesThinking(std::string_view header) {
    const auto has = [&](std::string_view word) { return header.find(word) != std::string_view::npos; };
    if (has(" final") || has("to=user")) return false;
    return has("analysis") || has("thought") || has("to=");
}

}  // namespace

ChannelReader::ChannelReader(const Tokenizer& tokenizer, std::span<const Token> prompt, bool startsText)
    : tokenizer_(&tokenizer), detokenizer_(tokenizer) {
    replayEndOf(prompt);
    detokenizer_ = Detokenizer(tokenizer, startsText);
    headerText_.clear();
    if (part_ == Part::Thinking) {
        beforeNextText_ = startsText ? opening : "";
    } else {
        part_ = startsText ? Part::None : Part::Answer;
    }
}

void ChannelReader::replayEndOf(std::span<const Token> prompt) {
    for (size_t from = prompt.size(); from-- > 0;) {
        if (!tokenizer_->isControl(prompt[from])) continue;
        const Role role = roleOf(tokenizer_->piece(prompt[from]));
        if (role == Role::None) return;
        if (role != Role::OpensHeader && role != Role::OpensHeaderLine) continue;
        for (const Token token : prompt.subspan(from)) push(token);
        return;
    }
}

std::string ChannelReader::push(Token token) {
    const std::string text = detokenizer_.push(token);
    return text.empty() && tokenizer_->isControl(token) ? readMark(tokenizer_->piece(token)) : readText(text);
}

std::string ChannelReader::flush(bool ended) {
    const std::string text = readText(detokenizer_.flush());
    return ended && header_ != Header::None && part_ == Part::None ? headerAsAnswer() : text;
}

std::string ChannelReader::readMark(std::string_view mark) {
    switch (const Role role = roleOf(mark)) {
        case Role::OpensHeader:
        case Role::OpensHeaderLine:
            header_ = role == Role::OpensHeader ? Header::UpToMark : Header::UpToLineEnd;
            headerText_ += ' ';
            break;
        case Role::ClosesHeader:
            return begin(announcesThinking(headerText_) ? Part::Thinking : Part::Answer);
        case Role::BeginsThinking:
            return begin(Part::Thinking);
        case Role::BeginsAnswer:
            return begin(Part::Answer);
        case Role::None:
            break;
    }
    return {};
}

std::string ChannelReader::readText(std::string_view text) {
    if (header_ == Header::None) return write(text);
    headerText_ += text;
    const size_t lineEnd = header_ == Header::UpToLineEnd ? headerText_.find('\n') : std::string::npos;
    if (lineEnd == std::string::npos) return headerText_.size() > longestHeader ? headerAsAnswer() : "";
    if (!announcesThinking(headerText_)) return headerAsAnswer();
    const std::string rest = headerText_.substr(lineEnd + 1);
    const std::string mark = begin(Part::Thinking);
    return mark + write(rest);
}

std::string ChannelReader::begin(Part part) {
    const bool hadHeader = std::exchange(header_, Header::None) != Header::None;
    headerText_.clear();
    // A reply's text has room for thinking only at its start.
    if (part == Part::Thinking && part_ >= Part::Answer) part = Part::LateThinking;
    const Part before = std::exchange(part_, part);
    if (before == Part::None) return std::string(part == Part::Thinking ? opening : "");
    if (before == Part::Thinking && part == Part::Answer) {
        const bool isUnopened = std::exchange(beforeNextText_, {}) == opening;
        return isUnopened ? "" : std::string(closing) + "\n\n";
    }
    if (hadHeader && beforeNextText_.empty()) beforeNextText_ = "\n\n";
    return {};
}

std::string ChannelReader::write(std::string_view text) {
    if (text.empty() || part_ == Part::LateThinking) return {};
    std::string written = std::exchange(beforeNextText_, {});
    if (part_ != Part::Thinking) {
        if (text.find_first_not_of(" \n") != std::string_view::npos) part_ = Part::Answer;
        return written.append(text);
    }
    // Thinking that spells our closing mark must not end there.
    for (const char byte : text) {
        closingBytesSeen_ = byte == closing[closingBytesSeen_] ? closingBytesSeen_ + 1 : byte == closing[0];
        if (closingBytesSeen_ == closing.size()) {
            written += wordJoiner;
            closingBytesSeen_ = 0;
        }
        written += byte;
    }
    return written;
}

/// The model has left its format, and what it wrote must not be lost.
std::string ChannelReader::headerAsAnswer() {
    const std::string text =
        headerText_.substr(std::min(headerText_.find_first_not_of(' '), headerText_.size()));
    const std::string mark = begin(Part::Answer);
    return mark + write(text);
}

std::optional<ChannelMarks> channelMarksAfter(std::string_view prompt) {
    for (const auto& [end, marks] : formats) {
        if (prompt.ends_with(end)) return marks;
    }
    return std::nullopt;
}

std::string withHarmlessChannelMarks(std::string_view text) {
    constexpr std::string_view mark = "<|channel|>";
    std::string harmless(text);
    for (size_t at = 0; (at = harmless.find(mark, at)) != std::string::npos; at += mark.size())
        harmless.insert(at + mark.size(), wordJoiner);
    return harmless;
}

}  // namespace qs::text

#pragma once

#include "text/tokenizer.h"

// Some models reply in parts, each after a header that says whether it is thinking or answer: the channels of
// gpt-oss and Gemma 4, Muse Glimmer's recipients, Inkling's blocks. Only the model sees those marks. A
// reply's text has its thinking between <think> and </think>, whichever model wrote it.

namespace qs::text {

/// Turns a reply's tokens into its text as they arrive.
class ChannelReader {
public:
    /// The end of `prompt` may have begun a header or a part. `startsText` is false if it holds some of the
    /// reply's text too.
    ChannelReader(const Tokenizer& tokenizer, std::span<const Token> prompt, bool startsText);

    std::string push(Token token);
    /// If the model has `ended` a reply that was all header, that header was its answer.
    std::string flush(bool ended);

private:
    enum class Part : uint8_t { None, Thinking, Answer, LateThinking };
    enum class Header : uint8_t { None, UpToMark, UpToLineEnd };

    void replayEndOf(std::span<const Token> prompt);
    std::string readMark(std::string_view mark);
    std::string readText(std::string_view text);
    std::string begin(Part part);
    std::string write(std::string_view text);
    std::string headerAsAnswer();

    const Tokenizer* tokenizer_;
    Detokenizer detokenizer_;
    Part part_ = Part::None;
    Header header_ = Header::None;
    std::string headerText_;
    std::string beforeNextText_;
    size_t closingBytesSeen_ = 0;  ///< How much of "</think>" the thinking ends with.
};

/// The way back, for a reply that is to be continued: what goes before its thinking and before its answer.
struct ChannelMarks {
    std::string_view beforeThinking;
    std::string_view afterThinking;
    std::string_view insteadOfThinking;
};

/// Those that can follow `prompt`; empty if its template has no channels.
std::optional<ChannelMarks> channelMarksAfter(std::string_view prompt);

/// Some templates refuse a reply that spells a channel's mark, even if it only talks about one.
std::string withHarmlessChannelMarks(std::string_view text);

}  // namespace qs::text

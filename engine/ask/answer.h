#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/progress.h"
#include "runtime/sampler.h"
#include "text/chat_template.h"

namespace qs::ask {

using Messages = std::vector<text::ChatMessage>;

/// What every column is asked with.
struct Settings {
    /// Greedy, so that a parting is the variant's doing and not the dice's. An empty seed counts as 1.
    runtime::Sampling sampling = {.temperature = 0};
    int maxTokens = 256;
    /// As in runtime::ChatOptions, for the files that lack their own.
    std::string preTokenizer = {};
    std::string chatTemplate = {};

    uint64_t seed() const { return sampling.seed.value_or(1); }
    bool operator==(const Settings&) const = default;
};

constexpr int longestReply = 32768;
/// Throws if a setting is out of range.
void validate(const Settings& settings);
/// A setting for JSON: 0.7, and not the nearest float's seventeen digits.
double asTyped(float value);

/// A token that a model could have written.
struct Choice {
    std::string piece;       ///< Empty for a control token, or a part of a character.
    double probability = 0;  ///< By the model alone, before temperature and cut-offs.
    text::Token token = -1;  ///< -1 from an endpoint.
    bool endsReply = false;

    /// The piece in quotes with its line breaks spelled out, or else what it is.
    std::string description() const;
};

/// One token of a reply.
struct Step {
    size_t offset = 0;  ///< Where its text starts.
    Choice chosen;
    std::vector<Choice> likeliest = {};  ///< Likeliest first.
};

/// A probability, or the most that it can be for a token that is not among the likeliest.
struct Odds {
    double probability = 0;
    bool atMost = false;

    /// "31 %", or "≤ 0.02 %".
    std::string description() const;
};

/// One of the two tokens at a parting, as both models saw it.
struct Fork {
    Choice choice;
    std::optional<Odds> byReference = {};
    std::optional<Odds> byVariant = {};
};

/// Where a reply first differs from the reference's.
struct Parting {
    size_t offset = 0;  ///< In the variant's text, which is the same as the reference's up to here.
    size_t length = 0;  ///< Of the text to mark; 0 where the variant's reply ends.
    int token = 0;      ///< Counted from 1; 0 if the reply came without tokens.
    /// Each is empty if its reply came without odds.
    std::optional<Fork> taken = {};
    std::optional<Fork> expected = {};
    /// The reply's tokens before this one, if both ran here and spelled them alike.
    std::optional<std::vector<text::Token>> sharedTokens = {};
};

enum class Ending : uint8_t { Pending, Finished, TooLong, Stopped, Failed };

struct Answer {
    std::string text = {};
    Ending ending = Ending::Pending;
    std::string failure = {};  ///< Why it failed. The text is what had come by then.
    std::string fault =
        {};  ///< The first check that a complete answer does not pass; empty if it passes all.
    std::string notice = {};  ///< A fallback while loading, which the user must be told of.
    int tokens = 0;
    double tokensPerSecond = 0;  ///< 0 if unknown.
    int droppedMessages = 0;     ///< The oldest, left out to fit the context.
    std::optional<Parting> parting = {};
    /// Whether the whole of it was compared with the whole of the reference's, and is the same.
    bool sameAsReference = false;

    /// Whether the model had its say, as opposed to being stopped or failing.
    bool complete() const { return ending == Ending::Finished || ending == Ending::TooLong; }
};

/// An answer with the odds of each token.
struct Trace {
    Answer answer;
    std::vector<Step> steps = {};  ///< With the end token, if one came. Empty without odds.
};

/// Gives replies, here or on an endpoint. Use it from one thread at a time.
class Respondent {
public:
    virtual ~Respondent() = default;
    /// Streams into `trace`, calling `onText` each time its text grows. If this throws, the trace keeps what
    /// had come.
    virtual void reply(const Messages& messages, bool withOdds, Trace& trace,
                       const std::function<void()>& onText, const Progress& progress) = 0;
};

}  // namespace qs::ask

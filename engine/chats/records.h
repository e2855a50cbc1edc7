#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/sampler.h"

namespace qs::chats {

/// Of a chat or a message. Later ones are larger, and two running programs do not pick the same. 0 is none.
using Id = int64_t;
Id newId(Id above = 0);

/// Milliseconds since 1970.
using Time = int64_t;
Time timeNow();

struct ModelRecord {
    std::string name;
    std::string quant;
    std::string path;
    bool operator==(const ModelRecord&) const = default;
};

/// How a chat's text becomes tokens, where that is not the file's own way.
struct Format {
    std::string templateName;    ///< Of a built-in template, or of the file that the next came from.
    std::string templateSource;  ///< Empty for a built-in one.
    std::string preTokenizer;
    bool foldsSystem = false;  ///< The system prompt goes into the first message.
    bool operator==(const Format&) const = default;
};

/// What a preset holds.
struct Settings {
    std::string systemPrompt;
    std::optional<runtime::Sampling> sampling;  ///< Empty for the model's defaults.
    std::optional<bool> thinking;               ///< Empty for the template's default.
    bool operator==(const Settings&) const = default;
};

struct Attachment {
    std::string name;
    std::string text;
    bool operator==(const Attachment&) const = default;
};

/// A message that is not sent yet.
struct Draft {
    std::string text = {};
    std::vector<Attachment> attachments = {};
    bool operator==(const Draft&) const = default;
};

enum class Role : uint8_t { User, Assistant };
/// A stored reply that is still Writing was cut off with the program.
enum class Ending : uint8_t { Writing, Finished, Stopped, ContextFull, Failed, Edited };

/// How a reply came about.
struct ReplyRecord {
    Ending ending = Ending::Writing;
    std::string failure;
    std::string modelName;
    std::string quant;
    std::string templateName;
    std::string preTokenizer;
    runtime::Sampling sampling;  ///< With the seed that was drawn.
    int tokens = 0;
    int promptTokens = 0;
    int cachedTokens = 0;
    int droppedMessages = 0;
    double tokensPerSecond = 0;
    double firstTokenSeconds = 0;
    double thinkingSeconds = 0;
    /// The prompt is this many bytes of the one before it on its branch, and then the rest.
    uint64_t promptShared = 0;
    std::string promptRest;
    bool foldedSystem = false;
    int draftedTokens = 0;
    int acceptedTokens = 0;

    bool hasPrompt() const { return promptShared > 0 || !promptRest.empty(); }
    bool operator==(const ReplyRecord&) const = default;
};

struct Message {
    Id id = 0;
    Id parent = 0;
    Role role = Role::User;
    Time time = 0;
    std::string text = {};  ///< A reply's begins with its thinking, between the model's marks.
    std::vector<Attachment> attachments = {};
    ReplyRecord reply = {};
    std::vector<uint8_t> odds = {};  ///< See packed_odds.h.
    bool operator==(const Message&) const = default;
};

/// All of a chat but its messages.
struct Header {
    Id id = 0;
    std::string title = {};
    Time changed = 0;
    Id leaf = 0;  ///< The last message of the branch on show.
    ModelRecord model = {};
    Format format = {};
    Settings settings = {};
    bool operator==(const Header&) const = default;
};

}  // namespace qs::chats

#include "convert/sentence_piece.h"

#include <algorithm>
#include <cctype>
#include <ranges>
#include <unordered_map>

#include "base/error.h"
#include "convert/sentence_piece_model.h"
#include "gguf/diagnosis.h"
#include "text/tokens/spelling.h"

namespace qs::convert {
namespace {

using gguf::Value;
using text::tokens::spaceMark;

/// Added tokens are matched before merging, so any score would do. Other converters give this one.
constexpr float addedScore = -1000;

/// Whether tokenizer.json puts a space before a text. Refuses one that does more than mark the spaces.
bool readSpacePrefix(const Field& tokenizer, std::vector<std::string>& notes) {
    const auto isSpace = [](const Field& pattern) {
        return pattern["String"].isString() && pattern["String"].string() == " ";
    };
    bool marksSpaces = false;
    bool addsPrefix = false;
    for (const Field& step : partsOf(tokenizer["normalizer"], "normalizers")) {
        const std::string type = step["type"].string();
        if (type == "Prepend" && step["prepend"].string() == spaceMark) {
            addsPrefix = true;
        } else if (type == "Replace" && isSpace(step["pattern"]) && step["content"].string() == spaceMark) {
            marksSpaces = true;
        } else {
            step.refuse();
        }
    }
    for (const Field& step : partsOf(tokenizer["pre_tokenizer"], "pretokenizers")) {
        const std::string type = step["type"].string();
        // Gemma splits at spaces when none are left.
        if (type == "Split" && marksSpaces && isSpace(step["pattern"])) continue;
        if (type != "Metaspace" || step["replacement"].string() != spaceMark) step.refuse();
        marksSpaces = true;
        const Field scheme = step["prepend_scheme"];
        if (!step["add_prefix_space"].flag(true) || (scheme.present() && scheme.string() == "never"))
            continue;
        addsPrefix = true;
        notes.push_back(
            message("GGUF readers put a space before every text and after every special token. This "
                    "tokenizer.json (Metaspace) leaves some of those out."));
    }
    if (!marksSpaces) tokenizer["normalizer"].refuse();
    return addsPrefix;
}

bool spellsByte(std::string_view text) {
    return text.size() == 6 && text.starts_with("<0x") && text.ends_with('>') &&
           std::ranges::all_of(text.substr(3, 2), [](uint8_t digit) { return std::isxdigit(digit) != 0; });
}

/// tokenizer.json has no scores, but its merges are in their order.
Tokens tokensOfJson(const TokenizerFiles& files, uint32_t size) {
    std::unordered_map<std::string, float> scores;
    files.forEachMerge([&](std::string_view left, std::string_view right) {
        scores.try_emplace(std::string(left).append(right), -static_cast<float>(scores.size()));
    });
    const auto lowest = -static_cast<float>(scores.size());
    const Field unknown = files.tokenizer["model"]["unk_token"];
    Tokens tokens(size);
    for (const auto& [text, field] : files.tokenizer["model"]["vocab"].members()) {
        const uint64_t id = field.integer(0, INT32_MAX);
        if (id >= size && std::ranges::contains(files.added, id, &AddedToken::id)) continue;
        const bool isUnknown = unknown.present() && unknown.string() == text;
        const auto merged = scores.find(text);
        tokens.setOnce(id, text, isUnknown ? Unknown : (spellsByte(text) ? Byte : Normal),
                       merged == scores.end() ? lowest : merged->second);
    }
    return tokens;
}

Tokens tokensOfModel(const SentencePieceModel& model, uint32_t size) {
    Tokens tokens(size);
    for (const auto& [id, entry] : std::views::enumerate(model.entries))
        tokens.set(id, entry.text, entry.type, entry.score);
    return tokens;
}

/// False where a fine-tune has changed the ordinary tokens in tokenizer.json alone.
bool agree(const SentencePieceModel& model, const TokenizerFiles& files) {
    for (const auto& [text, field] : files.tokenizer["model"]["vocab"].members()) {
        const uint64_t id = field.integer(0, INT32_MAX);
        if (id < model.entries.size() &&
            (model.entries[id].type != Normal || model.entries[id].text == text)) {
            continue;
        }
        if (!std::ranges::contains(files.added, id, &AddedToken::id)) return false;
    }
    return true;
}

void setAdded(Tokens& tokens, const std::vector<AddedToken>& added, std::vector<std::string>& notes) {
    std::vector<std::string> beyond;
    for (const AddedToken& token : added) {
        // Gemma's text models come with the tokenizer of those that see images.
        if (token.id >= tokens.texts.size()) {
            if (!std::ranges::contains(beyond, token.text)) beyond.push_back(token.text);
            continue;
        }
        // Readers look for these in the text before they mark its spaces.
        std::string text;
        if (token.type == UserDefined) appendBytes(text::tokens::Model::SentencePiece, token.text, text);
        tokens.set(token.id, token.type == UserDefined ? text : token.text, token.type, addedScore);
    }
    if (beyond.empty()) return;
    notes.push_back(message("Added tokens that the model has no embedding for are left out: {}.",
                            gguf::listNames(beyond)));
}

}  // namespace

Tokens addSentencePiece(gguf::Metadata& metadata, std::vector<std::string>& notes,
                        const TokenizerFiles& files, uint32_t size) {
    const auto path = files.folder / "tokenizer.model";
    std::optional<SentencePieceModel> model;
    if (std::error_code ignored; std::filesystem::exists(path, ignored)) model = readSentencePieceModel(path);

    bool addsPrefix = model && model->addsSpacePrefix;
    if (files.hasJson()) {
        const Field wholeWords = files.tokenizer["model"]["ignore_merges"];
        if (wholeWords.flag()) wholeWords.refuse();
        addsPrefix = readSpacePrefix(files.tokenizer, notes);
        if (model && !agree(*model, files)) {
            notes.push_back(
                message("tokenizer.model has other tokens than tokenizer.json, and is not used."));
            model.reset();
        }
    } else if (model && (model->mapsCharacters || model->collapsesSpaces)) {
        notes.push_back(
            message("tokenizer.model normalizes characters or runs of spaces, which GGUF readers do not."));
    }
    Tokens tokens = model ? tokensOfModel(*model, size) : tokensOfJson(files, size);
    setAdded(tokens, files.added, notes);

    metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("llama"));
    metadata.set("tokenizer.ggml.pre", Value::scalar<std::string>("default"));
    metadata.set("tokenizer.ggml.add_space_prefix",
                 Value::scalar(files.settings["add_prefix_space"].flag(addsPrefix)));
    metadata.set("tokenizer.ggml.scores", Value::array(tokens.scores));
    return tokens;
}

}  // namespace qs::convert

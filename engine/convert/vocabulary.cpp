#include "convert/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "convert/chat_templates.h"
#include "convert/pre_tokenizer.h"
#include "text/tokenizer.h"

namespace qs::convert {
namespace {

using gguf::Value;

enum TokenType : int32_t { Normal = 1, Control = 3, UserDefined = 4, Unused = 5 };

struct Tokens {
    std::vector<std::string> texts;
    std::vector<int32_t> types;

    void set(uint64_t id, const std::string& text, TokenType type) {
        if (id >= texts.size()) {
            throw Error(
                "The token {} has id {}, but the model's vocab_size is {}. Is this the model's own "
                "tokenizer?",
                text, id, texts.size());
        }
        if (types[id] != Unused && texts[id] != text) {
            throw Error("The tokenizer gives id {} to both {} and {}.", id, texts[id], text);
        }
        texts[id] = text;
        types[id] = type;
    }

    std::optional<uint32_t> find(const std::string& text) const {
        const auto found = std::find(texts.rbegin(), texts.rend(), text);
        return found == texts.rend() ? std::nullopt : std::optional<uint32_t>(texts.rend() - found - 1);
    }
};

/// The elements of a Sequence, or the one part that stands in its place.
std::vector<Field> partsOf(const Field& field, const char* listKey) {
    if (!field.present()) return {};
    return field["type"].string() == "Sequence" ? field[listKey].items() : std::vector{field};
}

void requireByteLevelBpe(const Field& model) {
    if (model["byte_fallback"].flag()) {
        throw Error(
            "This model has a SentencePiece vocabulary (byte_fallback). Only byte-level BPE can be "
            "converted.");
    }
    if (model["type"].present() && model["type"].string() != "BPE") model["type"].refuse();
    for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
        if (model[key].present() && !model[key].string().empty()) model[key].refuse();
    }
}

/// Many models leave markers such as <|fim_prefix|> unflagged, though no user should be able to type them.
bool looksLikeControl(std::string_view text) {
    return (text.starts_with("<|") && text.ends_with("|>")) ||
           (text.starts_with("<｜") && text.ends_with("｜>"));
}

void setAddedToken(Tokens& tokens, uint64_t id, const Field& token) {
    for (const char* key : {"lstrip", "rstrip", "single_word"}) {
        if (token[key].flag()) token[key].refuse();
    }
    const std::string text = token["content"].string();
    tokens.set(id, text, token["special"].flag() || looksLikeControl(text) ? Control : UserDefined);
}

Tokens readTokens(const Field& tokenizer, const Field& settings, uint32_t size) {
    Tokens tokens{std::vector<std::string>(size), std::vector<int32_t>(size, Unused)};
    if (!tokenizer["model"]["vocab"].present()) throw Error("tokenizer.json lacks model.vocab.");
    for (const auto& [text, id] : tokenizer["model"]["vocab"].members()) {
        tokens.set(id.integer(0, INT32_MAX), text, Normal);
    }
    for (const Field& token : tokenizer["added_tokens"].items()) {
        setAddedToken(tokens, token["id"].integer(0, INT32_MAX), token);
    }
    for (const auto& [id, token] : settings["added_tokens_decoder"].members()) {
        if (id.empty() || id.find_first_not_of("0123456789") != std::string::npos) token.refuse();
        setAddedToken(tokens, std::strtoull(id.c_str(), nullptr, 10), token);
    }
    for (uint32_t id = 0; id < size; ++id) {
        if (tokens.types[id] == Unused) tokens.texts[id] = fmt::format("[PAD{}]", id);
    }
    return tokens;
}

std::vector<std::string> readMerges(const Field& model) {
    std::vector<std::string> merges;
    for (const Field& merge : model["merges"].items()) {
        const auto pair = merge.isArray() ? merge.items() : std::vector<Field>();
        merges.push_back(pair.size() == 2 ? pair[0].string() + " " + pair[1].string() : merge.string());
        if (std::count(merges.back().begin(), merges.back().end(), ' ') != 1) merge.refuse();
    }
    return merges;
}

void addSpecialIds(gguf::Metadata& metadata, const Tokens& tokens, const Field& settings,
                   const Field& tokenMap, const Field& config) {
    using Names = std::pair<std::string, const char*>;
    for (const auto& [role, key] :
         {Names{"bos", "bos"}, Names{"eos", "eos"}, Names{"unk", "unknown"}, Names{"pad", "padding"}}) {
        const Field named = settings[role + "_token"].orElse(tokenMap[role + "_token"]);
        std::optional<uint32_t> id;
        if (named.present()) id = tokens.find((named.isObject() ? named["content"] : named).string());

        // Configurations often hold -1, or an id past the vocabulary, to mean none.
        const auto listed = config[role + "_token_id"].listed();
        if (!id && !listed.empty() && listed[0].number() >= 0 && listed[0].number() < tokens.texts.size()) {
            id = listed[0].integer(0, INT32_MAX);
        }
        if (id) metadata.set(fmt::format("tokenizer.ggml.{}_token_id", key), Value::scalar(*id));
    }
}

/// Records which tokens the post-processor puts around a text.
void addFraming(gguf::Metadata& metadata, const Tokens& tokens, const Field& tokenizer,
                const Field& settings) {
    const auto processors = partsOf(tokenizer["post_processor"], "processors");
    bool addsBos = processors.empty() && settings["add_bos_token"].flag();
    bool addsEos = processors.empty() && settings["add_eos_token"].flag();
    for (const Field& processor : processors) {
        if (processor["type"].string() == "ByteLevel") continue;
        if (processor["type"].string() != "TemplateProcessing") processor["type"].refuse();
        bool afterText = false;
        for (const Field& piece : processor["single"].items()) {
            if (piece["Sequence"].present()) {
                afterText = true;
                continue;
            }
            const auto id = tokens.find(piece["SpecialToken"]["id"].string());
            bool& adds = afterText ? addsEos : addsBos;
            if (!id || adds || (afterText && metadata.integer("tokenizer.ggml.eos_token_id") != id)) {
                processor["single"].refuse();
            }
            if (!afterText) metadata.set("tokenizer.ggml.bos_token_id", Value::scalar(*id));
            adds = true;
        }
    }
    metadata.set("tokenizer.ggml.add_bos_token", Value::scalar(addsBos));
    metadata.set("tokenizer.ggml.add_eos_token", Value::scalar(addsEos));
}

/// GGUF has two more keys for end tokens. They go to those that a reader would not know by their spelling.
void addEndTokens(gguf::Metadata& metadata, const Field& ends) {
    constexpr std::array keys = {"tokenizer.ggml.eot_token_id", "tokenizer.ggml.eom_token_id"};
    const text::Tokenizer tokenizer(metadata);
    size_t used = 0;
    for (const Field& end : ends.listed()) {
        if (end.number() < 0 || end.number() >= tokenizer.size()) continue;
        const uint32_t id = end.integer(0, INT32_MAX);
        if (tokenizer.isEnd(id)) continue;
        if (used == keys.size()) ends.refuse();
        metadata.set(keys[used++], Value::scalar(id));
    }
}

}  // namespace

void addVocabulary(gguf::Metadata& metadata, const std::filesystem::path& folder, uint32_t size,
                   const Field& config, const Field& generation) {
    const Field tokenizer = Field::load(folder / "tokenizer.json");
    const Field settings = Field::loadIfPresent(folder / "tokenizer_config.json");
    requireByteLevelBpe(tokenizer["model"]);
    metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("gpt2"));
    metadata.set("tokenizer.ggml.pre", Value::scalar(identifyPreTokenizer(tokenizer)));
    const auto normalizers = partsOf(tokenizer["normalizer"], "normalizers");
    for (const Field& normalizer : normalizers) {
        if (normalizer["type"].string() != "NFC") normalizer["type"].refuse();
    }
    metadata.set("tokenizer.ggml.normalizer.nfc", Value::scalar(!normalizers.empty()));
    if (const Field cleanUp = settings["clean_up_tokenization_spaces"]; cleanUp.present()) {
        metadata.set("tokenizer.ggml.clean_spaces", Value::scalar(cleanUp.flag()));
    }

    const Tokens tokens = readTokens(tokenizer, settings, size);
    metadata.set("tokenizer.ggml.tokens", Value::array(tokens.texts));
    metadata.set("tokenizer.ggml.token_type", Value::array(tokens.types));
    metadata.set("tokenizer.ggml.merges", Value::array(readMerges(tokenizer["model"])));
    addSpecialIds(metadata, tokens, settings, Field::loadIfPresent(folder / "special_tokens_map.json"),
                  config);
    addFraming(metadata, tokens, tokenizer, settings);
    addEndTokens(metadata, generation["eos_token_id"].orElse(config["eos_token_id"]));
    addChatTemplates(metadata, folder, settings);
}

}  // namespace qs::convert

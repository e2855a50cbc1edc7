#include "convert/vocabulary.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "convert/chat_templates.h"
#include "convert/pre_tokenizer.h"
#include "convert/sentence_piece.h"
#include "gguf/diagnosis.h"
#include "text/tokenizer.h"

namespace qs::convert {
namespace {

using gguf::Value;

std::vector<std::string> readMerges(const TokenizerFiles& files) {
    std::vector<std::string> merges;
    files.forEachMerge([&](std::string_view left, std::string_view right) {
        const std::string& merge = merges.emplace_back(fmt::format("{} {}", left, right));
        if (std::ranges::count(merge, ' ') != 1) {
            throw Error("tokenizer.json has the merge '{}', whose spaces GGUF cannot hold.", merge);
        }
    });
    return merges;
}

Tokens addByteLevelBpe(gguf::Metadata& metadata, const TokenizerFiles& files, uint32_t size) {
    metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("gpt2"));
    metadata.set("tokenizer.ggml.pre", Value::scalar(identifyPreTokenizer(files.tokenizer)));
    metadata.set("tokenizer.ggml.add_space_prefix", Value::scalar(false));
    const auto normalizers = partsOf(files.tokenizer["normalizer"], "normalizers");
    for (const Field& normalizer : normalizers) {
        if (normalizer["type"].string() != "NFC") normalizer["type"].refuse();
    }
    metadata.set("tokenizer.ggml.normalizer.nfc", Value::scalar(!normalizers.empty()));
    metadata.set("tokenizer.ggml.merges", Value::array(readMerges(files)));

    Tokens tokens(size);
    for (const auto& [text, id] : files.tokenizer["model"]["vocab"].members()) {
        tokens.setOnce(id.integer(0, INT32_MAX), text, Normal);
    }
    for (const AddedToken& token : files.added) tokens.setOnce(token.id, token.text, token.type);
    return tokens;
}

/// Many fine-tunes set these flags on their special tokens, and run well enough without them.
void noteUnkeptFlags(std::vector<std::string>& notes, const std::vector<AddedToken>& added) {
    std::vector<std::string> names;
    for (const AddedToken& token : added) {
        if (token.heedsNeighbours && !std::ranges::contains(names, token.text)) names.push_back(token.text);
    }
    if (names.empty()) return;
    notes.push_back(
        message("GGUF cannot record lstrip, rstrip or single_word, so the text beside these tokens "
                "may be split differently: {}.",
                gguf::listNames(names)));
}

/// A model that sees images states some settings for the whole, and some for its text model.
Field modelSetting(const Field& config, const std::string& key) {
    return config[key].orElse(config["text_config"][key]);
}

void addSpecialIds(gguf::Metadata& metadata, const Tokens& tokens, const TokenizerFiles& files,
                   const Field& config) {
    const Field tokenMap = Field::loadIfPresent(files.folder / "special_tokens_map.json");
    using Names = std::pair<std::string, const char*>;
    for (const auto& [role, key] :
         {Names{"bos", "bos"}, Names{"eos", "eos"}, Names{"unk", "unknown"}, Names{"pad", "padding"}}) {
        const Field named = files.settings[role + "_token"].orElse(tokenMap[role + "_token"]);
        std::optional<uint32_t> id;
        if (named.present()) id = tokens.find((named.isObject() ? named["content"] : named).string());

        // Configurations often hold -1, or an id past the vocabulary, to mean none.
        const auto listed = modelSetting(config, role + "_token_id").listed();
        if (!id && !listed.empty() && listed[0].number() >= 0 && listed[0].number() < tokens.texts.size()) {
            id = listed[0].integer(0, INT32_MAX);
        }
        if (id) metadata.set(fmt::format("tokenizer.ggml.{}_token_id", key), Value::scalar(*id));
    }
}

/// Records which tokens the post-processor puts around a text.
void addFraming(gguf::Metadata& metadata, const Tokens& tokens, const TokenizerFiles& files,
                bool bosByDefault) {
    const auto processors = partsOf(files.tokenizer["post_processor"], "processors");
    bool addsBos = processors.empty() && files.settings["add_bos_token"].flag(bosByDefault);
    bool addsEos = processors.empty() && files.settings["add_eos_token"].flag();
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

void addVocabulary(gguf::Metadata& metadata, std::vector<std::string>& notes,
                   const std::filesystem::path& folder, uint32_t size, const Field& config,
                   const Field& generation) {
    const TokenizerFiles files(folder);
    const bool isSentencePiece = !files.hasJson() || files.tokenizer["model"]["byte_fallback"].flag();
    const Tokens tokens = isSentencePiece ? addSentencePiece(metadata, notes, files, size)
                                          : addByteLevelBpe(metadata, files, size);
    noteUnkeptFlags(notes, files.added);
    metadata.set("tokenizer.ggml.tokens", Value::array(tokens.texts));
    metadata.set("tokenizer.ggml.token_type", Value::array(tokens.types));
    if (const Field cleanUp = files.settings["clean_up_tokenization_spaces"]; cleanUp.present()) {
        metadata.set("tokenizer.ggml.clean_spaces", Value::scalar(cleanUp.flag()));
    }
    addSpecialIds(metadata, tokens, files, config);
    addFraming(metadata, tokens, files, isSentencePiece);
    addEndTokens(metadata, generation["eos_token_id"].orElse(modelSetting(config, "eos_token_id")));
    addChatTemplates(metadata, folder, files.settings);
}

}  // namespace qs::convert

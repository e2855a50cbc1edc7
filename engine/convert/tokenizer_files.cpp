#include "convert/tokenizer_files.h"

#include "base/error.h"
#include "base/mapped_file.h"
#include "convert/lfs_pointer.h"

namespace qs::convert {
namespace {

namespace fs = std::filesystem;

Field loadTokenizer(const fs::path& path) {
    std::error_code ignored;
    const std::string text = fs::exists(path, ignored) ? readFile(path) : "{}";
    refuseLfsPointer(text, path);
    return Field::parse(text, path.filename().string());
}

/// Many models leave markers such as <|fim_prefix|> unflagged, though no user should be able to type them.
bool looksLikeControl(std::string_view text) {
    const auto framed = [&](std::string_view first, std::string_view last) {
        return text.starts_with(first) && text.ends_with(last);
    };
    return framed("<|", "|>") || framed("<｜", "｜>") || framed("<unused", ">") || text == "<pad>" ||
           text == "<mask>";
}

AddedToken addedToken(uint64_t id, const std::string& text, bool special) {
    return {id, text, special || looksLikeControl(text) ? Control : UserDefined};
}

AddedToken readAddedToken(uint64_t id, const Field& token) {
    AddedToken added = addedToken(id, token["content"].string(), token["special"].flag());
    added.heedsNeighbours = token["lstrip"].flag() || token["rstrip"].flag() || token["single_word"].flag();
    return added;
}

std::vector<AddedToken> readAddedTokens(const TokenizerFiles& files) {
    std::vector<AddedToken> tokens;
    if (!files.hasJson()) {
        for (const auto& [text, id] : Field::loadIfPresent(files.folder / "added_tokens.json").members()) {
            tokens.push_back(addedToken(id.integer(0, INT32_MAX), text, false));
        }
    }
    for (const Field& token : files.tokenizer["added_tokens"].items()) {
        tokens.push_back(readAddedToken(token["id"].integer(0, INT32_MAX), token));
    }
    for (const auto& [id, token] : files.settings["added_tokens_decoder"].members()) {
        if (id.empty() || id.find_first_not_of("0123456789") != std::string::npos) token.refuse();
        tokens.push_back(readAddedToken(std::strtoull(id.c_str(), nullptr, 10), token));
    }
    return tokens;
}

void requirePlainBpe(const Field& model) {
    if (model["type"].present() && model["type"].string() != "BPE") model["type"].refuse();
    for (const char* key : {"continuing_subword_prefix", "end_of_word_suffix"}) {
        if (model[key].present() && !model[key].string().empty()) model[key].refuse();
    }
    if (!model["vocab"].present()) throw Error("tokenizer.json lacks model.vocab.");
}

}  // namespace

TokenizerFiles::TokenizerFiles(const fs::path& modelFolder)
    : folder(modelFolder),
      tokenizer(loadTokenizer(folder / "tokenizer.json")),
      settings(Field::loadIfPresent(folder / "tokenizer_config.json")) {
    if (std::error_code ignored; fs::exists(folder / "tokenizer.json", ignored)) {
        requirePlainBpe(tokenizer["model"]);
    } else if (!fs::exists(folder / "tokenizer.model", ignored)) {
        throw Error(
            "{} has no tokenizer.json or tokenizer.model. Give the folder of a whole Hugging Face model.",
            folder.string());
    }
    added = readAddedTokens(*this);
}

void TokenizerFiles::forEachMerge(
    const std::function<void(std::string_view, std::string_view)>& visit) const {
    for (const Field& merge : tokenizer["model"]["merges"].items()) {
        if (merge.isArray()) {
            const auto pair = merge.items();
            if (pair.size() != 2) merge.refuse();
            visit(pair[0].string(), pair[1].string());
        } else {
            const std::string_view text = merge.string();
            const size_t space = text.find(' ');
            if (space == std::string_view::npos) merge.refuse();
            visit(text.substr(0, space), text.substr(space + 1));
        }
    }
}

std::vector<Field> partsOf(const Field& field, const char* listKey) {
    if (!field.present()) return {};
    return field["type"].string() == "Sequence" ? field[listKey].items() : std::vector{field};
}

}  // namespace qs::convert

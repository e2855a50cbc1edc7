#include "text/tokens/pre_tokenizers.h"

#include <algorithm>

#include "text/tokenizer.h"

namespace qs::text::tokens {
namespace {

std::vector<PreTokenizer> makeTable() {
    const std::string contraction = R"((?i:'s|'t|'re|'ve|'m|'ll|'d))";
    const std::string lead = R"([^\r\n\p{L}\p{N}]?)";
    const std::string symbols = R"( ?[^\s\p{L}\p{N}]+)";
    const std::string spaces = R"(\s*[\r\n]+|\s+(?!\S)|\s+)";
    const std::string digit = R"(\p{N})";
    const std::string digits = R"(\p{N}{1,3})";
    const std::string upper = R"([\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}])";
    const std::string lower = R"([\p{Ll}\p{Lm}\p{Lo}\p{M}])";

    const std::string gpt2 = R"('s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+|)" + symbols + R"(|\s+(?!\S)|\s+)";
    const auto gpt4Style = [&](const std::string& number) {
        return fmt::format(R"({}|{}\p{{L}}+|{}|{}[\r\n]*|{})", contraction, lead, number, symbols, spaces);
    };
    // These end a word where lower case turns to upper case.
    const auto casedStyle = [&](const std::string& suffix, const std::string& number) {
        return fmt::format(R"({0}{1}*{2}+{3}|{0}{1}+{2}*{3}|{4}|{5}[\r\n/]*|{6})", lead, upper, lower, suffix,
                           number, symbols, spaces);
    };
    const std::string llama3 = gpt4Style(digits);
    const std::string qwen2 = gpt4Style(digit);
    const std::string qwen35 =
        contraction + "|" + lead + R"([\p{L}\p{M}]+|\p{N}| ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*|)" + spaces;
    const std::string gpt4o = casedStyle(contraction + "?", digits);
    const std::string deepseek3 =
        R"([!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|)" + spaces;

    return {
        {.names = {"gpt-2", "phi-2", "jais", "trillion", "granite-docling", "exaone4", "gigachat", "a.x-4.0",
                   "mellum", "modern-bert", "roberta-bpe", "jina-es", "jina-de", "jina-v1-en", "jina-v2-es",
                   "jina-v2-de", "jina-v2-code"},
         .patterns = {gpt2}},
        {.names = {"smollm", "starcoder", "refact", "codeshell", "exaone", "minerva-7b", "mellum2"},
         .patterns = {digit, gpt2}},
        {.names = {"mpt", "olmo"}, .patterns = {gpt2}, .composes = true},
        {.names = {"command-r"}, .patterns = {digit, gpt2}, .composes = true},
        {.names = {"falcon"}, .patterns = {R"([\p{P}$+<=>^~|`]+)", gpt2, "[0-9]{3}"}},
        {.names = {"default"}, .patterns = {R"([\p{P}$+<=>^~|]+)", gpt2, R"(\p{N}+)", "[0-9]{3}"}},
        {.names = {"deepseek-coder"},
         .patterns = {R"([\r\n])", R"(\s?\p{L}+)", R"(\s?\p{P}+)", R"([\x{800}-\x{9FA5}\x{AC00}-\x{D7FF}]+)",
                      digit}},
        {.names = {"deepseek-v3", "hunyuan-dense", "hy_v4", "joyai-llm"},
         .patterns = {digits, R"([\x{4E00}-\x{9FA5}\x{3040}-\x{30FF}]+)", deepseek3}},
        {.names = {"llama-bpe", "llama3", "llama-v3", "falcon3", "falcon-h1", "midm-2.0", "lfm2",
                   "jina-v5-nano"},
         .patterns = {llama3},
         .prefersWholeWords = true,
         .addsBos = true},
        {.names = {"glm4", "glm5"}, .patterns = {llama3}, .prefersWholeWords = true},
        {.names = {"dbrx", "smaug-bpe", "chatglm-bpe"}, .patterns = {llama3}},
        {.names = {"qwen2", "deepseek-r1-qwen"}, .patterns = {qwen2}, .composes = true},
        {.names = {"stablelm2", "hunyuan", "solar-open", "grok-2", "megrez", "kormo", "f2llmv2",
                   "domyn-edge"},
         .patterns = {qwen2}},
        {.names = {"qwen35"}, .patterns = {qwen35}, .composes = true},
        {.names = {"tekken", "pixtral"},
         .patterns = {casedStyle("", digit)},
         .prefersWholeWords = true,
         .addsBos = true},
        {.names = {"gpt-4o", "llama4", "kanana2", "talkie", "minimax-m2"}, .patterns = {gpt4o}},
        {.names = {"inkling2", "granite-embed-multi-97m"}, .patterns = {gpt4o}, .prefersWholeWords = true},
    };
}

const std::vector<PreTokenizer>& table() {
    static const std::vector<PreTokenizer> rows = makeTable();
    return rows;
}

}  // namespace

const PreTokenizer& findPreTokenizer(std::string_view name) {
    if (name.empty()) {
        throw UnknownPreTokenizer(
            "This file names no pre-tokenizer (tokenizer.ggml.pre), so text could be split wrongly. Choose "
            "the "
            "one that the model was trained with.");
    }
    for (const PreTokenizer& row : table()) {
        if (std::find(row.names.begin(), row.names.end(), name) != row.names.end()) return row;
    }
    throw UnknownPreTokenizer(
        "The pre-tokenizer '{}' is not supported. Choose one that splits text in the same way.", name);
}

}  // namespace qs::text::tokens

namespace qs::text {

std::vector<std::string> preTokenizerNames() {
    std::vector<std::string> names;
    for (const tokens::PreTokenizer& row : tokens::table()) {
        names.insert(names.end(), row.names.begin(), row.names.end());
    }
    std::sort(names.begin(), names.end());
    return names;
}

}  // namespace qs::text

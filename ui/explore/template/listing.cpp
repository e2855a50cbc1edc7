#include "explore/template/listing.h"

#include <algorithm>
#include <bitset>
#include <unordered_set>

#include "base/utf8.h"
#include "text/tokenizer.h"

namespace qs::ui {
namespace {

using Style = Listing::Style;
/// A style for each byte.
using Styles = std::vector<Style>;

constexpr size_t mostBytes = 256 << 10;
constexpr size_t mostRows = 10'000;
constexpr int longestRow = 1000;
constexpr size_t longestControlToken = 64;

void paint(Styles& styles, size_t begin, size_t end, Style style) {
    std::fill(styles.begin() + std::min(begin, styles.size()), styles.begin() + std::min(end, styles.size()),
              style);
}

/// Lines end as they do for Jinja, so that the numbers agree with those in its messages.
void splitRows(Listing& listing) {
    const QString& text = listing.text;
    Listing::Row row = {0, 0, 1};
    while (row.end < text.size() && listing.rows.size() < mostRows) {
        const QChar next = text[row.end];
        const int length = row.end - row.begin;
        const bool goodPlace = length >= longestRow / 2 && text[row.end - 1] == u'}' && next == u'{';
        if (next == u'\n' || next == u'\r') {
            listing.rows.push_back(row);
            const int begin = row.end + (QStringView(text).sliced(row.end).startsWith(u"\r\n") ? 2 : 1);
            row = {begin, begin, row.line + 1};
        } else if (goodPlace || (length >= longestRow && !next.isLowSurrogate())) {
            listing.rows.push_back(row);
            row.begin = row.end;
        } else {
            ++row.end;
        }
    }
    listing.cut = listing.cut || row.end < text.size();
    listing.rows.push_back(row);
}

/// Lists as much of `text` as has styles.
Listing makeListing(std::string_view text, const Styles& styles) {
    Listing listing;
    listing.cut = styles.size() < text.size();
    for (size_t at = 0; at < styles.size();) {
        const Character character = firstCharacter(text.substr(at));
        listing.text +=
            QChar::fromUcs4(character.valid ? character.code : char32_t{QChar::ReplacementCharacter});
        listing.styles.resize(listing.text.size(), styles[at]);
        at += character.length;
    }
    splitRows(listing);
    return listing;
}

bool isKeyword(std::string_view word) {
    static const std::unordered_set<std::string_view> keywords = {
        "and",       "break",  "call",          "continue", "elif",     "else",   "endcall",
        "endfilter", "endfor", "endgeneration", "endif",    "endmacro", "endraw", "endset",
        "filter",    "for",    "generation",    "if",       "in",       "is",     "macro",
        "not",       "or",     "raw",           "set"};
    return keywords.contains(word);
}

bool isNameCharacter(char character) {
    return std::isalnum(static_cast<uint8_t>(character)) || character == '_';
}

/// Paints the tag at `at` and returns where it ends. Unlike the parser, it has to cope with any mistake.
size_t paintTag(std::string_view source, size_t at, Styles& styles) {
    const std::string_view close = source[at + 1] == '%' ? "%}" : "}}";
    const auto take = [&](size_t end, Style style) { paint(styles, std::exchange(at, end), end, style); };
    take(at + (source.substr(at + 2).starts_with('-') ? 3 : 2), Style::Delimiter);
    for (int braces = 0; at < source.size();) {
        const char first = source[at];
        size_t end = at + 1;
        if (const size_t dash = first == '-'; braces <= 0 && source.substr(at + dash).starts_with(close)) {
            take(at + dash + close.size(), Style::Delimiter);
            break;
        }
        if (first == '"' || first == '\'') {
            while (end < source.size() && source[end] != first) end += source[end] == '\\' ? 2 : 1;
            take(end + 1, Style::String);
        } else if (isNameCharacter(first)) {
            while (end < source.size() && isNameCharacter(source[end])) ++end;
            take(end, isKeyword(source.substr(at, end - at)) ? Style::Keyword : Style::Code);
        } else {
            braces += (first == '{') - (first == '}');
            take(end, Style::Code);
        }
    }
    return at;
}

/// What our tokenizer takes for control tokens or, if it cannot load this kind, what the file calls so.
std::vector<std::string> controlSpellings(const gguf::Metadata& metadata) {
    constexpr double controlType = 3;
    std::vector<std::string> spellings;
    try {
        // Any pre-tokenizer will do, as it has no say in this.
        const text::Tokenizer tokenizer(metadata, "default");
        for (text::Token token = 0; token < std::ssize(tokenizer); ++token) {
            if (tokenizer.isControl(token)) spellings.emplace_back(tokenizer.piece(token));
        }
    } catch (const Error&) {
        const gguf::Value* tokens = metadata.find("tokenizer.ggml.tokens");
        const gguf::Value* types = metadata.find("tokenizer.ggml.token_type");
        if (!tokens || tokens->elementType() != gguf::ValueType::String || !types || !types->holdsNumbers())
            return {};
        for (size_t token = 0; token < std::min(tokens->size(), types->size()); ++token) {
            if (types->number(token) == controlType) spellings.emplace_back(tokens->string(token));
        }
    }
    return spellings;
}

void paintControlTokens(std::string_view text, const std::vector<std::string>& spellings, Styles& styles) {
    const std::unordered_set<std::string_view> known(spellings.begin(), spellings.end());
    std::bitset<256> firstBytes;
    for (const std::string& spelling : spellings) firstBytes.set(static_cast<uint8_t>(spelling[0]));
    for (size_t at = 0; at < styles.size(); ++at) {
        if (styles[at] != Style::Plain || !firstBytes[static_cast<uint8_t>(text[at])]) continue;
        size_t longest = 0;
        for (size_t end = at;
             end < std::min(styles.size(), at + longestControlToken) && styles[end] == Style::Plain;) {
            if (known.contains(text.substr(at, ++end - at))) longest = end - at;
        }
        paint(styles, at, at + longest, Style::Control);
    }
}

}  // namespace

Listing listJinja(std::string_view source) {
    const std::string_view shown = source.substr(0, mostBytes);
    Styles styles(shown.size(), Style::Plain);
    for (size_t at = shown.find('{'); at < shown.size() - 1; at = shown.find('{', at)) {
        if (shown[at + 1] == '#') {
            const size_t end = std::min(shown.find("#}", at + 2), shown.size()) + 2;
            paint(styles, std::exchange(at, end), end, Style::Comment);
        } else {
            at = shown[at + 1] == '%' || shown[at + 1] == '{' ? paintTag(shown, at, styles) : at + 1;
        }
    }
    return makeListing(source, styles);
}

Listing listPrompt(const text::MarkedText& prompt, const gguf::Metadata& metadata) {
    Styles styles(std::min(prompt.text.size(), mostBytes), Style::Plain);
    for (const auto& [begin, end] : prompt.userRanges) paint(styles, begin, end, Style::User);
    paintControlTokens(prompt.text, controlSpellings(metadata), styles);
    return makeListing(prompt.text, styles);
}

}  // namespace qs::ui

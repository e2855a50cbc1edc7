#include "text/jinja/lexer.h"

#include <algorithm>
#include <charconv>

#include "base/error.h"
#include "base/utf8.h"
#include "text/jinja/budget.h"
#include "text/jinja/unicode.h"

namespace qs::text::jinja {
namespace {

using Kind = Lexeme::Kind;
constexpr size_t nowhere = std::string_view::npos;

/// Without a BOM or the last line break, and with every other line break as \n.
std::string normalised(std::string_view source) {
    source = withoutByteOrderMark(source);
    std::string text;
    for (size_t at = 0; at < source.size(); ++at) {
        if (source.substr(at, 2) != "\r\n") text += source[at] == '\r' ? '\n' : source[at];
    }
    if (text.ends_with('\n')) text.pop_back();
    return text;
}

bool isAsciiDigit(char byte) {
    return byte >= '0' && byte <= '9';
}

class Lexer {
public:
    Lexer(std::string_view source, int& line) : source_(source), line_(line) {}

    std::vector<Lexeme> run() {
        while (at_ < source_.size()) {
            size_t open = source_.find('{', at_);
            while (open != nowhere && !isAt(open + 1, "{%#")) open = source_.find('{', open + 1);
            readData(std::min(open, source_.size()));
            if (open == nowhere) break;
            if (source_[open + 1] == '#') {
                skipComment();
            } else if (const size_t close = wordTagClose(open, "raw"); close != nowhere) {
                readRaw(close);
            } else {
                readTag(source_[open + 1] == '%');
            }
        }
        emit(Kind::End, {});
        return std::move(lexemes_);
    }

private:
    bool isAt(size_t position, std::string_view choices) const {
        return position < source_.size() && choices.find(source_[position]) != nowhere;
    }
    bool startsAt(size_t position, std::string_view text) const {
        return source_.substr(position).starts_with(text);
    }
    size_t afterOpening(size_t open) const { return open + (isAt(open + 2, "-+") ? 3 : 2); }

    void moveTo(size_t position) {
        line_ += static_cast<int>(std::count(source_.begin() + at_, source_.begin() + position, '\n'));
        at_ = position;
    }

    void emit(Kind kind, std::string_view text) { lexemes_.push_back({kind, std::string(text), line_}); }

    /// Reads the text up to the tag at `open`, less the white space that this tag removes.
    void readData(size_t open) {
        std::string_view data = source_.substr(at_, open - at_);
        const size_t solid = skipSpaceBack(data, data.size());
        if (isAt(open + 2, "-")) {
            data = data.substr(0, solid);
        } else if (isAt(open + 1, "%#") && !isAt(open + 2, "+")) {
            const size_t lineStart = data.rfind('\n') + 1;
            const bool startsLine = lineStart > 0 || at_ == 0 || source_[at_ - 1] == '\n';
            if (startsLine && solid <= lineStart) data = data.substr(0, lineStart);
        }
        if (!data.empty()) emit(Kind::Data, data);
        moveTo(open);
    }

    /// Passes the closing delimiter at `close`, its sign included, and the white space that it removes.
    void passClosing(size_t close, bool trimsNewline) {
        if (source_[close] == '-') return moveTo(skipSpace(source_, close + 3));
        if (source_[close] == '+') return moveTo(close + 3);
        moveTo(close + (trimsNewline && isAt(close + 2, "\n") ? 3 : 2));
    }

    bool closesAt(size_t position, bool block) const {
        return startsAt(position + (isAt(position, block ? "-+" : "-") ? 1 : 0), block ? "%}" : "}}");
    }

    /// Where the tag at `open` closes, if it is a block tag that holds only `word`.
    size_t wordTagClose(size_t open, std::string_view word) const {
        const size_t begin = skipSpace(source_, afterOpening(open));
        if (source_[open + 1] != '%' || !startsAt(begin, word)) return nowhere;
        const size_t close = skipSpace(source_, begin + word.size());
        return closesAt(close, true) ? close : nowhere;
    }

    void skipComment() {
        const size_t begin = afterOpening(at_);
        const size_t close = source_.find("#}", begin);
        if (close == nowhere) throw Error("A comment is never closed.");
        passClosing(close > begin && isAt(close - 1, "-+") ? close - 1 : close, true);
    }

    void readRaw(size_t openingClose) {
        passClosing(openingClose, false);
        for (size_t open = at_; (open = source_.find("{%", open)) != nowhere; open += 2) {
            const size_t close = wordTagClose(open, "endraw");
            if (close == nowhere) continue;
            readData(open);
            return passClosing(close, true);
        }
        throw Error("'{}' is never closed with '{}'.", "raw", "endraw");
    }

    void readTag(bool block) {
        const int firstLine = line_;
        emit(block ? Kind::TagStart : Kind::PrintStart, source_.substr(at_, 2));
        moveTo(afterOpening(at_));
        // Inside a dict, }} closes braces and not the tag.
        int braces = 0;
        for (moveTo(skipSpace(source_, at_)); braces > 0 || !closesAt(at_, block);
             moveTo(skipSpace(source_, at_))) {
            if (at_ == source_.size()) {
                line_ = firstLine;
                throw Error("'{}' is never closed with '{}'.", block ? "{%" : "{{", block ? "%}" : "}}");
            }
            braces += source_[at_] == '{' ? 1 : source_[at_] == '}' ? -1 : 0;
            readLexeme();
        }
        emit(block ? Kind::TagEnd : Kind::PrintEnd, block ? "%}" : "}}");
        passClosing(at_, block);
    }

    void readLexeme() {
        if (isAt(at_, "'\"")) return readString();
        if (isAsciiDigit(source_[at_])) return readNumber();
        size_t end = nameEnd(at_);
        if (end - at_ > maxNameBytes) throw Error("A name is longer than {} bytes.", maxNameBytes);
        const Kind kind = end > at_ ? Kind::Name : Kind::Symbol;
        if (kind == Kind::Symbol) {
            if (!isAt(at_, "+-*/%~[](){}=<>.:|,") && !startsAt(at_, "!=")) {
                throw Error("Did not expect '{}' here.", encodeCharacter(characterAt(source_, at_).code));
            }
            const bool doubled =
                startsAt(at_, "//") || startsAt(at_, "**") || (isAt(at_, "=!<>") && isAt(at_ + 1, "="));
            end += doubled ? 2 : 1;
        }
        emit(kind, source_.substr(at_, end - at_));
        moveTo(end);
    }

    size_t nameEnd(size_t position) const {
        while (position < source_.size()) {
            const Character character = characterAt(source_, position);
            if (!isAlphanumeric(character.code) && character.code != '_') break;
            position = character.end;
        }
        return position;
    }

    size_t digitsEnd(size_t position) const {
        return std::min(source_.find_first_not_of("0123456789_", position), source_.size());
    }

    void readNumber() {
        const auto digitAt = [&](size_t position) {
            return position < source_.size() && isAsciiDigit(source_[position]);
        };
        const bool prefixed = source_[at_] == '0' && isAt(at_ + 1, "xXoObB");
        const size_t wholeEnd = prefixed ? nameEnd(at_) : digitsEnd(at_);
        size_t end = wholeEnd;
        // In `pairs.0.1` the numbers are indices.
        if (!prefixed && source_[at_ - 1] != '.') {
            if (isAt(end, ".") && digitAt(end + 1)) end = digitsEnd(end + 1);
            const size_t exponent = end + (isAt(end + 1, "+-") ? 2 : 1);
            if (isAt(end, "eE") && digitAt(exponent)) end = digitsEnd(exponent);
        }
        std::string digits(source_.substr(at_, end - at_));
        std::erase(digits, '_');
        emit(end == wholeEnd ? Kind::Integer : Kind::Float, digits);
        moveTo(end);
    }

    void readString() {
        std::string text;
        size_t position = at_ + 1;
        while (position < source_.size() && source_[position] != source_[at_]) {
            const char byte = source_[position++];
            if (byte == '\\' && position < source_.size()) {
                text += readEscape(position);
            } else {
                text += byte;
            }
        }
        if (position == source_.size()) throw Error("A string is never closed.");
        emit(Kind::String, text);
        moveTo(position + 1);
    }

    /// Reads from just after a backslash.
    std::string readEscape(size_t& position) const {
        static constexpr std::string_view letters = "\\'\"abfnrtv";
        static constexpr std::string_view meanings = "\\'\"\a\b\f\n\r\t\v";
        const char letter = source_[position];
        const bool octal = letter >= '0' && letter <= '7';
        if (!octal) ++position;
        if (letter == '\n') return {};
        if (letters.find(letter) != nowhere) return {meanings[letters.find(letter)]};
        if (!octal && std::string_view("xuUN").find(letter) == nowhere) return {'\\', letter};
        const size_t count = octal ? 3 : letter == 'x' ? 2 : letter == 'u' ? 4 : 8;
        const std::string_view digits = source_.substr(position, count);
        uint32_t code = 0;
        const size_t read =
            std::from_chars(digits.data(), digits.data() + digits.size(), code, octal ? 8 : 16).ptr -
            digits.data();
        if (letter == 'N' || (!octal && read != count) || code > 0x10FFFF ||
            (code >= 0xD800 && code <= 0xDFFF)) {
            throw Error("A string has a \\{} escape that is malformed or not supported.", letter);
        }
        position += read;
        return encodeCharacter(static_cast<int32_t>(code));
    }

    std::string_view source_;
    int& line_;
    size_t at_ = 0;
    std::vector<Lexeme> lexemes_;
};

}  // namespace

std::vector<Lexeme> lex(std::string_view source, int& line) {
    return Lexer(normalised(source), line).run();
}

}  // namespace qs::text::jinja

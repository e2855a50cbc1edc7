#include "integrity/expected.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "base/strings.h"
#include "base/units.h"
#include "gguf/diagnosis.h"

namespace qs::integrity {
namespace {

constexpr size_t digestDigits = 64;
constexpr size_t longestText = 1 << 20;
constexpr size_t nowhere = std::string_view::npos;
constexpr std::string_view hexDigits = "0123456789abcdef";
constexpr std::string_view wordCharacters = "0123456789abcdefghijklmnopqrstuvwxyz";

/// The words of lower-case `text` that are all hex digits.
std::vector<std::string_view> hexWords(std::string_view text) {
    std::vector<std::string_view> words;
    for (size_t start = text.find_first_of(wordCharacters); start != nowhere;) {
        const size_t end = text.find_first_not_of(wordCharacters, start);
        std::string_view word = text.substr(start, end - start);
        if (word.starts_with("0x")) word.remove_prefix(2);
        if (word.find_first_not_of(hexDigits) == nowhere) words.push_back(word);
        start = text.find_first_of(wordCharacters, end);
    }
    return words;
}

/// The digits of a value that is written in groups, or broken over lines; empty if `text` is anything else.
std::string joinedDigits(std::string_view text) {
    for (const std::string_view label : {"sha256", "sha-256"}) {
        if (const size_t at = text.find(label); at != nowhere) text.remove_prefix(at + label.size());
    }
    std::string digits;
    for (const char character : text) {
        if (wordCharacters.find(character) != nowhere) digits += character;
    }
    return digits.find_first_not_of(hexDigits) == nowhere ? digits : "";
}

/// The file that the text beside a value names, if it does.
std::string fileNameIn(std::string_view text) {
    constexpr std::string_view padding = " \t\r*:=\"'`|";
    text = text.substr(0, text.find_last_not_of(padding) + 1);
    const size_t slash = text.find_last_of("/\\");
    text.remove_prefix(slash + 1);
    text.remove_prefix(std::min(text.find_first_not_of(padding), text.size()));
    // PowerShell cuts long paths short.
    if (text.ends_with("...") || text.ends_with("\u2026")) return {};
    const size_t dot = text.rfind('.');
    const bool hasExtension = dot != nowhere && dot + 1 < text.size() && text[dot + 1] > '9';
    return slash != nowhere || hasExtension ? std::string(text) : "";
}

/// Others have 64 digits too, and Hugging Face shows a Xet hash beside the SHA-256.
bool namesAnotherHash(std::string_view label) {
    return std::ranges::any_of(std::array{"xet hash", "xet backed", "blake2", "blake3", "sha3-", "sha512"},
                               [&](const char* name) { return label.find(name) != nowhere; });
}

class Parser {
public:
    void read(std::string_view line) {
        const std::string lowered = lowerCase(std::string(line));
        const std::string_view lower = lowered;
        if (lower.find_first_of(wordCharacters) == nowhere) return;
        // "SHA256 (name) = value", from OpenSSL and the BSDs.
        const size_t open = lower.find('(');
        const size_t close = std::min(lower.rfind(") = "), lower.rfind(")= "));
        const bool tagged = close != nowhere && open < close;
        const std::vector<std::string_view> words = hexWords(lower.substr(tagged ? close : 0));
        const auto value = std::ranges::find(words, digestDigits, &std::string_view::size);
        const size_t at = value == words.end() ? nowhere : value->data() - lower.data();
        const std::string_view label = lower.substr(0, tagged ? open : at);
        // A web page's label may be on the line above its value.
        const bool labelAbove = std::exchange(afterOtherLabel_, at == nowhere && namesAnotherHash(label));

        if (at == nowhere) {
            for (const std::string_view word : words) longestWord_ = std::max(longestWord_, word.size());
            if (std::string digits = joinedDigits(lower); digits.size() == digestDigits)
                found_.push_back({digits, ""});
        } else if (namesAnotherHash(label) || (labelAbove && label.find_first_of(wordCharacters) == nowhere &&
                                               fileNameIn(line.substr(at + digestDigits)).empty())) {
            sawAnotherHash_ = true;
        } else if (tagged) {
            found_.push_back({std::string(*value), fileNameIn(line.substr(open + 1, close - open - 1))});
        } else {
            const std::string after = fileNameIn(line.substr(at + digestDigits));
            found_.push_back({std::string(*value), after.empty() ? fileNameIn(line.substr(0, at)) : after});
        }
    }

    std::vector<Expected> finish(std::string_view whole) {
        if (!found_.empty()) return std::move(found_);
        if (sawAnotherHash_)
            throw Error("That is another kind of hash. Look for the value labelled SHA-256.");
        // Two MD5 values have 64 digits between them.
        const std::string digits = joinedDigits(lowerCase(std::string(whole)));
        if (digits.size() == digestDigits && longestWord_ != digestDigits / 2) return {{digits, ""}};
        const size_t count =
            digits.size() == digestDigits ? longestWord_ : std::max(longestWord_, digits.size());
        const char* likely = count == 32 ? "MD5" : count == 40 ? "SHA-1" : count == 128 ? "SHA-512" : nullptr;
        if (likely) {
            throw Error("That is not a SHA-256: it has {} hex digits, like {}, and a SHA-256 has 64.", count,
                        likely);
        }
        if (count < 8) throw Error("That is not a SHA-256, which is 64 characters from 0 to 9 and a to f.");
        throw Error(
            "That is not a SHA-256: it has {} hex digits in a row, and a SHA-256 has 64. Copy it again.",
            count);
    }

private:
    std::vector<Expected> found_;
    size_t longestWord_ = 0;
    bool afterOtherLabel_ = false;
    bool sawAnotherHash_ = false;
};

std::vector<Match> matchShards(const Checksums& checksums, std::span<const Expected> expected) {
    std::unordered_set<std::string> names;
    std::unordered_set<std::string> values;
    std::unordered_set<std::string> pairs;
    for (const Expected& entry : expected) {
        names.insert(entry.fileName);
        values.insert(entry.sha256);
        pairs.insert(entry.sha256 + entry.fileName);
    }
    std::vector<Match> matches;
    for (const Checksum& checksum : checksums) {
        if (names.contains(checksum.fileName)) {
            matches.push_back(pairs.contains(checksum.sha256 + checksum.fileName) ? Match::Same
                                                                                  : Match::Different);
        } else {
            matches.push_back(values.contains(checksum.sha256) ? Match::Same : Match::Unchecked);
        }
    }
    return matches;
}

/// Values that name no file and fit no shard.
size_t countStrays(const Checksums& checksums, std::span<const Expected> expected) {
    std::unordered_set<std::string_view> actual;
    for (const Checksum& checksum : checksums) actual.insert(checksum.sha256);
    return std::ranges::count_if(expected, [&](const Expected& entry) {
        return entry.fileName.empty() && !actual.contains(entry.sha256);
    });
}

}  // namespace

std::vector<Expected> parseExpected(std::string_view text) {
    if (text.size() > longestText) {
        throw Error("That is over {} of text. Give only the lines for this file.", formatBytes(longestText));
    }
    Parser parser;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find('\n', start), text.size());
        parser.read(text.substr(start, end - start));
        start = end + 1;
    }
    return parser.finish(text);
}

Comparison compare(const gguf::File& file, const Checksums& checksums, std::span<const Expected> expected) {
    Comparison result{Match::Different, matchShards(checksums, expected), ""};
    const auto named = [&](Match wanted) {
        std::vector<std::string> names;
        for (size_t index = 0; index < checksums.size(); ++index) {
            if (result.shards[index] == wanted) names.push_back(checksums[index].fileName);
        }
        return names;
    };
    const auto say = [&](const std::string& sentence) {
        result.text += (result.text.empty() ? "" : " ") + sentence;
    };
    const std::vector<std::string> different = named(Match::Different);
    const std::vector<std::string> unchecked = named(Match::Unchecked);
    const size_t same = named(Match::Same).size();
    const size_t missing = missingShards(file);
    const size_t total = checksums.size() + missing;
    const bool strays = !unchecked.empty() && countStrays(checksums, expected) > 0;
    const bool nothingFits = unchecked.size() == checksums.size();
    // A single line for another name is taken to be for this file, renamed since.
    if (nothingFits && !strays && expected.size() > 1) {
        throw Error(
            "None of these {} values is listed for {}, and none matches it. Give the one for this file.",
            expected.size(), file.fileName());
    }

    if (same == total) {
        result.overall = Match::Same;
        say(total == 1 ? message("The file matches.") : message("All {} shards match.", total));
        return result;
    }
    if (total == 1) {
        result.shards = {Match::Different};
        say(message(
            "The file does not match: it is damaged, or the value is for another file. Download it again."));
    } else {
        if (!different.empty())
            say(message("These do not match, so download them again: {}.", gguf::listNames(different)));
        if (strays || nothingFits)
            say(message("A value matches no shard: one is damaged, or the value is for another file."));
        if (result.text.empty()) result.overall = Match::Unchecked;
        say(message("Shards that match: {} of {}.", same, total));
        if (!unchecked.empty())
            say(message("Not confirmed, as each shard has its own value: {}.", gguf::listNames(unchecked)));
        if (missing > 0) say(message("Missing, and so not checked: {} of {}.", missing, total));
    }
    if (nothingFits && expected.size() == 1 && !expected[0].fileName.empty()) {
        say(message("The value is listed for {}.", expected[0].fileName.substr(0, 255)));
    }
    return result;
}

}  // namespace qs::integrity

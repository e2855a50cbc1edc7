#include "chats/word_index.h"

#include <algorithm>
#include <sstream>

#include "base/utf8.h"
#include "chats/transaction.h"

namespace qs::chats {
namespace {

constexpr size_t mostWords = 16;

/// Thai, Lao, Myanmar, Khmer, Chinese and Japanese put no spaces between words.
bool isUnspaced(char32_t code) {
    constexpr std::pair<char32_t, char32_t> scripts[] = {{0x0E00, 0x0EFF}, {0x1000, 0x109F},
                                                         {0x1780, 0x17FF}, {0x2E80, 0x9FFF},
                                                         {0xF900, 0xFAFF}, {0x20000, 0x3FFFF}};
    return code >= scripts[0].first &&
           std::any_of(std::begin(scripts), std::end(scripts),
                       [&](const auto& script) { return code >= script.first && code <= script.second; });
}

/// Each character of such a script becomes a word, so that a phrase finds any run of them.
std::string spaced(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        const Character character = firstCharacter(text);
        const bool apart = character.valid && isUnspaced(character.code);
        if (apart) result += ' ';
        result += text.front() == '\0' ? " " : text.substr(0, character.length);
        if (apart) result += ' ';
        text.remove_prefix(character.length);
    }
    return result;
}

bool isWordByte(char byte) {
    return static_cast<uint8_t>(byte) >= 0x80 || std::isalnum(byte) != 0;
}

/// A single letter, or a word that ends in a sign as "C++" does, is not the start of a longer one.
std::string phraseFor(std::string word) {
    const bool begins = word.size() > 1 && isWordByte(word.back());
    std::replace(word.begin(), word.end(), '"', ' ');
    return '"' + spaced(word) + (begins ? "\"*" : "\"");
}

}  // namespace

void indexWords(SQLite::Database& database, Id id, std::string_view text) {
    execute(database, "INSERT OR REPLACE INTO words (rowid, text) VALUES (?, ?)", id, spaced(text));
}

std::unordered_map<Id, Id> findWords(SQLite::Database& database, std::string_view query) {
    std::unordered_map<Id, Id> found;
    std::istringstream words{std::string(query)};
    size_t count = 0;
    for (std::string word; count < mostWords && words >> word;) {
        if (std::none_of(word.begin(), word.end(), isWordByte)) continue;
        // The narrow index spares reading the messages themselves.
        SQLite::Statement hits =
            prepare(database,
                    "SELECT rowid, (SELECT chat FROM messages INDEXED BY chat_of_message "
                    "WHERE id = words.rowid) FROM words WHERE words MATCH ?",
                    phraseFor(word));
        std::unordered_map<Id, Id> chats;
        while (hits.executeStep()) {
            const Id row = hits.getColumn(0).getInt64();
            const Id chat = hits.getColumn(1).getInt64();
            Id& message = chats[chat == 0 ? row : chat];
            if (chat != 0 && message == 0) message = row;
        }
        if (count++ == 0) {
            found = std::move(chats);
        } else {
            std::erase_if(found, [&](const auto& entry) { return !chats.contains(entry.first); });
        }
        if (found.empty()) break;
    }
    return found;
}

}  // namespace qs::chats

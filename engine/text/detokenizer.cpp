#include "base/utf8.h"
#include "text/thinking.h"
#include "text/tokenizer.h"

namespace qs::text {

Detokenizer::Detokenizer(const Tokenizer& tokenizer, bool startsText)
    : tokenizer_(&tokenizer), dropsSpace_(startsText && tokenizer.addsSpacePrefix()) {}

std::string Detokenizer::push(Token token) {
    std::string_view piece = tokenizer_->piece(token);
    if (tokenizer_->isControl(token) && !isThinkingMark(piece)) return {};
    if (dropsSpace_ && piece.starts_with(' ')) piece.remove_prefix(1);
    dropsSpace_ = false;
    held_ += piece;
    return release(false);
}

std::string Detokenizer::flush() {
    return release(true);
}

std::string Detokenizer::release(bool atEnd) {
    std::string text;
    std::string_view rest = held_;
    while (!rest.empty()) {
        const Character character = firstCharacter(rest);
        if (character.unfinished && !atEnd) break;
        text += character.valid ? rest.substr(0, character.length) : replacementCharacter;
        rest.remove_prefix(character.length);
    }
    held_.erase(0, held_.size() - rest.size());
    return text;
}

}  // namespace qs::text

#include "chat/markdown/highlighter.h"

#include <algorithm>

namespace qs::ui {
namespace {

/// Longer lines are data, and colouring one again for each token would slow the window.
constexpr qsizetype longestColoured = 2000;

bool isWordCharacter(QChar character) {
    return character.isLetterOrNumber() || character == u'_';
}

}  // namespace

std::vector<Span> Highlighter::nextLine(QStringView line) {
    std::vector<Span> spans;
    if (!language_) return spans;
    for (qsizetype at = 0; at < std::min(line.size(), longestColoured);) {
        const qsizetype start = at;
        Syntax syntax = Syntax::None;
        if (!inside_) {
            inside_ = regionAt(line, at);
            if (inside_) at += inside_->open.size();
        }
        if (inside_) {
            syntax = inside_->isComment ? Syntax::Comment : Syntax::String;
            at = leaveRegion(line, at);
        } else if (isWordCharacter(line[at++]) || line[start] == u'#') {
            while (at < line.size() &&
                   (isWordCharacter(line[at]) || (line[start].isDigit() && line[at] == u'.')))
                ++at;
            syntax = syntaxOf(line.sliced(start, at - start));
        }
        if (syntax != Syntax::None)
            spans.push_back({static_cast<int>(start), static_cast<int>(at - start), {.syntax = syntax}});
    }
    return spans;
}

const Language::Region* Highlighter::regionAt(QStringView line, qsizetype at) const {
    if (isWordCharacter(line[at]) || line[at].isSpace()) return nullptr;
    for (const Language::Region& region : language_->regions) {
        if (!line.sliced(at).startsWith(region.open)) continue;
        // Not the # of $# or of an address, nor a lone apostrophe.
        if (region.open == u"#" && at > 0 && !line[at - 1].isSpace()) continue;
        if (region.open == u"'" && !region.spansLines && line.indexOf(u'\'', at + 1) < 0) continue;
        return &region;
    }
    return nullptr;
}

qsizetype Highlighter::leaveRegion(QStringView line, qsizetype at) {
    for (; at < line.size() && !inside_->close.isEmpty(); ++at) {
        if (line.sliced(at).startsWith(inside_->close))
            return at + std::exchange(inside_, nullptr)->close.size();
        if (line[at] == u'\\' && !inside_->isComment) ++at;
    }
    if (!inside_->spansLines) inside_ = nullptr;
    return line.size();
}

Syntax Highlighter::syntaxOf(QStringView word) const {
    if (word.front().isDigit()) return Syntax::Number;
    const QString key = language_->ignoresCase ? word.toString().toLower() : word.toString();
    return std::binary_search(language_->keywords.begin(), language_->keywords.end(), key) ? Syntax::Keyword
                                                                                           : Syntax::None;
}

}  // namespace qs::ui

#pragma once

#include "chat/markdown/languages.h"
#include "chat/markdown/rows.h"

namespace qs::ui {

/// Finds the keywords, strings, comments and numbers of a block of code, a line at a time.
class Highlighter {
public:
    Highlighter() = default;
    explicit Highlighter(const QString& language) : language_(findLanguage(language)) {}

    std::vector<Span> nextLine(QStringView line);

private:
    const Language::Region* regionAt(QStringView line, qsizetype at) const;
    qsizetype leaveRegion(QStringView line, qsizetype at);
    Syntax syntaxOf(QStringView word) const;

    const Language* language_ = nullptr;
    const Language::Region* inside_ = nullptr;
};

}  // namespace qs::ui

#pragma once

#include <QStringList>

namespace qs::ui {

/// As much of a programming language as colouring needs.
struct Language {
    /// Opens at one mark, and runs to the other or else to the end of the line.
    struct Region {
        QString open;
        QString close;
        bool isComment;
        bool spansLines;
    };

    std::vector<Region> regions;  ///< The first that opens wins.
    QStringList keywords;         ///< Sorted.
    bool ignoresCase = false;
};

/// By any name that follows a Markdown fence. Null for one that we do not know.
const Language* findLanguage(const QString& name);

}  // namespace qs::ui

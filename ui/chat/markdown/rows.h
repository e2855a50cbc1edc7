#pragma once

#include <QString>
#include <vector>

// Text as it is shown: a flat list of rows, which hold nothing but characters and the names of looks.
namespace qs::ui {

enum class Syntax : uint8_t { None, Keyword, String, Comment, Number };

struct Style {
    bool bold = false;
    bool italic = false;
    bool struck = false;
    bool code = false;
    Syntax syntax = Syntax::None;
    QString link = {};
    int token = -1;  ///< Its place among a reply's odds.
    float probability = 1;
    bool operator==(const Style&) const = default;
};

struct Span {
    int start = 0;
    int length = 0;
    Style style;

    int end() const { return start + length; }
    bool operator==(const Span&) const = default;
};

struct Cell {
    QString text = {};
    std::vector<Span> spans = {};  ///< In order, and apart. The text between them is plain.
    Qt::Alignment alignment = Qt::AlignLeft;
    bool operator==(const Cell&) const = default;
};

struct Row {
    /// A code head's text is its block's language. A plain row is one line of text that is not Markdown.
    enum class Kind : uint8_t { Paragraph, Heading, Rule, CodeHead, CodeLine, TableHead, TableRow, Plain };

    Kind kind = Kind::Paragraph;
    int level = 0;  ///< Of a heading.
    int lists = 0;  ///< How many it is inside.
    int quotes = 0;
    QString marker = {};           ///< Of the list item that it begins.
    std::vector<Cell> cells = {};  ///< One, but in a table.

    bool isCode() const { return kind == Kind::CodeHead || kind == Kind::CodeLine; }
    bool isTable() const { return kind == Kind::TableHead || kind == Kind::TableRow; }
    bool operator==(const Row&) const = default;
};

using Rows = std::vector<Row>;

}  // namespace qs::ui

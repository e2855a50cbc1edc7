#pragma once

#include <QVariant>
#include <cmath>
#include <memory>
#include <span>
#include <string_view>

namespace qs::ui {

/// Qt's table keeps a record for each row, so longer lists are cut to this, and say so.
constexpr size_t mostTableRows = 1'000'000;

/// What rows may tell a table about a cell, beside Qt's foreground and tooltip roles.
enum TableRole {
    SwatchRole = Qt::UserRole,  ///< A colour, drawn before the text.
    BarRole,                    ///< A share from 0 to 1, drawn behind the text.
    WarningRole,                ///< A word or two, drawn after the text with a warning sign.
};

struct TableColumn {
    QString title;
    int digits = 10;  ///< Its width.
    QString tip = {};
    bool alignsRight = false;
    bool fixedFont = false;  ///< For names and code.
    bool stretches = false;  ///< Takes a share of any spare width.
    bool hidden = false;     ///< Until the user asks for it.
};

/// The content of a FilterTable. Immutable: all but detail() is also called away from the UI thread.
class TableRows {
public:
    virtual ~TableRows() = default;

    virtual int count() const = 0;
    virtual QString text(int row, int column) const = 0;
    /// For the clipboard: text() in a form that a spreadsheet takes as a number or as text, as it should.
    virtual QString copiedText(int row, int column) const;
    /// Whether the column sorts by number(), and not by its text in natural order.
    virtual bool isNumeric(int /*column*/) const { return false; }
    /// NaN sorts last in both directions.
    virtual double number(int /*row*/, int /*column*/) const { return NAN; }
    virtual QVariant detail(int /*row*/, int /*column*/, int /*role*/) const { return {}; }

    /// Whether one word of a filter finds the row.
    virtual bool holds(int row, const QString& word) const = 0;
    /// Whether the whole filter is a close match for a row that it finds, which then comes first.
    virtual bool isNamed(int /*row*/, const QString& /*filter*/) const { return false; }

    /// When the table is grouped, rows with the same key go under one heading, in the order of the keys.
    virtual int64_t groupKey(int /*row*/) const { return 0; }
    virtual QString groupText(std::span<const int> /*rows*/, int /*column*/) const { return {}; }
    virtual double groupNumber(std::span<const int> /*rows*/, int /*column*/) const { return NAN; }
};

using TableRowsPtr = std::shared_ptr<const TableRows>;

/// Whether UTF-8 `text` of any length holds `word`, in either case.
bool holdsWord(std::string_view text, const QString& word);
/// Whether `word` is the number `index`.
bool isIndex(const QString& word, int index);
/// A cell that stays text when it is pasted in a spreadsheet.
QString spreadsheetCell(const QString& text);
/// Keeps the clipboard from taking all the memory.
void throwIfTooMuchToCopy(size_t characters);

}  // namespace qs::ui

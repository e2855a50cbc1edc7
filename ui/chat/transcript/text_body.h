#pragma once

#include <climits>
#include <optional>

#include "chat/transcript/cell_layout.h"

namespace qs::ui {

/// A place between two characters of some rows.
struct TextPlace {
    int row = 0;
    int cell = 0;
    int offset = 0;
    auto operator<=>(const TextPlace&) const = default;  // NOLINT(modernize-use-nullptr)
};

struct TextRange {
    TextPlace from = {};
    TextPlace to = {INT_MAX};

    /// The characters of one cell that are in it.
    std::pair<int, int> within(int row, int cell) const;
};

/// Rows, laid out one below another. All coordinates start at its top left.
class TextBody {
public:
    static constexpr int cellPadding = 10;
    static constexpr int codePadding = 12;
    static constexpr int quoteIndent = 14;

    /// Where a row is. The box of a code row or a table row includes its padding.
    struct Placed {
        QRect box;
        std::vector<QRect> cells;
        std::vector<CellLayout> layouts;
        int changedFrom = 0;  ///< The first character to lay out again, or INT_MAX.
    };

    explicit TextBody(const QFont& font) : font_(font) {}

    const QFont& font() const { return font_; }
    const Rows& rows() const { return rows_; }
    /// Replaces the rows from `first` on. Those that stay the same keep their layout. The first `kept`
    /// characters of row `first` stay too.
    void replaceFrom(size_t first, Rows rows, int kept = 0);
    QString text(const TextRange& range = {}) const;
    /// The lines of the code block that begins at this row.
    QString codeAt(size_t head) const;

    /// Gives the top of what has changed since the last call, if anything has. The rest needs this first.
    std::optional<int> layOut(int width);
    const std::vector<Placed>& placed() const { return placed_; }
    int height() const { return height_; }
    bool isRightToLeft() const;
    int naturalWidth() const;
    /// The first row that reaches below `y`, or else the last.
    size_t rowAt(int y) const;
    TextPlace placeAt(const QPoint& point) const;

    struct Hit {
        Style style;
        QRect rect;
    };
    std::optional<Hit> spanAt(const QPoint& point) const;

private:
    int placeRow(size_t index);
    QFont fontOf(const Row& row) const;
    int gapAbove(size_t index) const;
    size_t tableHeadOf(size_t index) const;
    std::vector<int> columnWidths(size_t index, int room) const;

    QFont font_;
    Rows rows_;
    std::vector<Placed> placed_;
    int width_ = 0;
    int height_ = 0;
    std::optional<size_t> firstChanged_;
};

}  // namespace qs::ui

#pragma once

#include <QTextLayout>
#include <memory>

#include "chat/markdown/rows.h"

namespace qs::ui {

/// A cell's wrapped lines. They are laid out a few at a time, so that the cost of adding to a paragraph, or
/// of painting some of it, does not depend on its length.
class CellLayout {
public:
    /// Keeps the lines well before character `changed`. Gives the top of what may look different now. With
    /// `followsScript`, text that reads from the right starts there.
    int layOut(const Cell& cell, const QFont& font, int width, int changed, bool followsScript);

    int height() const { return chunks_.empty() ? 0 : chunks_.back().bottom; }
    int naturalWidth() const;
    bool isRightToLeft() const { return direction_ == Qt::RightToLeft; }

    /// These are in the cell's coordinates. Characters `from` to `to` are selected.
    void paint(QPainter& painter, const Cell& cell, const QRect& clip, int from, int to) const;
    /// The nearest place between two characters.
    int offsetAt(const QPoint& point) const;
    /// One for each line that has some of these characters.
    std::vector<QRectF> rectsOf(int from, int to) const;

private:
    struct Chunk {
        std::unique_ptr<QTextLayout>
            layout;  ///< Its text goes on past its last line, to show where that ends.
        int start = 0;
        int end = 0;
        int lines = 0;
        int bottom = 0;
    };

    Chunk makeChunk(const Cell& cell, const QFont& font, int width, int length) const;
    std::vector<Chunk>::const_iterator chunkAt(int y) const;

    std::vector<Chunk> chunks_;
    Qt::LayoutDirection direction_ = Qt::LeftToRight;
};

/// The first character at which two cells differ in text or look.
int firstDifference(const Cell& before, const Cell& after);

}  // namespace qs::ui

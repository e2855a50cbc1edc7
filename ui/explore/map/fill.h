#pragma once

#include <QColor>
#include <QFont>

class QPainter;
class QRect;

namespace qs::ui {

/// A pattern that says something about a tensor without the help of colour. Later ones matter more.
enum class Mark : uint8_t { None, Dot, Ring, Dash, Hollow, Dotted, Hatched, Cross };

/// How one tensor is drawn.
struct Fill {
    QColor colour = {};  ///< Invalid for a neutral one.
    Mark mark = Mark::None;
};

void paintFill(QPainter& painter, const QRect& area, const Fill& fill);
/// Several tensors in one area: a stripe for each colour, under the mark that matters most.
void paintFills(QPainter& painter, const QRect& area, const std::vector<Fill>& fills);
/// Black or white, whichever shows on `fill`.
QColor inkOn(const Fill& fill);

}  // namespace qs::ui

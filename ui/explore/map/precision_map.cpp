#include "explore/map/precision_map.h"

#include <QKeyEvent>
#include <QPainter>

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr int edge = 3;  // Leaves room for the outline of a cell.
constexpr int labelGap = 10;
constexpr int bandGap = 5;
constexpr double widestCell = 56;
constexpr int tallestCell = 30;
constexpr int looseSwatch = 10;
constexpr int looseIndent = looseSwatch + 10;
constexpr int labelsMeasured = 300;

QString labelText(std::string_view name) {
    return fromUtf8(name.substr(0, 200)).simplified();
}

double columnWidth(int width, int columns) {
    const double exact = std::clamp(static_cast<double>(width) / columns, 1.0, widestCell);
    // A pixel more or less would show in narrow cells.
    return exact < 10 ? std::floor(exact) : exact;
}

void paintLabel(QPainter& painter, const QRect& area, std::string_view name, Token token) {
    painter.setPen(colour(token));
    painter.drawText(area, Qt::AlignVCenter | Qt::TextDontClip,
                     painter.fontMetrics().elidedText(labelText(name), Qt::ElideMiddle, area.width()));
}

}  // namespace

PrecisionMap::PrecisionMap() {
    setAccessibleName(tr("Precision map"));
    setAccessibleDescription(
        tr("Arrow keys move, and with Shift select. Shift+Space selects a role, Ctrl+Space a layer, and "
           "Enter steps through a cell's experts."));
}

void PrecisionMap::rebuild() {
    const std::vector<gguf::Stack>& stacks = model().structure.stacks;
    grid_ = MapGrid(model().structure);
    namesStacks_ = stacks.size() > 1 || (stacks.size() == 1 && stacks[0].name != "blk");
    widestLabel_ = widestLoose_ = 0;
    const auto widen = [metrics = fontMetrics()](int& widest, std::string_view name) {
        widest = std::max(widest, metrics.horizontalAdvance(labelText(name)) + 1);
    };
    // A sample is enough, as a label that is too long is elided.
    const auto lines = static_cast<int>(grid_.lines().size());
    for (int line = 0; line < lines; line += 1 + lines / labelsMeasured) {
        const gguf::Place& place = placeOf(grid_.firstTensorOf(line));
        widen(place.stack < 0 ? widestLoose_ : widestLabel_, place.role);
        if (place.stack >= 0 && namesStacks_) widen(widestLabel_, stacks[place.stack].name);
    }
    if (lines > 0 && grid_.bands().back().stack < 0)
        widen(widestLoose_, placeOf(grid_.firstTensorOf(lines - 1)).role);
}

int PrecisionMap::arrange(QSize room) {
    const int textHeight = fontMetrics().height();
    const int looseHeight = textHeight + 6;
    numbersHeight_ = textHeight + 2;
    labelWidth_ = widestLabel_ == 0 ? edge : std::min(widestLabel_, room.width() * 3 / 10) + labelGap;
    const int width = std::max(1, room.width() - labelWidth_ - 1);
    const int looseWidth =
        std::min(widestLoose_ + looseIndent + labelGap, std::max(width / 2, 2 * looseIndent));
    grid_.wrapLoose(std::max(1, width / looseWidth));

    int fixedHeight = edge - bandGap;
    int rows = 0;
    for (const MapGrid::Band& band : grid_.bands()) {
        const int lines = band.endLine - band.firstLine;
        fixedHeight += bandGap + (band.stack < 0 ? lines * looseHeight : numbersHeight_);
        if (band.stack >= 0) rows += lines;
    }
    const int lowest = std::min(fontMetrics().ascent() + 1, tallestCell);
    const int rowHeight = std::clamp((room.height() - fixedHeight) / std::max(rows, 1), lowest, tallestCell);

    frames_.clear();
    for (const MapGrid::Band& band : grid_.bands()) {
        const bool loose = band.stack < 0;
        const int top =
            (frames_.empty() ? 0 : frames_.back().bottom + bandGap) + (loose ? 0 : numbersHeight_);
        const int height = loose ? looseHeight : rowHeight;
        frames_.push_back({top, top + height * (band.endLine - band.firstLine), labelWidth_,
                           loose ? looseWidth : columnWidth(width, band.columns), height});
    }
    return frames_.empty() ? 0 : frames_.back().bottom + edge;
}

int PrecisionMap::bandAt(int y) const {
    const auto above = [y](const Frame& frame) { return frame.bottom <= y; };
    return static_cast<int>(std::partition_point(frames_.begin(), frames_.end(), above) - frames_.begin());
}

QRect PrecisionMap::cellArea(const MapGrid::Cell& cell) const {
    const int band = grid_.lines()[cell.line].band;
    const Frame& frame = frames_[band];
    const int left = frame.leftOf(cell.column);
    const QRect slot(left, frame.top + (cell.line - grid_.bands()[band].firstLine) * frame.rowHeight,
                     frame.leftOf(cell.column + 1) - left, frame.rowHeight);
    if (grid_.bands()[band].stack < 0) return slot.adjusted(0, 2, -4, -2);
    const int seam = frame.columnWidth >= 14 && frame.rowHeight >= 14 ? 2 : 1;
    return slot.adjusted(0, 0, slot.width() > 2 ? -seam : 0, -seam);
}

QRect PrecisionMap::areaOf(int tensor) const {
    return cellArea(grid_.cellOf(tensor));
}

QRect PrecisionMap::numbersArea(int band, int visibleTop) const {
    if (grid_.bands()[band].stack < 0) return {};
    const Frame& frame = frames_[band];
    return {0, std::clamp(visibleTop, frame.top - numbersHeight_, frame.bottom - numbersHeight_),
            viewport()->width(), numbersHeight_};
}

int PrecisionMap::layerAt(const MapGrid::Band& band, int column) const {
    const std::vector<int>& layers = model().structure.stacks[band.stack].layers;
    const int index = band.firstColumn + column;
    return column < band.columns && index < std::ssize(layers) ? layers[index] : -1;
}

void PrecisionMap::paint(QPainter& painter, const Scene& scene) const {
    for (int index = bandAt(scene.part.top()); index < std::ssize(frames_); ++index) {
        const Frame& frame = frames_[index];
        if (frame.top - numbersHeight_ > scene.part.bottom()) break;
        const MapGrid::Band& band = grid_.bands()[index];
        const auto lineAt = [&](int y) {
            return band.firstLine + std::max(0, y - frame.top) / frame.rowHeight;
        };
        const int end = std::min(band.endLine, lineAt(scene.part.bottom()) + 1);
        for (int line = lineAt(scene.part.top()); line < end; ++line) paintLine(painter, line, scene);
        if (band.stack >= 0) paintNumbers(painter, index, scene);
    }
}

void PrecisionMap::paintLine(QPainter& painter, int line, const Scene& scene) const {
    const gguf::Place& place = placeOf(grid_.firstTensorOf(line));
    if (place.stack >= 0) {
        const QRect first = cellArea(grid_.cellsOf(line).front());
        const bool isCurrent = scene.current >= 0 && grid_.cellOf(scene.current).line == line;
        paintLabel(painter, {0, first.top(), labelWidth_ - labelGap, first.height()}, place.role,
                   isCurrent ? Token::Text : Token::Muted);
    }
    std::vector<Fill> fills;
    for (const MapGrid::Cell& cell : grid_.cellsOf(line)) {
        fills.clear();
        bool faded = scene.fadeUnselected;
        for (const int tensor : grid_.tensorsOf(cell)) {
            fills.push_back(fillOf(tensor));
            faded = faded && !isSelected(tensor);
        }
        painter.setOpacity(faded ? fadedOpacity : 1);
        QRect area = cellArea(cell);
        if (place.stack < 0) {
            paintLabel(painter, area.adjusted(looseIndent, 0, 0, 0),
                       placeOf(grid_.tensorsOf(cell).front()).role, Token::Text);
            area = {area.left() + 4, area.top() + (area.height() - looseSwatch) / 2, looseSwatch,
                    looseSwatch};
        }
        paintFills(painter, area, fills);
    }
    painter.setOpacity(1);
}

void PrecisionMap::paintNumbers(QPainter& painter, int index, const Scene& scene) const {
    const MapGrid::Band& band = grid_.bands()[index];
    const QRect area = numbersArea(index, scene.part.top());
    painter.fillRect(area, colour(Token::Card));
    if (namesStacks_) {
        paintLabel(painter, {0, area.top(), labelWidth_ - labelGap, area.height()},
                   model().structure.stacks[band.stack].name, Token::Link);
    }
    const auto pitch = static_cast<int>(frames_[index].columnWidth);
    int step = 1;
    while (step * pitch < 50) step *= 2;
    int free = 0;
    painter.setPen(colour(Token::Muted));
    for (int column = 0; layerAt(band, column) >= 0; ++column) {
        // A number also marks where the count jumps.
        const int layer = layerAt(band, column);
        if (column > 0 && layer % step != 0 && layer - 1 == layerAt(band, column - 1)) continue;
        const QString text = QString::number(layer);
        const int width = painter.fontMetrics().horizontalAdvance(text);
        const int left = frames_[index].leftOf(column) + std::max(0, (pitch - 2 - width) / 2);
        if (left < free || left + width > area.width()) continue;
        painter.drawText(QRect(left, area.top(), width + 1, area.height() - 2), Qt::AlignVCenter, text);
        free = left + width + 5;
    }
}

TensorView::Tensors PrecisionMap::sameRole(int tensor) const {
    const gguf::Place& place = placeOf(tensor);
    if (place.stack < 0) return {tensor};
    Tensors tensors;
    for (int line = 0; line < std::ssize(grid_.lines()); ++line) {
        const gguf::Place& other = placeOf(grid_.firstTensorOf(line));
        if (other.stack != place.stack || other.row != place.row) continue;
        const Tensors more = grid_.tensorsIn(line, line, 0, INT_MAX);
        tensors.insert(tensors.end(), more.begin(), more.end());
    }
    return tensors;
}

TensorView::Tensors PrecisionMap::sameLayer(int band, int column) const {
    const MapGrid::Band& lines = grid_.bands()[band];
    return grid_.tensorsIn(lines.firstLine, lines.endLine - 1, lines.stack < 0 ? 0 : column,
                           lines.stack < 0 ? INT_MAX : column);
}

TensorView::Target PrecisionMap::targetAt(QPoint position) const {
    const int index = bandAt(position.y());
    if (index == std::ssize(frames_)) return {};
    const MapGrid::Band& band = grid_.bands()[index];
    const Frame& frame = frames_[index];
    const int column = frame.columnAt(position.x());

    if (const QRect numbers = numbersArea(index, scrolled()); numbers.contains(position)) {
        if (column < 0 || layerAt(band, column) < 0) return {};
        return {sameLayer(index, column),
                {QPoint(frame.leftOf(column), numbers.top() + 2),
                 QPoint(frame.leftOf(column + 1) - 2, frame.bottom - 2)},
                tr("Layer %1").arg(layerAt(band, column))};
    }
    if (position.y() < frame.top) return {};
    const int line = band.firstLine + (position.y() - frame.top) / frame.rowHeight;
    if (column < 0 && band.stack >= 0) {
        const int first = grid_.firstTensorOf(line);
        return {sameRole(first), areaOf(first) | cellArea(grid_.cellsOf(line).back()),
                labelText(placeOf(first).role)};
    }
    const MapGrid::Cell& cell = grid_.nearest(line, column);
    if (cell.column != column) return {};
    const std::span<const int> tensors = grid_.tensorsOf(cell);
    const QString title = tensors.size() == 1 ? QString()
                                              : tr("%1 in layer %2. Enter steps through its tensors.")
                                                    .arg(labelText(placeOf(tensors[0]).role),
                                                         QString::number(layerAt(band, column)));
    return {{tensors.begin(), tensors.end()}, cellArea(cell), title};
}

int PrecisionMap::neighbour(int tensor, int key) const {
    const MapGrid::Cell& cell = grid_.cellOf(tensor);
    const std::span<const MapGrid::Cell> cells = grid_.cellsOf(cell.line);
    const MapGrid::Cell* next = &cell;
    if (key == Qt::Key_Home) next = &cells.front();
    if (key == Qt::Key_End) next = &cells.back();
    if (key == Qt::Key_Left && next != &cells.front()) --next;
    if (key == Qt::Key_Right && next != &cells.back()) ++next;
    if (key == Qt::Key_Up || key == Qt::Key_Down) {
        const int step = key == Qt::Key_Up ? -1 : 1;
        const int band = grid_.lines()[cell.line].band;
        // Roles that this layer lacks are passed over, so that a hybrid model is walked layer by layer.
        for (int line = cell.line + step; line >= 0 && line < std::ssize(grid_.lines()); line += step) {
            const int other = grid_.lines()[line].band;
            const int column = frames_[other].columnAt(cellArea(cell).center().x());
            const MapGrid::Cell& candidate = grid_.nearest(line, column);
            const bool settles = other != band || candidate.column == column;
            if (settles || next == &cell) next = &candidate;
            if (settles) break;
        }
    }
    return next == &cell ? tensor : grid_.tensorsOf(*next).front();
}

void PrecisionMap::keyPressEvent(QKeyEvent* event) {
    if (current() < 0) return TensorView::keyPressEvent(event);
    const MapGrid::Cell& cell = grid_.cellOf(current());
    if (event->keyCombination() == (Qt::ShiftModifier | Qt::Key_Space)) {
        emit selected(current(), sameRole(current()));
    } else if (event->keyCombination() == (Qt::ControlModifier | Qt::Key_Space)) {
        emit selected(current(), sameLayer(grid_.lines()[cell.line].band, cell.column));
    } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
        const std::span<const int> tensors = grid_.tensorsOf(cell);
        const auto after = std::upper_bound(tensors.begin(), tensors.end(), current());
        const int next = after == tensors.end() ? tensors.front() : *after;
        emit selected(next, {next});
    } else {
        TensorView::keyPressEvent(event);
    }
}

}  // namespace qs::ui

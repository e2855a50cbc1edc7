#include "explore/map/byte_layout.h"

#include <QLocale>
#include <QPainter>

#include "base/arithmetic.h"
#include "common/texts.h"
#include "common/theme.h"
#include "gguf/layout.h"
#include "gguf/shard.h"

namespace qs::ui {
namespace {

constexpr int fewestRows = 8;
constexpr int tensorsInRow = 300;
constexpr int seam = 3;

Fill headerFill() {
    return {QColor(0x8a6d4a)};
}

void paintName(QPainter& painter, const QRect& area, const QString& name, const Fill& ground) {
    const QString text = shortened(name, 100).simplified();
    if (painter.fontMetrics().horizontalAdvance(text) + 6 > area.width()) return;
    painter.setPen(inkOn(ground));
    painter.drawText(area, Qt::AlignCenter, text);
}

}  // namespace

ByteLayout::ByteLayout() {
    setAccessibleName(tr("Byte layout"));
    setAccessibleDescription(tr("Arrow keys move through the file, and with Shift select."));
}

std::vector<Legend::Entry> ByteLayout::legend() const {
    std::vector<Legend::Entry> entries{{tr("Header, metadata and tensor table"), headerFill()},
                                       {tr("Padding")}};
    if (std::any_of(strips_.begin(), strips_.end(),
                    [](auto& strip) { return strip.present < strip.needed; })) {
        entries.push_back({tr("Missing"), {{}, Mark::Dotted}});
    }
    return entries;
}

void ByteLayout::rebuild() {
    const gguf::File& file = *model().file;
    std::vector<Tensors> byShard(file.shardPaths().size());
    for (int index = 0; index < std::ssize(file.tensors()); ++index) {
        const gguf::Tensor& tensor = file.tensors()[index];
        if (tensor.offset <= gguf::maxExtent) byShard[tensor.shard].push_back(index);
    }
    pieces_.clear();
    strips_.clear();
    pieceIndices_.assign(file.tensors().size(), -1);
    double total = 0;
    uint64_t largest = 1;
    for (int shard = 0; shard < std::ssize(byShard); ++shard) {
        addShard(shard, std::move(byShard[shard]));
        total += static_cast<double>(strips_.back().needed);
        largest = std::max(largest, strips_.back().needed);
    }
    // The largest shard fills whole rows.
    const auto rows = static_cast<double>(std::max<size_t>(fewestRows, file.tensors().size() / tensorsInRow));
    rowBytes_ =
        divideUp(largest, std::max(1, static_cast<int>(rows * (static_cast<double>(largest) / total))));
    for (Strip& strip : strips_) strip.rows = static_cast<int>(divideUp(strip.needed, rowBytes_));
}

void ByteLayout::addShard(int shard, Tensors tensors) {
    const gguf::Shard& stored = model().file->shard(shard);
    const std::vector<gguf::Tensor>& all = model().file->tensors();
    std::stable_sort(tensors.begin(), tensors.end(), [&](int a, int b) {
        return std::pair(all[a].offset, all[a].bytes) < std::pair(all[b].offset, all[b].bytes);
    });
    const auto first = static_cast<int>(pieces_.size());
    const auto padTo = [&](uint64_t offset) {
        if (pieces_.back().end < offset) pieces_.push_back({shard, padding, pieces_.back().end, offset});
    };
    pieces_.push_back({shard, header, 0, stored.tableEnd});
    for (const int tensor : tensors) {
        const uint64_t start = stored.dataStart + all[tensor].offset;
        padTo(start);
        pieces_.back().end = start;  // In a damaged file, tensors overlap.
        pieceIndices_[tensor] = static_cast<int>(pieces_.size());
        pieces_.push_back({shard, tensor, start, start + all[tensor].bytes});
    }
    const uint64_t present = stored.mapping->bytes().size();
    padTo(present);
    strips_.push_back(
        {fromUtf8(stored.fileName()), present, pieces_.back().end, first, static_cast<int>(pieces_.size())});
}

int ByteLayout::arrange(QSize room) {
    const int textHeight = fontMetrics().height();
    captionHeight_ = textHeight + 5;
    left_ = fontMetrics().horizontalAdvance(u"1000 MiB"_qs) + 10;
    width_ = std::max(1, room.width() - left_ - 2);
    int rows = 0;
    for (const Strip& strip : strips_) rows += strip.rows;
    const int spare = room.height() - captionHeight_ * static_cast<int>(strips_.size());
    rowHeight_ = std::clamp(spare / rows, textHeight + 2, 4 * textHeight);
    int bottom = 0;
    for (Strip& strip : strips_) {
        strip.top = bottom + captionHeight_;
        bottom = rowsEnd(strip);
    }
    return bottom;
}

int ByteLayout::stripAt(int y) const {
    const auto above = [&](const Strip& strip) { return rowsEnd(strip) <= y; };
    return static_cast<int>(std::partition_point(strips_.begin(), strips_.end(), above) - strips_.begin());
}

int ByteLayout::pieceAt(const Strip& strip, uint64_t offset) const {
    const auto found =
        std::partition_point(pieces_.begin() + strip.firstPiece, pieces_.begin() + strip.endPiece,
                             [&](const Piece& piece) { return piece.end <= offset; });
    return static_cast<int>(found - pieces_.begin());
}

uint64_t ByteLayout::offsetAt(int row, int x) const {
    const double share = std::clamp((x - left_ + 0.5) / width_, 0.0, 1.0);
    return row * rowBytes_ +
           std::min(static_cast<uint64_t>(share * static_cast<double>(rowBytes_)), rowBytes_ - 1);
}

int ByteLayout::rowOf(const Strip& strip, uint64_t offset) const {
    return std::min(static_cast<int>(offset / rowBytes_), strip.rows - 1);
}

QRect ByteLayout::span(const Strip& strip, int row, uint64_t start, uint64_t end) const {
    const uint64_t rowStart = row * rowBytes_;
    const auto x = [&](uint64_t offset) {
        const uint64_t within = std::clamp(offset, rowStart, rowStart + rowBytes_) - rowStart;
        return left_ + qRound(static_cast<double>(within) / static_cast<double>(rowBytes_) * width_);
    };
    return {x(start), strip.top + row * rowHeight_, std::max(1, x(end) - x(start)), rowHeight_ - seam};
}

QRect ByteLayout::areaOf(int tensor) const {
    if (pieceIndices_[tensor] < 0) return {};
    const Piece& piece = pieces_[pieceIndices_[tensor]];
    const Strip& strip = strips_[piece.shard];
    return span(strip, rowOf(strip, piece.start), piece.start, piece.end);
}

void ByteLayout::paint(QPainter& painter, const Scene& scene) const {
    for (int index = stripAt(scene.part.top()); index < std::ssize(strips_); ++index) {
        const Strip& strip = strips_[index];
        if (strip.top - captionHeight_ > scene.part.bottom()) break;
        const bool cut = strip.present < strip.needed;
        const QString size =
            cut ? tr("cut off after %1 of %2").arg(bytesText(strip.present), bytesText(strip.needed))
                : bytesText(strip.present);
        painter.setPen(colour(cut ? Token::Warning : Token::Muted));
        painter.drawText(
            QRect(left_, strip.top - captionHeight_, width_, captionHeight_ - 2), Qt::AlignVCenter,
            fontMetrics().elidedText(joinFacts({strip.name.simplified(), size}), Qt::ElideMiddle, width_));
        const int end = std::min(strip.rows, (scene.part.bottom() - strip.top) / rowHeight_ + 1);
        for (int row = std::max(0, scene.part.top() - strip.top) / rowHeight_; row < end; ++row) {
            paintRow(painter, strip, row, scene);
        }
    }
}

void ByteLayout::paintRow(QPainter& painter, const Strip& strip, int row, const Scene& scene) const {
    const uint64_t rowStart = row * rowBytes_;
    const uint64_t rowEnd = rowStart + rowBytes_;
    painter.setPen(colour(Token::Muted));
    painter.drawText(QRect(0, strip.top + row * rowHeight_, left_ - 8, rowHeight_ - seam),
                     Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip, bytesText(rowStart));
    int free = 0;
    for (int index = pieceAt(strip, rowStart); index < strip.endPiece && pieces_[index].start < rowEnd;
         ++index) {
        const Piece& piece = pieces_[index];
        QRect area = span(strip, row, piece.start, piece.end);
        if (piece.tensor == padding && area.width() == 1) continue;
        // A sliver keeps its pixel, which the next piece gives up, and pieces that share a pixel draw it
        // once.
        area.setLeft(std::max(area.left(), free));
        if (area.isEmpty()) continue;
        free = area.right() + 1;
        if (area.width() >= 4) area.setRight(area.right() - 1);

        const bool isTensor = piece.tensor >= 0;
        const Fill fill = isTensor ? fillOf(piece.tensor) : piece.tensor == header ? headerFill() : Fill();
        const bool missing = piece.end > strip.present;
        painter.setOpacity(scene.fadeUnselected && !(isTensor && isSelected(piece.tensor)) ? fadedOpacity
                                                                                           : 1);
        if (!missing || area.width() >= 3) paintFill(painter, area, missing ? Fill{{}, Mark::Dotted} : fill);
        if (missing && std::max(piece.start, rowStart) < strip.present) {
            paintFill(painter, area & span(strip, row, piece.start, strip.present), fill);
        }
        if (isTensor && piece.tensor == scene.current && row != rowOf(strip, piece.start)) {
            paintCurrent(painter, area);
        }
        if (area.width() >= 40 && fill.mark == Mark::None && piece.tensor != padding) {
            paintName(painter, area,
                      isTensor ? fromUtf8(model().structure.places[piece.tensor].role) : tr("Header"), fill);
        }
    }
    painter.setOpacity(1);
}

QString ByteLayout::describe(const Piece& piece) const {
    QString where = tr("From byte %1").arg(QLocale().toString(static_cast<qulonglong>(piece.start)));
    if (piece.tensor >= 0) return where;
    const QString what = piece.tensor == header ? tr("Header, metadata and tensor table") : tr("Padding");
    return joinFacts({what, bytesText(piece.end - piece.start)}) + u'\n' + where;
}

TensorView::Target ByteLayout::targetAt(QPoint position) const {
    const int index = stripAt(position.y());
    if (index == std::ssize(strips_) || position.y() < strips_[index].top || position.x() < left_) return {};
    const Strip& strip = strips_[index];
    const int row = (position.y() - strip.top) / rowHeight_;
    const int found = pieceAt(strip, offsetAt(row, position.x()));
    if (found == strip.endPiece) return {};
    // A sliver is drawn wider than it is, so it wins the pixel that it is drawn on.
    const Piece* piece = &pieces_[found];
    for (int each = pieceAt(strip, offsetAt(row, position.x() - 1)); each <= found; ++each) {
        const QRect area = span(strip, row, pieces_[each].start, pieces_[each].end);
        if (pieces_[each].tensor == padding || area.left() != position.x()) continue;
        piece = &pieces_[each];
        break;
    }
    return {piece->tensor >= 0 ? Tensors{piece->tensor} : Tensors(),
            span(strip, row, piece->start, piece->end), describe(*piece)};
}

int ByteLayout::neighbour(int tensor, int key) const {
    const int from = std::max(pieceIndices_[tensor], 0);
    const int step = key == Qt::Key_Left || key == Qt::Key_Up || key == Qt::Key_End ? -1 : 1;
    const auto count = static_cast<int>(pieces_.size());
    int to = key == Qt::Key_Home ? 0 : key == Qt::Key_End ? count - 1 : from + step;
    if (key == Qt::Key_Up || key == Qt::Key_Down) {
        const Piece& piece = pieces_[from];
        const Strip& strip = strips_[piece.shard];
        const uint64_t offset =
            step > 0 ? piece.start + rowBytes_ : piece.start - std::min(piece.start, rowBytes_);
        const int across = std::clamp(pieceAt(strip, offset), strip.firstPiece + 1,
                                      std::max(strip.endPiece - 1, strip.firstPiece + 1));
        to = step > 0 ? std::max(to, across) : std::min(to, across);
    }
    while (to >= 0 && to < count && pieces_[to].tensor < 0) to += step;
    return to >= 0 && to < count ? pieces_[to].tensor : tensor;
}

TensorView::Tensors ByteLayout::between(int from, int to) const {
    const auto [first, last] = std::minmax(pieceIndices_[from], pieceIndices_[to]);
    if (first < 0) return {to};
    Tensors tensors;
    for (int index = first; index <= last; ++index) {
        if (pieces_[index].tensor >= 0) tensors.push_back(pieces_[index].tensor);
    }
    return tensors;
}

}  // namespace qs::ui

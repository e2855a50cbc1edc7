#include "explore/inspector/heat_map_view.h"

#include <QPainter>

#include "common/gestures.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

using analysis::Position;
using analysis::Region;

/// Large enough that a lone outlier catches the eye.
constexpr int cellPixels = 3;

QString spanText(uint64_t first, uint64_t count) {
    const QString start = numberText(static_cast<qint64>(first));
    return count == 1 ? start : start + u'–' + numberText(static_cast<qint64>(first + count - 1));
}

QString regionText(const Region& region) {
    return joinFacts({(region.rows == 1 ? HeatMapView::tr("Row %1") : HeatMapView::tr("Rows %1"))
                          .arg(spanText(region.row, region.rows)),
                      (region.columns == 1 ? HeatMapView::tr("column %1") : HeatMapView::tr("columns %1"))
                          .arg(spanText(region.column, region.columns))});
}

}  // namespace

HeatMapView::HeatMapView(Jobs& jobs) : pictureLane_(jobs), markerLane_(jobs) {
    setAccessibleName(tr("Heat map"));
    setAccessibleDescription(tr("Plus and minus zoom, the arrow keys move the marker, and 0 shows all."));
    setCursor(Qt::CrossCursor);
    const auto* gestures = new Gestures(this, this);
    connect(gestures, &Gestures::zoomed, this, &HeatMapView::zoom);
    connect(gestures, &Gestures::reset, this, [this] { zoom(0, QPointF()); });
    connect(gestures, &Gestures::stepped, this, &HeatMapView::step);
    connect(gestures, &Gestures::hovered, this, &HeatMapView::describe);
    connect(gestures, &Gestures::dragged, this, [this](QPointF pixels) {
        viewport_.pan(pixels);
        refresh();
    });
    connect(gestures, &Gestures::clicked, this, [this](QPointF place) {
        if (!picture() || !plot().contains(place.toPoint())) return;
        const QPoint cell = picture()->cellOf(viewport_.weightAt(place));
        markLargest(picture()->map().part(cell.x(), cell.y()));
    });
}

QRect HeatMapView::plot() const {
    return rect().adjusted(0, 0, 0, -QFontMetrics(smallFont()).height() - 4);
}

void HeatMapView::setSubject(const Subject& subject, const Region& bounds) {
    subject_ = subject;
    viewport_.reset(bounds);
    overview_ = detail_ = nullptr;
    marker_.reset();
    note_ = tr("Reading…");
    pictureLane_.abandon();
    markerLane_.abandon();
    refresh();
}

void HeatMapView::mark(const Position& weight) {
    markerLane_.abandon();
    marker_ = weight;
    viewport_.reveal(weight);
    refresh();
    emit marked(weight);
}

void HeatMapView::markLargest(const Region& region) {
    markerLane_.start(
        {},
        [subject = subject_, region](const Progress& progress) {
            return analysis::findLargest(subject.file(), subject.tensor(), region, progress);
        },
        [this](const Position& weight) { mark(weight); });
}

void HeatMapView::zoom(double factor, const std::optional<QPointF>& place) {
    if (!overview_) return;
    if (!place && marker_) viewport_.reveal(*marker_);
    const QPointF marker =
        marker_ ? viewport_.onScreen({marker_->row, marker_->column, 1, 1}).center() : plot().center();
    viewport_.zoom(factor, place.value_or(marker));
    refresh();
}

void HeatMapView::step(int right, int down) {
    if (!marker_) return;
    const Region& bounds = viewport_.bounds();
    const Region cell = picture()->map().part(0, 0);
    const auto moved = [](uint64_t index, int64_t distance, uint64_t first, uint64_t size) {
        return static_cast<uint64_t>(std::clamp<int64_t>(index + distance, first, first + size - 1));
    };
    mark({moved(marker_->row, down * cell.rows, bounds.row, bounds.rows),
          moved(marker_->column, right * cell.columns, bounds.column, bounds.columns)});
}

void HeatMapView::refresh() {
    update();
    if (!subject_) return;
    describe(std::nullopt);
    // The picture in hand is let finish, so that a long drag shows something on the way.
    moved_ = pictureLane_.busy();
    if (moved_) return;
    const Region region = viewport_.visible();
    const QSize size = (plot().size() / cellPixels).expandedTo({1, 1});
    const auto serves = [&](const PicturePtr& picture) {
        return picture && picture->map().region == region &&
               picture->map().cells.size() == std::min<uint64_t>(size.width(), region.columns) *
                                                  std::min<uint64_t>(size.height(), region.rows);
    };
    if (serves(overview_)) detail_ = nullptr;
    if (serves(overview_) || serves(detail_)) return;
    pictureLane_.start(
        {},
        [subject = subject_, region, size](const Progress& progress) {
            return std::make_shared<const HeatPicture>(analysis::heatMap(
                subject.file(), subject.tensor(), region, size.width(), size.height(), progress));
        },
        [this](const PicturePtr& picture) { adopt(picture); },
        [this](const Failure& failure) {
            overview_ = detail_ = nullptr;
            marker_.reset();
            note_ = failure.text;
            update();
        });
}

void HeatMapView::adopt(const PicturePtr& picture) {
    const analysis::HeatMap& map = picture->map();
    const bool whole = map.region == viewport_.bounds();
    if (whole && !overview_) markLargest(map.largestPart());
    if (whole) overview_ = picture;
    detail_ = whole ? nullptr : picture;
    update();
    if (moved_) refresh();
}

void HeatMapView::describe(const std::optional<QPointF>& place) {
    if (!subject_) return;
    if (!place || !picture() || !plot().contains(place->toPoint()))
        return emit described(regionText(viewport_.visible()));
    const QPoint cell = picture()->cellOf(viewport_.weightAt(*place));
    const Region part = picture()->map().part(cell.x(), cell.y());
    const QString value = weightText(picture()->valueAt(cell), 4);
    emit described(
        joinFacts({part.rows * part.columns == 1 ? value : tr("Peak %1").arg(value), regionText(part)}));
}

void HeatMapView::resizeEvent(QResizeEvent*) {
    viewport_.resize(plot().size());
    refresh();
}

void HeatMapView::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    painter.setFont(smallFont());
    if (!overview_) return paintNote(painter, rect(), note_);
    paintLegend(painter);
    painter.setClipRect(plot());
    overview_->paint(painter, viewport_);
    if (detail_) detail_->paint(painter, viewport_);
    paintMarker(painter);
    painter.setPen(colour(hasFocus() ? Token::Link : Token::Border));
    painter.drawRect(QRectF(plot()).adjusted(0.5, 0.5, -0.5, -0.5));
}

void HeatMapView::paintMarker(QPainter& painter) const {
    if (!marker_) return;
    const QRectF weight = viewport_.onScreen({marker_->row, marker_->column, 1, 1});
    QRectF ring({}, weight.size().expandedTo({11, 11}));
    ring.moveCenter(weight.center());
    if (!ring.intersects(plot())) return;
    painter.setRenderHint(QPainter::Antialiasing);
    for (const auto& [token, width] : {std::pair{Token::Card, 3.5}, std::pair{Token::Text, 1.5}}) {
        painter.setPen(QPen(colour(token), width));
        painter.drawRoundedRect(ring, 2, 2);
    }
}

void HeatMapView::paintLegend(QPainter& painter) const {
    QRect line(0, plot().bottom() + 5, width(), painter.fontMetrics().height());
    painter.setPen(colour(Token::Muted));
    if (picture()->hasNonFinite()) {
        const QString key = tr("NaN, Inf");
        const int length = painter.fontMetrics().horizontalAdvance(key) + swatchWidth;
        paintSwatch(painter, line.adjusted(line.width() - length, 0, 0, 0), colour(Token::Text));
        painter.drawText(line, Qt::AlignRight, key);
        line.setRight(line.right() - length - gap);
    }
    const double weakest = picture()->weakest();
    const QStringList labels = {valueText(-picture()->strongest()),
                                (weakest > 0 ? u"±"_qs : QString()) + valueText(weakest),
                                valueText(picture()->strongest())};
    const int ramp =
        (line.width() - painter.fontMetrics().horizontalAdvance(labels.join(QString()))) / 2 - gap;
    for (int index = 0; index < labels.size(); ++index) {
        painter.drawText(line, Qt::AlignLeft, labels[index]);
        const int start = line.left() + painter.fontMetrics().horizontalAdvance(labels[index]) + gap / 2;
        for (int x = 0; index < 2 && x < ramp; ++x) {
            painter.fillRect(start + x, line.center().y() - 2, 1, 6,
                             heatColour(index - 1 + static_cast<double>(x) / ramp));
        }
        line.setLeft(start + ramp + gap / 2);
    }
}

}  // namespace qs::ui

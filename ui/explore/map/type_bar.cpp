#include "explore/map/type_bar.h"

#include <QPainter>
#include <QPainterPath>
#include <map>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr int barHeight = 16;
constexpr int legendTop = barHeight + 6;
constexpr int legendSpacing = 18;

}  // namespace

TypeBar::TypeBar() {
    setAccessibleName(tr("Bytes by type"));
    setFixedHeight(legendTop + fontMetrics().height());
}

void TypeBar::setModel(const ModelPtr& model) {
    struct Total {
        uint64_t bytes = 0;
        double bits = 0;
    };
    std::map<std::string, Total> totals;
    double allBytes = 0;
    if (model) {
        for (const gguf::Tensor& tensor : model->file->tensors()) {
            Total& total = totals[tensor.typeName];
            total = {total.bytes + tensor.bytes, tensor.bitsPerWeight()};
            allBytes += static_cast<double>(tensor.bytes);
        }
    }
    shares_.clear();
    for (const auto& [name, total] : totals) {
        shares_.push_back({fromUtf8(name) + u' ' + bytesText(total.bytes), typeColour(total.bits),
                           static_cast<double>(total.bytes) / std::max(allBytes, 1.0)});
    }
    std::stable_sort(shares_.begin(), shares_.end(),
                     [](const Share& left, const Share& right) { return left.fraction > right.fraction; });

    QStringList legends;
    for (const Share& share : shares_) legends << share.legend;
    setAccessibleDescription(joinFacts(legends));
    setToolTip(legends.isEmpty() ? QString() : plainToolTip(legends.join(u'\n')));
    update();
}

void TypeBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    paintBar(painter);
    paintLegend(painter);
}

void TypeBar::paintBar(QPainter& painter) const {
    const QRectF whole(0, 0, width(), barHeight);
    QPainterPath outline;
    outline.addRoundedRect(whole, 4, 4);
    painter.setRenderHint(QPainter::Antialiasing);
    if (shares_.empty()) painter.fillPath(outline, colour(Token::Track));

    // Each type gets a sliver at least, and a seam parts types of the same bits, which share a colour.
    const double sliver = std::min(4.0, whole.width() / static_cast<double>(shares_.size() + 1));
    const double shared = whole.width() - sliver * static_cast<double>(shares_.size());
    double left = 0;
    for (const Share& share : shares_) {
        const double length = sliver + shared * share.fraction;
        painter.setClipRect(QRectF(left + (left > 0 ? 1 : 0), 0, length - (left > 0 ? 1 : 0), barHeight));
        painter.fillPath(outline, share.fill);
        left += length;
    }
    painter.setClipping(false);
}

void TypeBar::paintLegend(QPainter& painter) const {
    QRect line(0, legendTop, width(), height() - legendTop);
    painter.setPen(colour(Token::Muted));
    for (const Share& share : shares_) {
        const int length = swatchWidth + fontMetrics().horizontalAdvance(share.legend);
        if (length + legendSpacing > line.width()) return painter.drawText(line, Qt::AlignVCenter, u"…"_qs);
        paintSwatch(painter, line, share.fill);
        painter.drawText(line.adjusted(swatchWidth, 0, 0, 0), Qt::AlignVCenter, share.legend);
        line.setLeft(line.left() + length + legendSpacing);
    }
}

}  // namespace qs::ui

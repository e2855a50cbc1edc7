#include "common/share_bar.h"

#include <QHelpEvent>
#include <QPainter>
#include <QPainterPath>
#include <QToolTip>

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {

ShareBar::ShareBar() {
    setFixedHeight(14);
}

void ShareBar::setShares(std::vector<Share> shares, uint64_t limit) {
    shares_ = std::move(shares);
    limit_ = limit;
    update();
}

double ShareBar::total() const {
    double bytes = 0;
    for (const Share& share : shares_) bytes += static_cast<double>(share.bytes);
    return bytes;
}

std::vector<QRect> ShareBar::arrange() const {
    // Each gets a sliver at least, and a seam parts types of the same bits, which share a colour.
    const auto count = static_cast<double>(shares_.size());
    const double sliver = std::min(4.0, width() / (count + 1));
    const double perByte = (width() + 1 - sliver * count) / std::max(total(), 1.0);
    std::vector<QRect> areas;
    double right = 0;
    for (const Share& share : shares_) {
        const int left = qRound(right);
        right += sliver + perByte * static_cast<double>(share.bytes);
        areas.emplace_back(left, 0, qRound(right) - left - 1, height());
    }
    return areas;
}

bool ShareBar::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip) return QWidget::event(event);
    const auto* help = static_cast<QHelpEvent*>(event);
    const std::vector<QRect> areas = arrange();
    for (size_t index = 0; index < areas.size(); ++index) {
        if (!areas[index].contains(help->pos())) continue;
        QToolTip::showText(help->globalPos(), plainToolTip(shares_[index].details), this, areas[index]);
    }
    return true;
}

void ShareBar::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    QPainterPath outline;
    outline.addRoundedRect(rect(), 4, 4);
    painter.setRenderHint(QPainter::Antialiasing);
    if (shares_.empty()) painter.fillPath(outline, colour(Token::Track));
    const std::vector<QRect> areas = arrange();
    for (size_t index = 0; index < areas.size(); ++index) {
        if (areas[index].isEmpty()) continue;
        painter.setClipRect(areas[index]);
        painter.fillPath(outline, shares_[index].colour);
    }
    if (total() <= static_cast<double>(limit_)) return;
    const int edge = std::min(qRound(width() * static_cast<double>(limit_) / total()), width() - 6);
    painter.setClipRect(rect().adjusted(edge, 0, 0, 0));
    QColor veil = colour(Token::Card);
    veil.setAlpha(170);
    painter.fillPath(outline, veil);
    painter.setPen(QPen(colour(Token::Danger), 1.5));
    for (int x = edge - height(); x < width(); x += 6) painter.drawLine(x, height(), x + height(), 0);
    painter.fillRect(edge, 0, 2, height(), colour(Token::Danger));
}

}  // namespace qs::ui

#include "common/sign.h"

#include <QPainter>

namespace qs::ui {

Sign::Sign(int side, QIcon icon) : icon_(std::move(icon)) {
    setFixedSize(side, side);
}

void Sign::setIcon(const QIcon& icon) {
    icon_ = icon;
    update();
}

void Sign::paintEvent(QPaintEvent*) {
    QPainter painter(this);
    icon_.paint(&painter, rect());
}

}  // namespace qs::ui

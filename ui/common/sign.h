#pragma once

#include <QIcon>
#include <QWidget>

namespace qs::ui {

/// An icon that follows the look, as a label's picture would not.
class Sign : public QWidget {
public:
    explicit Sign(int side, QIcon icon = {});

    void setIcon(const QIcon& icon);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon icon_;
};

}  // namespace qs::ui

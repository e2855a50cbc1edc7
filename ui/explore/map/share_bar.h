#pragma once

#include <QWidget>

namespace qs::ui {

/// A stacked bar of how bytes divide.
class ShareBar : public QWidget {
    Q_OBJECT
public:
    struct Share {
        uint64_t bytes = 0;
        QColor colour;
        QString details;  ///< For its tooltip.
    };

    ShareBar();
    void setShares(std::vector<Share> shares);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    std::vector<QRect> arrange() const;

    std::vector<Share> shares_;
};

}  // namespace qs::ui

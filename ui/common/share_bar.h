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
    /// What goes beyond `limit` is struck out.
    void setShares(std::vector<Share> shares, uint64_t limit = UINT64_MAX);

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    double total() const;
    std::vector<QRect> arrange() const;

    std::vector<Share> shares_;
    uint64_t limit_ = UINT64_MAX;
};

}  // namespace qs::ui

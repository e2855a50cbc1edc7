#pragma once

#include <QWidget>
#include <optional>

#include "analysis/block.h"

namespace qs::ui {

/// A bar for each weight of a block. The groups that share a scale take two shades in turn.
class BlockChart : public QWidget {
    Q_OBJECT
public:
    BlockChart();

    void setBlock(const analysis::Block& block, size_t marked);

signals:
    /// These give a weight's index in the block.
    void chosen(size_t index);
    void hovered(std::optional<size_t> index);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    size_t indexAt(const QPointF& place) const;

    analysis::Block block_;
    size_t marked_ = 0;
};

}  // namespace qs::ui

#pragma once

#include <QWidget>
#include <deque>

#include "chat/budget/memory_sample.h"

namespace qs::ui {

/// Measured memory and the cache's fill over the last two minutes, with what was planned as dashed lines.
class LiveChart : public QWidget {
    Q_OBJECT
public:
    LiveChart();

    void add(const MemorySample& sample);
    const std::deque<MemorySample>& samples() const { return samples_; }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::deque<MemorySample> samples_;
};

}  // namespace qs::ui

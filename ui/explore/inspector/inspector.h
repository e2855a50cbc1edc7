#pragma once

#include <QWidget>

#include "common/jobs.h"
#include "explore/inspector/subject.h"

class QHBoxLayout;
class QLabel;
class QStackedWidget;

namespace qs::ui {

class BlockSection;
class Exploration;
class Figures;
class GpuUse;
class HistogramSection;
class ImportanceOverlay;
class ImportanceSection;
class WeightsSection;

/// The selected tensor: its figures, importance, histograms, heat map and one of its blocks.
class Inspector : public QWidget {
    Q_OBJECT
public:
    enum class Part : uint8_t { Histogram, HeatMap, Block, Importance };

    Inspector(Exploration& exploration, const ImportanceOverlay& overlay, const GpuUse& gpuUse);

    /// Beside the tensor's name.
    void addButton(QWidget* button);
    QWidget* part(Part part) const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeDetails();
    void follow();
    void showFacts();
    void read(const Subject& subject);
    void showStatistics();

    Exploration& exploration_;
    const ImportanceOverlay& overlay_;
    const GpuUse& gpuUse_;
    QLabel* name_;
    QLabel* facts_;
    QLabel* note_;
    QStackedWidget* body_;
    Figures* figures_;
    ImportanceSection* importance_;
    HistogramSection* histogram_;
    WeightsSection* weights_;
    BlockSection* block_;
    QHBoxLayout* top_;
    Subject subject_;
    bool awaitsStatistics_ = false;
    JobLane lane_;
};

}  // namespace qs::ui

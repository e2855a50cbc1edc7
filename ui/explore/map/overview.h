#pragma once

#include <QWidget>

class QComboBox;
class QLabel;
class QStackedWidget;

namespace qs::ui {

class ByteLayout;
class Exploration;
class GpuUse;
class ImportanceOverlay;
class Legend;
class Segments;
class ShareBar;
class TensorView;

/// The whole model at a glance: its summary, precision map, byte layout and bytes by type and role.
class Overview : public QWidget {
    Q_OBJECT
public:
    Overview(Exploration& exploration, const ImportanceOverlay& overlay, const GpuUse& gpuUse);

    /// The view on show, whole and with its legend, for saving.
    QImage picture();

    QSize sizeHint() const override;

private:
    QLayout* makeTopRow();
    TensorView* view() const;
    void showModel();
    /// Only the view on show is kept up to date.
    void showView();
    void showColours();
    void showShares();
    void followImportance();
    QString describe(const std::vector<int>& tensors) const;

    Exploration& exploration_;
    const ImportanceOverlay& overlay_;
    const GpuUse& gpuUse_;
    Segments* viewChoice_;
    QLabel* summary_;
    QComboBox* colourBy_;
    QStackedWidget* views_;
    ByteLayout* layout_;
    Legend* viewLegend_;
    Segments* shareChoice_;
    ShareBar* bar_;
    Legend* barLegend_;
};

}  // namespace qs::ui

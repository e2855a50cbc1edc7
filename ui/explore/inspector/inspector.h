#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// The selected tensor: its figures, histograms, heat map and one of its blocks.
class Inspector : public QWidget {
    Q_OBJECT
public:
    explicit Inspector(Exploration& exploration);
};

}  // namespace qs::ui

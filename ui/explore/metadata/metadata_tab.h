#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// Every key, beside the whole of the selected value.
class MetadataTab : public QWidget {
    Q_OBJECT
public:
    explicit MetadataTab(Exploration& exploration);
};

}  // namespace qs::ui

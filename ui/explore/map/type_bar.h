#pragma once

#include <QWidget>
#include <vector>

#include "common/model.h"

namespace qs::ui {

/// How a file's tensor bytes divide among types: a stacked bar above its legend.
class TypeBar : public QWidget {
    Q_OBJECT
public:
    TypeBar();
    void setModel(const ModelPtr& model);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Share {
        QString legend;
        QColor fill;
        double fraction = 0;
    };

    void paintBar(QPainter& painter) const;
    void paintLegend(QPainter& painter) const;

    std::vector<Share> shares_;  ///< Largest first.
};

}  // namespace qs::ui

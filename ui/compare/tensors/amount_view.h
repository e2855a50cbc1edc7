#pragma once

#include <QStackedWidget>

#include "common/jobs.h"
#include "common/model.h"
#include "compare/tensors/text_rows.h"
#include "explore/map/fill.h"

namespace qs::ui {

class FilterTable;
class Legend;
class PrecisionMap;
class Segments;

/// An amount for each of a model's tensors, as a map or as a table whose first column is the tensor's name.
class AmountView : public QStackedWidget {
    Q_OBJECT
public:
    struct Amount {
        double value = NAN;  ///< NaN where there is none. The scale is logarithmic, and holds those above 0.
        Mark mark = Mark::None;
        QString description = {};
    };
    struct Content {
        ModelPtr model;
        QString quantity;                             ///< What the amounts are.
        std::vector<Amount> amounts;                  ///< In the file's order.
        std::vector<std::pair<Mark, QString>> marks;  ///< None stands for a plain cell with no colour.
        TableRowsPtr rows;
    };

    AmountView(Jobs& jobs, const QString& accessibleName, const QList<TableColumn>& columns);

    /// The switch between map and table, for the owner to place.
    Segments* switcher() const { return switcher_; }
    /// Keeps the selected tensor, or else selects the one with the largest amount.
    void setContent(Content content);
    const QString& selectedTensor() const { return selected_; }

signals:
    void selectionChanged();

private:
    void colourMap();
    void select(const QString& name);
    QString describe(const std::vector<int>& tensors) const;

    Content content_;
    QString selected_;
    bool chosenByUser_ = false;
    Segments* switcher_;
    PrecisionMap* map_;
    Legend* legend_;
    FilterTable* table_;
};

}  // namespace qs::ui

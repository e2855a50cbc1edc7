#pragma once

#include <QWidget>

#include "common/table_rows.h"
#include "compare/lineup.h"
#include "compare/weights.h"

class QLabel;

namespace qs::ui {

class AmountView;
class HistogramPane;
class NoteOr;
class Segments;

/// How far each tensor of the selected variant is from the reference's. It reads both files, so it works only
/// while it is on show.
class WeightsTab : public QWidget {
    Q_OBJECT
public:
    struct Result {
        ModelPtr reference;
        ModelPtr variant;
        std::shared_ptr<const compare::WeightDiff> diff;
        TableRowsPtr rows;
    };

    WeightsTab(Jobs& jobs, Lineup& lineup);

    /// Null unless it has been worked out.
    const Result* resultFor(size_t variant) const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    void refresh();
    void measure();
    void showResult(const Result& result);
    void showTensor();
    void showNote(const QString& note);

    Lineup& lineup_;
    std::vector<Result> results_;
    std::pair<ModelPtr, ModelPtr> measuring_;
    QLabel* title_;
    Segments* figure_;
    AmountView* view_;
    NoteOr* body_;
    HistogramPane* histograms_;
    JobLane lane_;
};

}  // namespace qs::ui

#pragma once

#include <QCoreApplication>

#include "analysis/statistics.h"
#include "common/model.h"
#include "common/table_rows.h"

namespace qs::ui {

class ShownImportance;

/// A row for each tensor of a file, with the statistics known when it was made. Groups are layers.
class TensorRows : public TableRows {
    Q_DECLARE_TR_FUNCTIONS(TensorRows)
public:
    // clang-format off
    enum Column {
        Name, Type, Shape, Bits, Size, Deviation, Largest,
        Mean, Kurtosis, Zeros, NotFinite, Outlier, Shard, Offset, Importance, TopShare,
    };
    // clang-format on
    static QList<TableColumn> columns();

    /// `importance` may be null.
    TensorRows(ModelPtr model, const analysis::ModelStatistics& statistics,
               std::shared_ptr<const ShownImportance> importance);

    int count() const override;
    QString text(int row, int column) const override;
    bool isNumeric(int column) const override { return column >= Shape; }
    double number(int row, int column) const override;
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;
    int64_t groupKey(int row) const override;
    QString groupText(std::span<const int> rows, int column) const override;
    double groupNumber(std::span<const int> rows, int column) const override;

private:
    /// From Deviation to Outlier; NaN until measured.
    using Figures = std::array<double, Outlier - Deviation + 1>;

    const gguf::Tensor& tensor(int row) const { return model_->file->tensors()[row]; }
    QString warning(int row) const;
    QString toolTip(int row, int column) const;
    QString groupTitle(std::span<const int> rows) const;

    ModelPtr model_;
    std::shared_ptr<const ShownImportance> importance_;
    std::vector<Figures> figures_;
    uint64_t largestBytes_ = 1;
};

}  // namespace qs::ui

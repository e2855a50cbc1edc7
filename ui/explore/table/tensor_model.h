#pragma once

#include <QAbstractTableModel>

#include "common/model.h"

namespace qs::ui {

/// A row for each tensor of a file.
class TensorModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column { Name, Type, Shape, Bits, Size, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;
    void setModel(ModelPtr model);

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    ModelPtr model_;
    uint64_t largestBytes_ = 1;
};

}  // namespace qs::ui

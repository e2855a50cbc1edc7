#pragma once

#include <QAbstractTableModel>

#include "common/model.h"

namespace qs::ui {

/// A row for each metadata key of a file.
class MetadataModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column { Key, Type, Value, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;
    void setModel(ModelPtr model);
    /// A row's whole value, with a line for each element of an array. A huge one is cut, and says so.
    QString fullText(int row) const;

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    ModelPtr model_;
};

}  // namespace qs::ui

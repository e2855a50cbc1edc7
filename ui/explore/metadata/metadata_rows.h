#pragma once

#include <QCoreApplication>

#include "common/model.h"
#include "common/table_rows.h"

namespace qs::ui {

/// For the clipboard: a string as it is stored, with nothing escaped or cut.
QString wholeElement(const gguf::Value& value, size_t index);

/// A row for each metadata key of a file. The filter looks through whole values, and into arrays.
class KeyRows : public TableRows {
    Q_DECLARE_TR_FUNCTIONS(KeyRows)
public:
    enum Column { Key, Type, Value };
    static QList<TableColumn> columns();

    explicit KeyRows(ModelPtr model) : model_(std::move(model)) {}

    int count() const override;
    QString text(int row, int column) const override;
    QString copiedText(int row, int column) const override;
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;
    bool isNamed(int row, const QString& filter) const override;

private:
    const auto& entry(int row) const { return model_->file->metadata().entries()[row]; }

    ModelPtr model_;
};

/// A row for each element of an array, up to mostTableRows.
class ElementRows : public TableRows {
    Q_DECLARE_TR_FUNCTIONS(ElementRows)
public:
    enum Column { Index, Value };
    static QList<TableColumn> columns();

    explicit ElementRows(gguf::Value array) : array_(std::move(array)) {}

    int count() const override;
    QString text(int row, int column) const override;
    QString copiedText(int row, int column) const override;
    bool isNumeric(int column) const override;
    double number(int row, int column) const override;
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;
    bool isNamed(int row, const QString& filter) const override;

private:
    gguf::Value array_;
};

}  // namespace qs::ui

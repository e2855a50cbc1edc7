#pragma once

#include <QCoreApplication>

#include "ask/ask_all.h"
#include "common/table_rows.h"

namespace qs::ui {

/// A row for each prompt of a suite, with how each column did.
class SuiteRows : public TableRows {
    Q_DECLARE_TR_FUNCTIONS(SuiteRows)
public:
    /// `earlier`, if not null, is of the same round, and lends its titles.
    SuiteRows(const ask::Round& round, const SuiteRows* earlier);

    static QList<TableColumn> columns(const QStringList& labels);

    int count() const override { return static_cast<int>(titles_.size()); }
    QString text(int row, int column) const override;
    bool isNumeric(int column) const override { return column == 0; }
    double number(int row, int column) const override;
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;

private:
    QStringList titles_;
    QList<int> lines_;
    std::vector<std::vector<ask::Verdict>> verdicts_;  ///< By column, then by row.
};

}  // namespace qs::ui

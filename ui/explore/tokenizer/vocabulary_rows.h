#pragma once

#include <QCoreApplication>

#include "common/table_rows.h"
#include "text/token_list.h"

namespace qs::ui {

using TokenListPtr = std::shared_ptr<const text::TokenList>;

/// What a token stands for, with white space and odd bytes made visible.
QString tokenText(const text::TokenList& tokens, text::Token token);

/// A row for each token, up to mostTableRows.
class VocabularyRows : public TableRows {
    Q_DECLARE_TR_FUNCTIONS(VocabularyRows)
public:
    enum Column { Id, Text, Spelling, Type, Score, Role };
    static QList<TableColumn> columns();

    explicit VocabularyRows(TokenListPtr tokens) : tokens_(std::move(tokens)) {}

    int count() const override;
    QString text(int row, int column) const override;
    bool isNumeric(int column) const override { return column == Id || column == Score; }
    double number(int row, int column) const override;
    QVariant detail(int row, int column, int role) const override;
    bool holds(int row, const QString& word) const override;
    bool isNamed(int row, const QString& filter) const override;

private:
    TokenListPtr tokens_;
};

}  // namespace qs::ui

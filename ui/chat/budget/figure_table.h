#pragma once

#include <QWidget>

#include "common/theme.h"

class QGridLayout;
class QLabel;

namespace qs::ui {

/// Two columns of figures, in rows that each explain a colour.
class FigureTable : public QWidget {
    Q_OBJECT
public:
    /// `title` goes in the corner.
    explicit FigureTable(const QString& title = {});

    void addRow(const QString& name, const QString& help, Token token);
    /// An empty heading hides its column.
    void setHeadings(const QString& first, const QString& second);
    void setFigures(int row, const QString& first, const QString& second);
    void setRowShown(int row, bool shown);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    struct Row {
        QLabel* name = nullptr;
        std::array<QLabel*, 2> cells = {};
        Token token = {};
    };
    Row addCells(QLabel* name, const char* role);
    void refresh(const Row& row);

    QGridLayout* grid_;
    Row headings_;
    std::vector<Row> rows_;
};

}  // namespace qs::ui

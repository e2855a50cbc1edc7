#pragma once

#include <QTableView>

namespace qs::ui {

class TableModel;
class TableSelection;

/// The lines of a FilterTable: their look, the widths of columns, and opening and closing groups.
class TableView : public QTableView {
    Q_OBJECT
public:
    TableView(TableModel& model, TableSelection& selection);

    /// Shown while there are no lines.
    void setEmptyText(const QString& text);
    void setColumnShown(int column, bool shown);
    /// Draws the selection as it now is, without scrolling.
    void showSelection();
    void scrollToCurrentRow();
    void keyboardSearch(const QString& text) override { emit typed(text); }

signals:
    void rowActivated(int row);
    void typed(const QString& text);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void showEvent(QShowEvent* event) override;

private:
    int widthOf(int column) const;
    void shareSpareWidth();
    bool togglesGroupAt(const QPoint& point);
    void activate(int line);
    void setCollapsed(int line, bool collapsed);

    TableModel& model_;
    TableSelection& selection_;
    QString emptyText_;
    int headingInHand_ = -1;  ///< Keeps the cursor while its group opens or closes.
    bool scrollsWhenShown_ = false;
};

}  // namespace qs::ui

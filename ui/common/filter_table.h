#pragma once

#include <QWidget>

class QAbstractItemModel;
class QLabel;
class QLineEdit;
class QSortFilterProxyModel;
class QTableView;

namespace qs::ui {

/// What a model may tell a FilterTable about a cell, beyond Qt's own roles.
enum TableRole {
    SortRole = Qt::UserRole,  ///< A number. Without one, the text shown sorts in natural order.
    SwatchRole,               ///< A colour, drawn before the text.
    BarRole,                  ///< A share from 0 to 1, drawn behind the text.
};

/// A sortable table under a filter box. It keeps the rows that hold every word typed, and copies as
/// tab-separated text.
class FilterTable : public QWidget {
    Q_OBJECT
public:
    /// `widths` are in digits; the column with 0 takes the rest.
    FilterTable(QAbstractItemModel* model, const QString& accessibleName, const QList<int>& widths);

    void setPlaceholder(const QString& text);
    void focusFilter();
    void selectFirstRow();

signals:
    /// A row of the model given, or -1.
    void currentRowChanged(int row);

private:
    void announceCurrentRow();
    void copySelection() const;
    void showCount();

    QSortFilterProxyModel* rows_;
    QLineEdit* filter_;
    QLabel* count_;
    QTableView* view_;
};

}  // namespace qs::ui

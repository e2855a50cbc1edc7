#pragma once

#include <QAbstractItemModelTester>
#include <QClipboard>
#include <QHeaderView>
#include <QLineEdit>

#include "ui/window_driver.h"

namespace qs::test {

/// What a user does to a FilterTable.
struct TableDriver {
    TableDriver(const WindowDriver& window, const QString& accessibleName)
        : app(window),
          name(accessibleName),
          view(window.findByAccessibleName<QTableView>(name)),
          filter(window.findByAccessibleName<QLineEdit>("Filter: " + name)),
          tester(view->model()) {}

    int lines() const { return view->model()->rowCount(); }
    QStringList column(int number) const { return app.column(name, number); }
    QVariant data(int line, int column, int role) const {
        return view->model()->index(line, column).data(role);
    }
    QString cell(int line, int column) const { return data(line, column, Qt::DisplayRole).toString(); }
    QRect placeOf(int line) const { return view->visualRect(view->model()->index(line, 0)); }
    bool showsLine(int line) const { return view->viewport()->rect().contains(placeOf(line).center()); }

    void click(int line, Qt::KeyboardModifiers modifiers = {}) const {
        view->scrollTo(view->model()->index(line, 0));
        QTest::mouseClick(view->viewport(), Qt::LeftButton, modifiers, placeOf(line).center());
    }

    void clickHeading(int column) const {
        const QHeaderView* header = view->horizontalHeader();
        QTest::mouseClick(header->viewport(), Qt::LeftButton, {},
                          {header->sectionViewportPosition(column) + 20, 10});
    }

    void press(Qt::Key key, Qt::KeyboardModifiers modifiers = {}) const {
        view->setFocus();
        QTest::keyClick(view, key, modifiers);
    }

    const WindowDriver& app;
    QString name;
    QTableView* view;
    QLineEdit* filter;
    QAbstractItemModelTester tester;
};

inline QString clipboardText() {
    return QApplication::clipboard()->text();
}

}  // namespace qs::test

#pragma once

// What the pages that have tabs share.

class QLabel;
class QStackedWidget;
class QTabBar;
class QWidget;

namespace qs::ui {

class Saver;

/// Gives `page` the actions that turn its tabs, and the one that goes to the filter of the view on show.
void addTabKeys(QWidget* page, QTabBar* tabs, QStackedWidget* views);

/// A line that names each file for a while after it is saved.
QLabel* makeReceipt(const Saver& saver);

}  // namespace qs::ui

#pragma once

#include <QWidget>

#include "explore/exploration.h"

class QStackedWidget;
class QTabBar;

namespace qs::ui {

class ImportanceOverlay;
class Inspector;
class Notice;
class Overview;
class TensorTable;
struct Services;

/// What is inside the file on show, with a tab for each view of it.
class ExplorePage : public QWidget {
    Q_OBJECT
public:
    explicit ExplorePage(Services& services);

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    void addTabs();
    QLayout* makeTabRow(Services& services);
    void showModel(const ModelPtr& model);

    Exploration exploration_;
    ImportanceOverlay* importance_;
    Notice* problems_;
    Notice* failure_;
    QTabBar* tabs_;
    QStackedWidget* views_;
    Overview* overview_;
    TensorTable* table_;
    Inspector* inspector_;
};

}  // namespace qs::ui

#pragma once

#include <QWidget>
#include <functional>
#include <vector>

#include "shell/navigation_rail.h"

class QActionGroup;
class QMenu;
class QStackedWidget;

namespace qs::ui {

class Notice;
struct Services;

/// The frame around the pages, and the ways to open a file.
class MainWindow : public QWidget {
    Q_OBJECT
public:
    explicit MainWindow(Services& services);
    ~MainWindow() override;

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void closeEvent(QCloseEvent* event) override;

private:
    /// A page about the model gives way to the welcome page while none is open. Others have their own
    /// subject.
    enum class Subject : uint8_t { Model, Own, Application };
    struct Page {
        QWidget* widget;
        QAction* action;
        Subject subject;
        /// For one that is made when first shown, to keep start-up short.
        std::function<QWidget*()> make = {};
    };

    /// The page's own actions() join the menu while it is on show.
    void addPage(QWidget* widget, const QString& title, const QString& icon, Subject subject);
    QWidget* makeQuantizePage();
    void layOut();
    void followWorkspace();
    void showPage();
    void chooseFiles();

    Services& services_;
    NavigationRail* rail_;
    QStackedWidget* stack_;
    Notice* notice_;
    QMenu* menu_;
    QActionGroup* pageActions_;
    QAction* open_;
    QAction* close_;
    QAction* quit_;
    QWidget* welcome_;
    std::vector<Page> pages_;
};

}  // namespace qs::ui

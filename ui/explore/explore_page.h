#pragma once

#include <QWidget>

namespace qs::ui {

class Workspace;

/// What is inside the file on show: its problems, then a tab for each view of it.
class ExplorePage : public QWidget {
    Q_OBJECT
public:
    explicit ExplorePage(Workspace& workspace);

private:
    QWidget* makeTensorsTab();
    QWidget* makeMetadataTab();

    Workspace& workspace_;
};

}  // namespace qs::ui

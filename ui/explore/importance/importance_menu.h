#pragma once

#include <QMenu>

namespace qs::ui {

class ImportanceOverlay;
class Workspace;

/// Loads and removes the importance matrix of the model on show, and says where it came from.
class ImportanceMenu : public QMenu {
    Q_OBJECT
public:
    ImportanceMenu(ImportanceOverlay& overlay, const Workspace& workspace, QWidget* parent);

private:
    void fill();
    void addChoices();

    ImportanceOverlay& overlay_;
    const Workspace& workspace_;
};

}  // namespace qs::ui

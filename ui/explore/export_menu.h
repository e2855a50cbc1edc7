#pragma once

#include <QMenu>

namespace qs::ui {

class Exploration;
class Inspector;
class Overview;
class Saver;
class TensorTable;

/// Everything that the Explore page can write to a file.
class ExportMenu : public QMenu {
    Q_OBJECT
public:
    ExportMenu(Exploration& exploration, Saver& saver, Overview& overview, TensorTable& table,
               Inspector& inspector, QWidget* parent);

    QAction* tensorAction() const { return tensor_; }

private:
    QString modelStem() const;
    QString tensorStem() const;
    void exportTensor();
    void exportSelection();
    void exportTable(const std::vector<int>& tensors);
    void exportMetadata();
    void exportPicture(const QString& stem, const QImage& picture);
    void enableActions();

    Exploration& exploration_;
    Saver& saver_;
    QAction* tensor_;
    QAction* selection_;
    QList<std::pair<QAction*, QWidget*>> pictures_;
};

}  // namespace qs::ui

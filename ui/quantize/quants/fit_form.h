#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QMenu;
class QPushButton;
class QSlider;

namespace qs::ui {

class Segments;
class Workbench;

/// The target of a fit: a size, or a GPU.
class FitForm : public QWidget {
    Q_OBJECT
public:
    explicit FitForm(Workbench& bench);

private:
    void fillDeviceMenu(QMenu* menu);
    void slide(int position);
    void showSize();
    void refresh();

    Workbench& bench_;
    QLabel* about_;
    QWidget* bySize_;
    QLineEdit* size_;
    QSlider* slider_;
    QLabel* smallest_;
    QLabel* largest_;
    QWidget* byGpu_;
    QPushButton* device_;
    Segments* cache_;
    QPushButton* text_;
    QLabel* state_;
};

}  // namespace qs::ui

#pragma once

#include <QFrame>

#include "common/jobs.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace qs::ui {

struct Services;

/// The job in hand, with a way to cancel it, and the memory in use.
class StatusBar : public QFrame {
    Q_OBJECT
public:
    explicit StatusBar(Services& services);

private:
    void showJob();
    void measureMemory();
    void showVram();

    Services& services_;
    QLabel* text_;
    QProgressBar* progress_;
    QPushButton* cancel_;
    QLabel* memory_;
    QLabel* vram_;
    JobLane memoryLane_;
};

}  // namespace qs::ui

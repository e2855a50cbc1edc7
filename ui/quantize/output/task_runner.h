#pragma once

#include "common/jobs.h"
#include "quantize/tool.h"

class QLabel;
class QProgressBar;
class QVBoxLayout;

namespace qs::ui {

/// Runs a task's steps one after another, and shows how far they are. Hidden while there are none.
class TaskRunner : public QWidget {
    Q_OBJECT
public:
    explicit TaskRunner(Jobs& jobs);

    void start(std::vector<Step> steps);
    void cancel() { lane_.cancel(); }
    bool isRunning() const { return !steps_.empty(); }

signals:
    void made(const std::vector<qs::ui::Made>& files);
    /// Before ended(), and also for a cancel.
    void failed(const qs::ui::Failure& failure);
    void ended();

private:
    void runStep(size_t index);
    void showSteps(size_t current);
    void showStatus();
    void end();

    std::vector<Step> steps_;
    QVBoxLayout* list_;
    QProgressBar* bar_;
    QLabel* stage_;
    QLabel* share_;
    JobLane lane_;
};

}  // namespace qs::ui

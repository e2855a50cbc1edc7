#pragma once

#include "analysis/statistics.h"
#include "common/jobs.h"
#include "common/model.h"

namespace qs::ui {

/// What the views of the Explore page share: the file, the selected tensors and their statistics. Tensors go
/// by their index in the file.
class Exploration : public QObject {
    Q_OBJECT
public:
    enum class Pass : uint8_t { Measuring, Stopped, Finished };

    Exploration(Jobs& jobs, QObject* parent);

    Jobs& jobs() const { return jobs_; }
    /// Null when nothing is open.
    const ModelPtr& model() const { return model_; }
    /// Selects a tensor to start with, too.
    void setModel(ModelPtr model);

    /// The tensor in the inspector, or -1.
    int current() const { return current_; }
    /// In ascending order.
    const std::vector<int>& selection() const { return selection_; }
    void select(int current, std::vector<int> selection);
    void select(int tensor) { select(tensor, {tensor}); }

    const analysis::ModelStatistics& statistics() const { return statistics_; }
    Pass pass() const { return pass_; }
    /// Goes on with a pass that the user stopped.
    void resume();
    /// The pass reads the whole file, so it runs only while someone is looking.
    void setWatched(bool watched);
    /// Takes figures that a view measured ahead of the pass.
    void learn(int tensor, const analysis::Statistics& statistics);

signals:
    void modelChanged();
    void selectionChanged();
    /// More tensors are measured, or pass() has changed. At most a few times a second.
    void statisticsChanged();
    /// Asks the page to bring the Tensors tab forward.
    void tensorsWanted();
    void failed(const QString& reason);

private:
    struct Arrivals;
    void measure();
    void collect();
    void setPass(Pass pass);

    Jobs& jobs_;
    ModelPtr model_;
    int current_ = -1;
    std::vector<int> selection_;
    analysis::ModelStatistics statistics_;
    Pass pass_ = Pass::Finished;
    bool watched_ = false;
    std::shared_ptr<Arrivals> arrivals_;
    QTimer collectTimer_;
    JobLane lane_;
};

}  // namespace qs::ui

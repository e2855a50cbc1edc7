#pragma once

#include "analysis/statistics.h"
#include "common/jobs.h"
#include "explore/inspector/section.h"
#include "explore/inspector/subject.h"

class QLabel;

namespace qs::ui {

class HistogramChart;
class Segments;

/// How a tensor's values, codes or scales are spread. Each zoom counts them again.
class HistogramSection : public Section {
    Q_OBJECT
public:
    explicit HistogramSection(Jobs& jobs);

    void setSubject(const Subject& subject);
    /// The values wait for these, which give their range.
    void setStatistics(const analysis::Statistics& statistics);

private:
    analysis::Quantity quantity() const;
    void start();
    void startValues();
    void count(const std::optional<analysis::Range>& range);
    void describe(const std::optional<size_t>& bin);

    Segments* quantities_;
    QPushButton* logarithmic_;
    HistogramChart* chart_;
    QLabel* caption_;
    Subject subject_;
    std::optional<analysis::Statistics> statistics_;
    JobLane lane_;
};

}  // namespace qs::ui

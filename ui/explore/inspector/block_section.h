#pragma once

#include "analysis/block.h"
#include "common/jobs.h"
#include "explore/inspector/section.h"
#include "explore/inspector/subject.h"

class QLabel;
class QPlainTextEdit;

namespace qs::ui {

class BlockChart;

/// One block's scales, codes and values, as bars or as numbers.
class BlockSection : public Section {
    Q_OBJECT
public:
    explicit BlockSection(Jobs& jobs);

    void setSubject(const Subject& subject);
    /// Shows the block that holds this weight.
    void showWeight(const analysis::Position& weight);

signals:
    void weightChosen(const analysis::Position& weight);

private:
    void adopt(const analysis::Block& block, size_t marked);
    void describe(size_t index);

    QLabel* scales_;
    BlockChart* chart_;
    QPlainTextEdit* numbers_;
    QLabel* caption_;
    Subject subject_;
    analysis::Block block_;
    size_t marked_ = 0;
    JobLane lane_;
};

}  // namespace qs::ui

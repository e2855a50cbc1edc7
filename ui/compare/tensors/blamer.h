#pragma once

#include "compare/blame.h"
#include "compare/variants/measurement.h"

namespace qs::ui {

/// One search for the tensors that cost a variant most, and what it has found.
struct BlameCase {
    Entry reference;
    Entry variant;
    Entry donor;
    QString token = {};  ///< The one that the variant wrote at a parting. Empty for blame over a text.
    /// Called away from the UI thread. Only for a token.
    std::function<compare::Parting()> parting = {};
    QString text = {};  ///< The name of the text, if it is over one.
    compare::BlameSettings settings = {};
    compare::Blame blame = {};
};

/// Runs blame, and keeps each variant's last case over a text and its last for a token.
class Blamer : public QObject {
    Q_OBJECT
public:
    Blamer(Lineup& lineup, const Measurement& measurement, Runner& runner, QObject* parent);

    const std::vector<BlameCase>& cases() const { return cases_; }
    /// Null if there is none.
    const BlameCase* find(const Entry& variant, bool forToken) const;

    bool isRunning() const { return runner_.runsFor(this); }
    void start(BlameCase wanted, bool thorough);

signals:
    void changed();
    void failed(const Failure& failure);

private:
    void forgetTheGone();

    Lineup& lineup_;
    const Measurement& measurement_;
    Runner& runner_;
    std::vector<BlameCase> cases_;  ///< The one that runs is the last.
};

}  // namespace qs::ui

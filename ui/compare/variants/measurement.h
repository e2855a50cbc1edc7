#pragma once

#include "compare/choices.h"
#include "compare/lineup.h"
#include "compare/recommend.h"
#include "compare/runner.h"

namespace qs::ui {

/// The quality of the lineup's variants: what was kept from before, and the run that adds to it.
class Measurement : public QObject {
    Q_OBJECT
public:
    struct Result {
        compare::Comparison comparison;
        std::shared_ptr<const compare::SampleText> text;
        compare::QualitySettings settings;
    };

    Measurement(Jobs& jobs, Lineup& lineup, Runner& runner, QObject* parent);

    const TextSource& text() const { return text_; }
    void setText(TextSource text);

    /// Null until something is known of the present variants and text.
    const Result* result() const { return result_ ? &*result_ : nullptr; }
    /// Null for a variant of which nothing is known.
    const compare::Measured* of(size_t variant) const;
    std::optional<compare::Recommendation> recommendation() const;
    /// Why nothing can be measured; else empty.
    QString obstacle() const;

    bool isRunning() const { return runner_.runsFor(this); }
    /// Goes on from what is known, or starts over if that is complete.
    void start();

signals:
    void changed();
    void failed(const Failure& failure);

private:
    compare::QualitySettings settings() const;
    void reset();
    void show(const Result& result);

    Lineup& lineup_;
    Runner& runner_;
    TextSource text_ = bundledTextSource();
    std::optional<Result> result_;
    compare::QualitySettings shownFor_;
    JobLane recalling_;
};

}  // namespace qs::ui

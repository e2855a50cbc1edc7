#pragma once

#include "compare/lineup.h"
#include "compare/runner.h"

namespace qs::ui {

/// Puts questions to the lineup, and holds the last round while its answers come in.
class Asker : public QObject {
    Q_OBJECT
public:
    Asker(Lineup& lineup, Runner& runner, QObject* parent);

    /// Null until something is asked. It outlasts changes to the lineup.
    const ask::Round* round() const { return round_ ? &*round_ : nullptr; }
    /// Those that the round's first columns stand for. The rest are endpoints.
    const Entries& entries() const { return entries_; }
    /// Where a column's variant is in the lineup now, if it is.
    std::optional<size_t> variantOf(size_t column) const;
    QString label(size_t column) const;
    QIcon icon(size_t column) const;

    bool isRunning() const { return runner_.runsFor(this); }
    /// Of all variants and endpoints, or of one variant.
    void start(std::vector<ask::Question> questions, std::optional<size_t> only = {});
    void clear();
    /// A variant that was asked alone stays loaded until this, or until something else runs.
    void unload();

signals:
    /// A new round, or none.
    void roundChanged();
    void answerChanged(size_t column, size_t question);
    void failed(const Failure& failure);

private:
    Lineup& lineup_;
    Runner& runner_;
    Entries entries_;
    std::optional<ask::Round> round_;
    std::shared_ptr<ask::Resident> resident_;  ///< Only jobs look inside it.
};

}  // namespace qs::ui

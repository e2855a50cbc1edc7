#pragma once

#include "quantize/tool.h"

class QLabel;
class QTableWidget;
class QVBoxLayout;

namespace qs::ui {

class NoteOr;

/// A tool with a form at the left, and at the right the plan that follows from it, as a table.
class PlanTool : public Tool {
    Q_OBJECT
public:
    /// Refuses folders.
    QString refusal(const Source& source) const override;
    void setSource(const SourcePtr& source) override { source_ = source; }
    QString suggestedName() const override { return source_->fullName; }
    void showTask(const Task& task) override;

protected:
    PlanTool(const QString& heading, const QString& about, const QString& planName,
             const QStringList& columns);

    const SourcePtr& source() const { return source_; }
    QVBoxLayout* form() const { return form_; }
    /// Holds the plan's card.
    QVBoxLayout* planColumn() const { return planColumn_; }
    /// What is written from the source, and can be compared with it.
    static Made copyOf(const Source& source, const std::filesystem::path& path, uint64_t bytes,
                       const QString& detail);

private:
    SourcePtr source_;
    QVBoxLayout* form_;
    QVBoxLayout* planColumn_;
    QLabel* summary_;
    QTableWidget* table_;
    NoteOr* body_;
    QLabel* notes_;
};

}  // namespace qs::ui

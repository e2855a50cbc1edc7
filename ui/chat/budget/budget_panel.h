#pragma once

#include <QWidget>

#include "runtime/context_options.h"

class QLabel;
class QPushButton;

namespace qs::ui {

class AdapterList;
class DevicePicker;
class DraftPicker;
class MemoryView;
class Planner;
class Segments;
class StopSlider;
class VerdictView;

/// The choices that decide how much memory a model takes, and what they come to.
class BudgetPanel : public QWidget {
    Q_OBJECT
public:
    explicit BudgetPanel(Planner& planner);

    /// The choices that few people need. Whoever holds the panel gives them a place.
    QWidget* moreOptions() const { return more_; }

private:
    using Change = std::function<void(runtime::ContextOptions& options, int index)>;
    Segments* addSegments(QWidget* owner, const QString& caption, const QString& help,
                          const QStringList& captions, const Change& change);
    void addSliders();
    void addCacheChoices();
    void showPlan();
    void showSliders(bool withGpu);

    Planner& planner_;
    QPushButton* fit_;
    DevicePicker* device_;
    StopSlider* layers_;
    StopSlider* experts_;
    StopSlider* context_;
    Segments* cache_ = nullptr;
    QWidget* more_;
    Segments* keys_ = nullptr;
    Segments* values_ = nullptr;
    Segments* residency_ = nullptr;
    DraftPicker* drafts_;
    AdapterList* adapters_;
    MemoryView* memory_;
    VerdictView* verdict_;
    QLabel* problem_;
};

}  // namespace qs::ui

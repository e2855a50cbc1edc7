#pragma once

#include <QWidget>

#include "base/progress.h"
#include "package/outputs.h"
#include "quantize/source.h"

namespace qs::ui {

struct Destination {
    std::filesystem::path folder;
    std::string name;  ///< Without ".gguf".

    /// The GGUF file of this name and ending.
    std::filesystem::path file(const std::string& ending = {}) const {
        return folder / (name + ending + ".gguf");
    }
};

/// Something that was written.
struct Made {
    std::filesystem::path path;  ///< What opens it.
    uint64_t bytes = 0;
    QString detail = {};
    bool isModel = true;
    std::filesystem::path reference = {};  ///< The model that it can be compared with, if any.
    QStringList notes = {};                ///< What the user must be told.
};

struct StepResult {
    std::vector<Made> made = {};
    std::function<void()> then = {};  ///< Runs on the UI thread.
};

struct Step {
    QString title;
    std::function<StepResult(const Progress&)> run;  ///< Away from the UI thread.
};

/// What a tool would do now.
struct Task {
    QString action = {};  ///< For the button, in place of the tool's own word.
    std::vector<package::PlannedFile> files = {};
    std::vector<Step> steps = {};
    QString hint = {};      ///< What the user has yet to do, or what the button does if it writes nothing.
    QString obstacle = {};  ///< Why it cannot be done.

    // For a tool that shows its plan as a table.
    QString summary = {};
    QList<QStringList> rows = {};
    QStringList notes = {};

    bool canRun() const { return !steps.empty() && obstacle.isEmpty(); }
};

/// Works a task out, away from the UI thread. What it throws becomes the obstacle.
using TaskMaker = std::function<Task(const Destination&)>;

/// A tab of the Quantize page: one way to make files from the source.
class Tool : public QWidget {
    Q_OBJECT
public:
    /// A verb, for the tab and the button.
    virtual QString title() const = 0;
    /// Why it is not for this source; else empty.
    virtual QString refusal(const Source& source) const = 0;
    /// These three are called only for a source that it does not refuse.
    virtual void setSource(const SourcePtr& source) = 0;
    virtual QString suggestedName() const = 0;
    virtual TaskMaker taskMaker() = 0;
    virtual void showTask(const Task&) {}

signals:
    /// The task would now be another.
    void changed();
    void failed(const QString& reason);
};

}  // namespace qs::ui

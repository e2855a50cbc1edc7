#pragma once

#include <map>

#include "common/jobs.h"
#include "quantize/tool.h"

class QLabel;
class QLineEdit;
class QMenu;
class QPushButton;
class QTableWidget;

namespace qs::ui {

class Notice;
class Settings;
class TaskRunner;

/// Where the tool on show writes, what it would write there, and the button that has it done.
class OutputPanel : public QWidget {
    Q_OBJECT
public:
    OutputPanel(Jobs& jobs, Settings& settings);

    /// `tool` is null if there is none for this source.
    void setTool(Tool* tool, const SourcePtr& source);
    /// Works the tool's task out again.
    void refresh();

    QAction* startAction() const { return start_; }
    TaskRunner& runner() const { return *runner_; }
    bool isPlanning() const { return planning_.busy() || starting_.busy(); }

private:
    struct Checked;
    using Check = std::function<Checked(const Progress&)>;
    Check check() const;
    std::filesystem::path folder() const;
    void fillFolderMenu(QMenu* menu);
    void chooseFolder(const QString& folder);
    void showChecked(const Checked& checked);
    void showFiles(const Checked& checked);
    void start();
    void askToReplace(const Checked& checked);
    void run(const Task& task);

    Settings& settings_;
    Tool* tool_ = nullptr;
    SourcePtr source_;
    QString chosenFolder_;  ///< Empty for the source's.
    std::map<const Tool*, QString> typedNames_;
    QWidget* form_;
    QPushButton* folder_;
    QLineEdit* name_;
    QTableWidget* files_;
    QLabel* space_;
    QLabel* message_;
    Notice* question_;
    QPushButton* button_;
    QAction* start_;
    TaskRunner* runner_;
    JobLane planning_;
    JobLane starting_;
};

}  // namespace qs::ui

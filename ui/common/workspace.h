#pragma once

#include <QStringList>

#include "common/jobs.h"
#include "common/model.h"

namespace qs::ui {

/// The open files, the one on show, and the starter model.
class Workspace : public QObject {
    Q_OBJECT
public:
    explicit Workspace(Jobs& jobs);

    const std::vector<ModelPtr>& models() const { return models_; }
    /// Null when nothing is open.
    const ModelPtr& current() const { return current_; }

    /// Opens the files and shows paths[shown], or else the first that opens. A file that is open already is
    /// read again.
    void open(const QStringList& paths, qsizetype shown = 0);
    /// Shows the open model with this path.
    void show(const QString& path);
    /// Takes a model that was opened elsewhere, and shows it.
    void add(const ModelPtr& model);
    void closeCurrent();

    /// The starter's variants on this computer; empty if it has not been made.
    const QStringList& starterPaths() const { return starterPaths_; }
    /// Opens the starter, and downloads it first if it is not here.
    void openStarter();
    void cancelStarter() { starterLane_.cancel(); }
    /// Empty unless the starter is being made.
    std::optional<JobStatus> starterStatus() const { return starterLane_.status(); }

signals:
    void currentChanged();
    void starterChanged();
    /// Opening or downloading has begun, so earlier failures are out of date.
    void attemptStarted();
    void failed(const QString& reason);
    /// Another program has shortened or rewritten the file on show.
    void currentDamaged(const QString& reason);

private:
    struct Opened;
    static Opened openAll(const QStringList& paths, const QString& shown, const Progress& progress);
    void adopt(const Opened& opened);
    void setCurrent(const ModelPtr& model);
    void findStarter();
    void checkCurrent();

    std::vector<ModelPtr> models_;
    ModelPtr current_;
    QStringList opening_;
    QStringList starterPaths_;
    QTimer checkTimer_;
    JobLane openLane_;
    JobLane starterLane_;
    JobLane searchLane_;
    JobLane checkLane_;
};

}  // namespace qs::ui

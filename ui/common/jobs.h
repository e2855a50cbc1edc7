#pragma once

#include <QObject>
#include <QThreadPool>
#include <QTimer>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/progress.h"

namespace qs::ui {

/// Why a job gave no result.
struct Failure {
    enum class Kind : uint8_t { Cancelled, PreTokenizer, Template, Gpu, OutOfMemory, Other };
    Kind kind = Kind::Other;
    QString text;
};

/// The failure that the exception now being handled stands for.
Failure currentFailure();

struct JobStatus {
    QString text;  ///< The stage that the job last reported, or else its title.
    uint64_t done = 0;
    uint64_t total = 0;  ///< 0 when unknown.
};

struct Job;

/// Knows the work in hand on every lane, for the status bar.
class Jobs : public QObject {
    Q_OBJECT
public:
    Jobs();

    /// Of the newest job that has a title.
    std::optional<JobStatus> status() const;
    /// Cancels that job.
    void cancel();

signals:
    /// At a steady pace while titled jobs run, however often they report.
    void changed();

private:
    friend class JobLane;
    void add(std::shared_ptr<Job> job);
    void remove(const std::shared_ptr<Job>& job);

    std::vector<std::shared_ptr<Job>> titled_;
    QTimer pulse_;
};

/// Runs jobs one after another, away from the UI thread. Only the newest counts: starting a job stops the one
/// before and drops its result. Handlers run on the UI thread, and never after the lane is gone.
class JobLane : public QObject {
    Q_OBJECT
public:
    using FailureHandler = std::function<void(const Failure&)>;

    explicit JobLane(Jobs& jobs);
    /// Waits for the running job to notice its stop.
    ~JobLane() override;

    /// `work(progress)` returns a value for `done`, and touches nothing that the UI thread uses. A job with
    /// an empty title stays out of the status bar.
    template <class Work, class Done>
    void start(const QString& title, Work work, Done done, const FailureHandler& failed = {}) {
        run(
            title,
            [work = std::move(work), done = std::move(done)](const Progress& progress) -> Delivery {
                return [done, result = work(progress)] { done(result); };
            },
            failed);
    }

    /// Asks the job to stop. It still reports, with what it has or as cancelled.
    void cancel();
    /// Stops the job and drops its result.
    void abandon();
    bool busy() const { return current_ != nullptr; }
    std::optional<JobStatus> status() const;

private:
    using Delivery = std::function<void()>;
    void run(const QString& title, std::function<Delivery(const Progress&)> work, FailureHandler failed);

    Jobs& jobs_;
    std::shared_ptr<Job> current_;
    QThreadPool thread_;
};

/// Shares a value that is slow to free. Whoever lets go last, it is freed away from the UI thread.
template <class T>
std::shared_ptr<const T> freedInBackground(T value) {
    return {new T(std::move(value)),
            [](const T* unused) { QThreadPool::globalInstance()->start([unused] { delete unused; }); }};
}

}  // namespace qs::ui

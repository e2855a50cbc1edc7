#pragma once

#include "common/jobs.h"

namespace qs::ui {

/// Runs the page's models, one job at a time: two at once would take twice the memory and spoil each other's
/// timings. A job may post what it has so far.
class Runner : public QObject {
    Q_OBJECT
public:
    /// Has `show` run on the UI thread, unless a newer one with the same slot comes first. Any thread may
    /// post.
    using Post = std::function<void(size_t slot, std::function<void()> show)>;

    Runner(Jobs& jobs, QObject* parent);

    /// As JobLane::start(), with `work(post, progress)`. Call it only from whenFree().
    template <class Work, class Done>
    void start(const QObject* owner, const QString& title, Work work, Done done,
               const JobLane::FailureHandler& failed) {
        const Post post = begin(owner, title);
        lane_.start(
            title, [work = std::move(work), post](const Progress& progress) { return work(post, progress); },
            [this, done = std::move(done)](const auto& result) { end([&] { done(result); }); },
            [this, failed](const Failure& failure) { end([&] { failed(failure); }); });
        emit changed();
    }

    /// Calls `action` at once if nothing runs. Otherwise the user is asked, through blocked().
    void whenFree(const std::function<void()>& action);
    /// Stops what runs, and then calls `action`.
    void stopThen(const std::function<void()>& action);
    bool runsFor(const QObject* owner) const { return owner_ == owner; }
    void stop() { lane_.cancel(); }
    /// Stops the owner's job, if it has one, and drops all that it has yet to say.
    void abandon(const QObject* owner);

signals:
    /// A job has begun or ended.
    void changed();
    void blocked(const QString& runningTitle, const std::function<void()>& action);

private:
    struct Mailbox;
    Post begin(const QObject* owner, const QString& title);
    void deliver();
    void end(const std::function<void()>& report);

    const QObject* owner_ = nullptr;
    QString title_;
    std::shared_ptr<Mailbox> mailbox_;
    std::function<void()> next_;
    QTimer pulse_;
    JobLane lane_;
};

}  // namespace qs::ui

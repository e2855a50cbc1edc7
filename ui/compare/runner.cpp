#include "compare/runner.h"

#include <map>
#include <mutex>

namespace qs::ui {

struct Runner::Mailbox {
    std::mutex mutex;
    std::map<size_t, std::function<void()>> posts;
};

Runner::Runner(Jobs& jobs, QObject* parent) : QObject(parent), lane_(jobs) {
    pulse_.setInterval(33);
    connect(&pulse_, &QTimer::timeout, this, &Runner::deliver);
}

void Runner::whenFree(const std::function<void()>& action) {
    if (owner_) return emit blocked(title_, action);
    action();
}

void Runner::stopThen(const std::function<void()>& action) {
    if (!owner_) return action();
    next_ = action;
    stop();
}

void Runner::abandon(const QObject* owner) {
    if (!runsFor(owner)) return;
    lane_.abandon();
    mailbox_ = std::make_shared<Mailbox>();
    next_ = {};
    end([] {});
}

Runner::Post Runner::begin(const QObject* owner, const QString& title) {
    owner_ = owner;
    title_ = title;
    mailbox_ = std::make_shared<Mailbox>();
    pulse_.start();
    return [mailbox = mailbox_](size_t slot, std::function<void()> show) {
        const std::lock_guard lock(mailbox->mutex);
        mailbox->posts[slot] = std::move(show);
    };
}

void Runner::deliver() {
    std::unique_lock lock(mailbox_->mutex);
    const auto posts = std::exchange(mailbox_->posts, {});
    lock.unlock();
    for (const auto& [slot, show] : posts) show();
}

void Runner::end(const std::function<void()>& report) {
    deliver();
    pulse_.stop();
    owner_ = nullptr;
    report();
    emit changed();
    if (const auto next = std::exchange(next_, {})) whenFree(next);
}

}  // namespace qs::ui

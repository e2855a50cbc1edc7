#include "common/jobs.h"

#include <mutex>

#include "common/texts.h"
#include "text/chat_template.h"
#include "text/tokenizer.h"
#include "vulkan/devices.h"

namespace qs::ui {

struct Job {
    std::stop_source stop;
    std::mutex mutex;
    JobStatus reported;

    JobStatus status() {
        if (stop.stop_requested()) return {Jobs::tr("Stopping…")};
        const std::lock_guard lock(mutex);
        return reported;
    }

    void report(JobStatus status) {
        const std::lock_guard lock(mutex);
        reported = std::move(status);
    }
};

Failure currentFailure() {
    try {
        throw;
    } catch (const Cancelled& error) {
        return {Failure::Kind::Cancelled, fromUtf8(error.what())};
    } catch (const text::UnknownPreTokenizer& error) {
        return {Failure::Kind::PreTokenizer, fromUtf8(error.what())};
    } catch (const text::TemplateError& error) {
        return {Failure::Kind::Template, fromUtf8(error.what())};
    } catch (const vulkan::DeviceFailure& error) {
        return {Failure::Kind::Gpu, fromUtf8(error.what())};
    } catch (const std::bad_alloc&) {
        return {Failure::Kind::OutOfMemory,
                Jobs::tr("Out of memory. Close other programs, or use a shorter context.")};
    } catch (const std::exception& error) {
        return {Failure::Kind::Other, fromUtf8(error.what())};
    }
}

Jobs::Jobs() {
    pulse_.setInterval(100);
    connect(&pulse_, &QTimer::timeout, this, &Jobs::changed);
}

std::optional<JobStatus> Jobs::status() const {
    if (titled_.empty()) return std::nullopt;
    return titled_.back()->status();
}

void Jobs::cancel() {
    if (!titled_.empty()) titled_.back()->stop.request_stop();
}

void Jobs::add(std::shared_ptr<Job> job) {
    titled_.push_back(std::move(job));
    pulse_.start();
    emit changed();
}

void Jobs::remove(const std::shared_ptr<Job>& job) {
    if (std::erase(titled_, job) == 0) return;
    if (titled_.empty()) pulse_.stop();
    emit changed();
}

JobLane::JobLane(Jobs& jobs) : jobs_(jobs) {
    thread_.setMaxThreadCount(1);
}

JobLane::~JobLane() {
    // The widgets that listen may be half destroyed by now.
    const QSignalBlocker quiet(jobs_);
    abandon();
    thread_.waitForDone();
}

void JobLane::cancel() {
    if (current_) current_->stop.request_stop();
}

void JobLane::abandon() {
    cancel();
    jobs_.remove(std::exchange(current_, nullptr));
}

std::optional<JobStatus> JobLane::status() const {
    if (!current_) return std::nullopt;
    return current_->status();
}

void JobLane::run(const QString& title, std::function<Delivery(const Progress&)> work,
                  FailureHandler failed) {
    abandon();
    const auto job = std::make_shared<Job>();
    job->report({title});
    current_ = job;
    thread_.start([this, job, work = std::move(work), failed = std::move(failed)] {
        const Progress progress{[&](const std::string& stage, uint64_t done, uint64_t total) {
                                    job->report({fromUtf8(stage), done, total});
                                },
                                job->stop.get_token()};
        Delivery deliver;
        try {
            progress.throwIfCancelled();
            deliver = work(progress);
        } catch (const std::exception&) {
            deliver = [failed, failure = currentFailure()] {
                if (failed) failed(failure);
            };
        }
        QMetaObject::invokeMethod(
            this,
            [this, job, deliver = std::move(deliver)] {
                if (job != current_) return;
                jobs_.remove(std::exchange(current_, nullptr));
                deliver();
            },
            Qt::QueuedConnection);
    });
    if (!title.isEmpty()) jobs_.add(job);
}

}  // namespace qs::ui

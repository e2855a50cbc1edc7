#pragma once

#include "chat/budget/memory_sample.h"
#include "common/jobs.h"
#include "runtime/machine.h"

namespace qs::ui {

class ChatSession;
struct Services;

/// Keeps track of what the computer has free and of what the loaded model holds. It does nothing before the
/// first refresh(), which loads the GPU drivers.
class MachineWatch : public QObject {
    Q_OBJECT
public:
    MachineWatch(Services& services, const ChatSession& session);

    /// As it would be with no model loaded. Null until the first survey is back.
    const std::shared_ptr<const runtime::Machine>& machine() const { return machine_; }
    /// Asks the drivers again. Otherwise that happens only while a GPU is in use, as it can wake one.
    void refresh();
    bool isRefreshing() const { return refreshing_; }
    /// With no model loaded, it looks only while someone else does.
    void setWatched(bool watched) { watched_ = watched; }

signals:
    void surveyed();
    /// Each second while a model is loaded.
    void sampled(const qs::ui::MemorySample& sample);

private:
    struct Findings;
    void look();
    void adopt(const Findings& findings);

    Services& services_;
    const ChatSession& session_;
    std::shared_ptr<const runtime::Machine> machine_;
    bool refreshing_ = false;
    bool watched_ = false;
    QTimer timer_;
    JobLane lane_;
};

}  // namespace qs::ui

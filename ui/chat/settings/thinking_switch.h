#pragma once

#include "common/jobs.h"
#include "common/model.h"

namespace qs::ui {

class Dialogue;
class Workspace;

/// Finds out whether the template in use has a switch for thinking.
class ThinkingSwitch : public QObject {
    Q_OBJECT
public:
    ThinkingSwitch(Jobs& jobs, const Workspace& workspace, Dialogue& dialogue, QObject* parent);

    /// Where it stands for the open chat; empty if there is none.
    std::optional<bool> position() const;
    void set(bool thinking);

signals:
    void changed();

private:
    void look();

    const Workspace& workspace_;
    Dialogue& dialogue_;
    std::weak_ptr<const Model> model_;
    std::string source_;
    std::optional<bool> default_;
    JobLane lane_;
};

}  // namespace qs::ui

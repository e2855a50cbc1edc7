#pragma once

#include "common/jobs.h"
#include "common/notice.h"

namespace qs::ui {

class Dialogue;
class Workspace;

/// Says when the open chat was written by another model than the one on show, and offers that one.
class ModelAdvice : public Notice {
    Q_OBJECT
public:
    ModelAdvice(Jobs& jobs, Workspace& workspace, Dialogue& dialogue);

private:
    void check(bool mayOpen);
    void advise(bool isThere, bool mayOpen);

    Workspace& workspace_;
    Dialogue& dialogue_;
    JobLane lane_;
};

}  // namespace qs::ui

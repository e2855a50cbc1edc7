#pragma once

#include "chat/budget/planner.h"
#include "chat/dialogue.h"

namespace qs::ui {

class Notice;
class Workspace;

/// Keeps the model on show loaded as the budget says, and offers the ways on when that, or a reply, fails.
class ModelKeeper : public QObject {
    Q_OBJECT
public:
    /// `page` is watched, as nothing is loaded until it is shown.
    ModelKeeper(Workspace& workspace, ChatSession& session, Planner& planner, Dialogue& dialogue,
                QWidget* page);

    /// What failed, and what went wrong in a load that worked.
    Notice* failureNotice() const { return notice_; }
    Notice* engineNotice() const { return engineNotice_; }
    /// Whether there is no model to chat with, and none on its way.
    bool hasNoModel() const;

signals:
    void changed();
    /// A way on has been taken, so what got no reply can be asked again.
    void recovered();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void followSession();
    void followPlanner();
    void changeModel();
    void useModel();
    void showFailure(const Failure& failure);
    void offerFormats(const Failure& failure);
    void offerLoads(const Failure& failure);
    void settle();

    Workspace& workspace_;
    ChatSession& session_;
    Planner& planner_;
    Dialogue& dialogue_;
    QWidget* page_;
    Notice* notice_;
    Notice* engineNotice_;
    std::optional<runtime::ContextOptions> decided_;  ///< For the model on show.
    std::string preTokenizer_;
    bool recovering_ = false;
};

}  // namespace qs::ui

#pragma once

#include "chats/store.h"
#include "common/jobs.h"

namespace qs::ui {

using ChatPtr = std::shared_ptr<chats::Conversation>;

/// The chat store, away from the UI thread. Unlike a JobLane, it drops nothing and keeps the order.
class Archive : public QObject {
    Q_OBJECT
public:
    using FailureHandler = JobLane::FailureHandler;

    explicit Archive(QObject* parent);
    /// Waits for all that was asked, and erases the chats that were deleted.
    ~Archive() override;

    /// `work(store)` returns a value for `done`. Without `onFailure`, a failure goes to failed().
    template <class Work, class Done>
    void request(Work work, Done done, const FailureHandler& onFailure = {}) {
        run(
            [work = std::move(work), done = std::move(done)](chats::Store& store) -> Delivery {
                return [done, result = std::make_shared<decltype(work(store))>(work(store))] {
                    done(std::move(*result));
                };
            },
            onFailure);
    }
    /// For work that changes what the history lists.
    void change(const std::function<void(chats::Store&)>& work, const std::function<void()>& done = {});

    /// Stores what has changed in the chat, and the draft with it. What fails is tried again with the next
    /// save. Without `onFailure`, a failure goes to notSaved(), and `done` still follows.
    void save(const ChatPtr& chat, const std::function<void()>& done = {},
              const FailureHandler& onFailure = {});
    /// Tries again the chats that could not be saved, and stores the draft.
    void flush();

    void setDraftSource(std::function<chats::Draft()> source) { draftSource_ = std::move(source); }
    /// It is stored after a pause, or sooner with a chat.
    void noteDraftChanged();

    /// A chat that is newer here than in the store; else null.
    ChatPtr unsaved(chats::Id id) const;
    bool hasUnsaved() const { return !unsaved_.empty(); }
    bool isIdle() const { return pending_ == 0; }

signals:
    void listChanged();
    void failed(const QString& reason);
    void notSaved(const QString& reason);
    /// What could not be saved now has been.
    void recovered();
    void noticed(const QString& notice);

private:
    using Delivery = std::function<void()>;
    void run(std::function<Delivery(chats::Store&)> work, const FailureHandler& onFailure);
    void saveDraft();
    std::optional<chats::Draft> takeDraft();

    chats::Store store_;  ///< Only the thread uses it.
    std::map<chats::Id, ChatPtr> unsaved_;
    std::function<chats::Draft()> draftSource_;
    bool draftChanged_ = false;
    bool hasChanged_ = false;
    int pending_ = 0;
    QTimer draftPause_;
    QThreadPool thread_;
};

}  // namespace qs::ui

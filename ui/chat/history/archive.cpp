#include "chat/history/archive.h"

#include "common/texts.h"

namespace qs::ui {

Archive::Archive(QObject* parent) : QObject(parent) {
    thread_.setMaxThreadCount(1);
    draftPause_.setSingleShot(true);
    draftPause_.setInterval(1500);
    connect(&draftPause_, &QTimer::timeout, this, &Archive::saveDraft);
}

Archive::~Archive() {
    if (hasChanged_) change([](chats::Store& store) { store.eraseDeleted(); });
    thread_.waitForDone();
}

void Archive::run(std::function<Delivery(chats::Store&)> work, const FailureHandler& onFailure) {
    ++pending_;
    thread_.start([this, work = std::move(work), onFailure] {
        Delivery deliver;
        try {
            deliver = work(store_);
        } catch (const std::exception&) {
            deliver = [this, onFailure, failure = currentFailure()] {
                if (onFailure) return onFailure(failure);
                emit failed(failure.text);
            };
        }
        QMetaObject::invokeMethod(
            this,
            [this, deliver = std::move(deliver), notice = fromUtf8(store_.takeNotice())] {
                deliver();
                if (!notice.isEmpty()) {
                    emit noticed(notice);
                    emit listChanged();
                }
                --pending_;
            },
            Qt::QueuedConnection);
    });
}

void Archive::change(const std::function<void(chats::Store&)>& work, const std::function<void()>& done) {
    hasChanged_ = true;
    request(
        [work](chats::Store& store) {
            work(store);
            return true;
        },
        [this, done](bool) {
            if (done) done();
            emit listChanged();
        });
}

void Archive::save(const ChatPtr& chat, const std::function<void()>& done, const FailureHandler& onFailure) {
    hasChanged_ = true;
    const auto changes = std::make_shared<chats::Changes>(chat->takeChanges());
    const std::optional<chats::Draft> draft = takeDraft();
    const auto keep = [this, chat, changes, hadDraft = draft.has_value()] {
        chat->markUnstored(*changes);
        draftChanged_ |= hadDraft;
    };
    request([changes, draft](chats::Store& store) { return store.save(*changes, draft); },
            [=, this](bool known) {
                if (!known) {
                    changes->isWhole = true;
                    keep();
                    return save(chat, done, onFailure);
                }
                if (done) done();
                if (!chat->hasChanges() && unsaved_.erase(chat->header.id) > 0) {
                    emit listChanged();
                    if (unsaved_.empty()) emit recovered();
                }
            },
            [=, this](const Failure& failure) {
                keep();
                if (onFailure) return onFailure(failure);
                const bool isNews = unsaved_.emplace(chat->header.id, chat).second;
                if (isNews || done) emit notSaved(failure.text);
                if (done) done();
            });
}

void Archive::flush() {
    for (const auto& [id, chat] : unsaved_) save(chat, [] {});
    saveDraft();
}

void Archive::saveDraft() {
    if (const auto draft = takeDraft()) {
        request(
            [draft](chats::Store& store) {
                store.setDraft(*draft);
                return true;
            },
            [](bool) {}, [this](const Failure&) { draftChanged_ = true; });
    }
}

void Archive::noteDraftChanged() {
    draftChanged_ = true;
    draftPause_.start();
}

std::optional<chats::Draft> Archive::takeDraft() {
    draftPause_.stop();
    return std::exchange(draftChanged_, false) ? std::optional(draftSource_()) : std::nullopt;
}

ChatPtr Archive::unsaved(chats::Id id) const {
    const auto found = unsaved_.find(id);
    return found == unsaved_.end() ? nullptr : found->second;
}

}  // namespace qs::ui

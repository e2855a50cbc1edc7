#pragma once

#include "chat/replier.h"

namespace qs::ui {

/// The open chat, and what the user can do to it. A reply goes on while another chat is open.
class Dialogue : public QObject {
    Q_OBJECT
public:
    Dialogue(ChatSession& session, Archive& archive, QObject* parent);

    /// Never null.
    const ChatPtr& chat() const { return chat_; }
    /// Whether another one is about to take its place.
    bool isOpening() const { return opening_ != 0; }
    Replier& replier() { return replier_; }
    /// Whether it is not the one in which a reply is being written.
    bool canChange() const { return replier_.chat() != chat_; }

    /// With the settings of the one that is open.
    void startNew();
    void open(chats::Id id, chats::Id wanted);
    /// Lets go of the open chat, which is about to be deleted.
    void discard();
    void rename(chats::Id id, const std::string& title);

    void setModel(const ModelPtr& model);
    void setSettings(const chats::Settings& settings);
    /// A format suits one file, so a chat that another file wrote gets what was last chosen for this one.
    chats::Format format() const;
    void setFormat(const chats::Format& format);

    void send(const chats::Draft& draft);
    /// Writes a reply to a user's message, beside any that it has.
    void answer(chats::Id message);
    void continueReply(chats::Id reply);
    void branch(chats::Id reply, size_t token, const runtime::Alternative& alternative);
    void edit(chats::Id message, const std::string& text);
    void showSibling(chats::Id message, int step);

    /// Stores what is waiting, before the program ends.
    void close();

signals:
    void opened(qs::chats::Id wanted);
    void messagesChanged();
    void settingsChanged();

private:
    void adopt(ChatPtr chat, chats::Id wanted);
    void begin(Turn turn);
    void addFinished(chats::Message reply);
    void saveSoon();
    void saveIfWaiting();

    Archive& archive_;
    Replier replier_;
    ChatPtr chat_ = std::make_shared<chats::Conversation>();
    chats::Id opening_ = 0;
    chats::ModelRecord model_;
    std::map<std::string, chats::Format> formats_;  ///< By the model's path.
    QTimer savePause_;
};

}  // namespace qs::ui

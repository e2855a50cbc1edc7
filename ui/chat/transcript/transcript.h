#pragma once

#include <QAbstractScrollArea>
#include <memory>

#include "chat/transcript/message_view.h"
#include "runtime/odds.h"

namespace qs::ui {

class OddsPopup;
class Selection;

/// The branch of a chat that is on show. It follows the newest text until the user scrolls up. Only the
/// messages in sight are laid out, so a chat of any length opens at once.
class Transcript : public QAbstractScrollArea {
    Q_OBJECT
public:
    /// Lines wider than this are hard to read.
    static constexpr int columnWidth = 780;
    static constexpr int sideMargin = 20;

    /// `placeholder` stands in for an empty chat.
    explicit Transcript(QWidget* placeholder);
    ~Transcript() override;

    /// At its end, or at the message `wanted`.
    void showChat(std::shared_ptr<const chats::Conversation> chat, chats::Id wanted = 0);
    /// Catches up with the chat. Call it at once when a message on show has been removed.
    void refresh();
    void scrollToEnd();
    /// The reply that is being written, as of the next refresh; 0 for none.
    void setLive(chats::Id reply) { live_ = reply; }
    /// That reply has more text, or something to say in place of any.
    void showLive(const QString& status);
    void allow(bool changes, bool replies);
    void showOdds(chats::Id reply) { showing_[reply].odds = true; }

    int count() const { return static_cast<int>(items_.size()); }
    const chats::Message& messageAt(int index) const { return chat_->at(items_[index].id); }
    /// As it is shown, or would be.
    QString textOf(int index, const MessageRange& range = {}) const;
    /// The message nearest to a height in the viewport; -1 if there is none.
    int indexAt(int y) const;
    /// Null for a message that is far out of sight.
    const MessageView* viewOf(int index) const { return items_[index].view.get(); }

signals:
    /// Only what is not just a matter of the view.
    void triggered(qs::chats::Id message, qs::ui::MessageAction action);
    void edited(qs::chats::Id message, const QString& text);
    void branched(qs::chats::Id reply, int token, const qs::runtime::Alternative& alternative);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void changeEvent(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void scrollContentsBy(int dx, int dy) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct Item {
        chats::Id id = 0;
        int height = 0;  ///< A guess, until it has been in sight.
        bool isMeasured = false;
        std::unique_ptr<MessageView> view = {};
    };

    void showItem(int index);
    void makeView(int index);
    void take(int index, MessageAction action);
    int measure(int index);
    int measureInSight(int scrolled);
    void arrange();
    int textWidth() const;
    int topOf(int index) const;

    std::shared_ptr<const chats::Conversation> chat_;
    std::vector<Item> items_;
    std::map<chats::Id, Showing> showing_;
    chats::Id live_ = 0;
    QString status_;
    int dropped_ = 0;
    bool allowsChanges_ = false;
    bool allowsReplies_ = false;
    bool following_ = true;
    bool arranging_ = false;
    QWidget* placeholder_;
    QPushButton* toEnd_;
    Selection* selection_;
    OddsPopup* odds_;
};

}  // namespace qs::ui

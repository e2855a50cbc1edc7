#pragma once

#include <QObject>
#include <map>

#include "chat/transcript/message_actions.h"
#include "chat/transcript/message_text.h"

class QLabel;

namespace qs::ui {

class MessageEditor;

/// One message on screen. It paints its text on the transcript's viewport, and puts its few widgets there.
class MessageView : public QObject {
    Q_OBJECT
public:
    struct State {
        Showing showing;
        bool isLive = false;     ///< It is being written.
        bool isDropped = false;  ///< The model no longer sees it.
        QString status = {};     ///< Stands in for a live reply until its first text.
    };

    explicit MessageView(QWidget* viewport) : viewport_(viewport) {}
    ~MessageView() override;

    void show(const chats::Conversation& chat, const chats::Message& message, const State& state);
    void allow(bool changes, bool replies);
    void edit(const QString& text);
    void closeEditor();
    /// Whether removing it would take something from the user.
    bool isInUse() const;

    /// Gives the height. What must be painted again is updated by the next moveTo().
    int layOut(int width);
    void moveTo(const QPoint& corner);
    bool isPlaced() const { return isPlaced_; }
    QRect geometry() const { return {corner_, size_}; }

    /// These are in the viewport's coordinates.
    void paint(QPainter& painter, const QRect& clip, const MessageRange& selected) const;
    MessagePlace placeAt(const QPoint& point) const;
    std::optional<TextBody::Hit> spanAt(const QPoint& point) const;
    const MessageText& text() const { return text_; }

signals:
    void triggered(qs::ui::MessageAction action);
    void edited(const QString& text);
    void resized();

private:
    void say(QLabel*& label, const QString& text, const char* role);
    void showFold(const chats::Message& message, const State& state);
    void adopt(QWidget* widget);
    void stack(QWidget* widget, int& y, int width);
    void layOutText(TextBody& body, QPoint& origin, const QPoint& place, int width);
    void placeCopyButtons();

    QWidget* viewport_;
    MessageText text_;
    bool isUser_ = false;
    bool isDropped_ = false;
    bool isLaidOut_ = false;
    bool isPlaced_ = false;
    QLabel* dropped_ = nullptr;
    QLabel* attachments_ = nullptr;
    QPushButton* fold_ = nullptr;
    QLabel* note_ = nullptr;
    MessageActions* actions_ = nullptr;
    QLabel* facts_ = nullptr;
    MessageEditor* editor_ = nullptr;
    std::map<size_t, QPushButton*> copyButtons_;  ///< Of the code blocks in sight, by row.

    // All but the corner are relative to it.
    QPoint corner_;
    QSize size_;
    QPoint thinkingOrigin_;
    QPoint answerOrigin_;
    QRect bubble_;
    std::vector<std::pair<QWidget*, QRect>> widgets_;
    QRect changed_;
};

}  // namespace qs::ui

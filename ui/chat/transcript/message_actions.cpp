#include "chat/transcript/message_actions.h"

#include "common/texts.h"
#include "common/widgets.h"
#include "text/thinking.h"

namespace qs::ui {

MessageActions::MessageActions(const chats::Conversation& chat, const chats::Message& message,
                               bool showsOdds) {
    using enum MessageAction;
    QHBoxLayout* row = makeRow(this, 0, 0);
    if (const auto siblings = chat.childrenOf(message.parent); siblings.size() > 1) {
        const auto place = std::find(siblings.begin(), siblings.end(), message.id) - siblings.begin();
        QPushButton* earlier = add(u"‹"_qs, tr("The branch before"), Earlier);
        row->addWidget(
            makeLabel(u"%1 / %2"_qs.arg(numberText(place + 1), numberText(std::ssize(siblings))), "caption"));
        QPushButton* later = add(u"›"_qs, tr("The next branch"), Later);
        earlier->setEnabled(place > 0);
        later->setEnabled(place + 1 < std::ssize(siblings));
        for (QPushButton* arrow : {earlier, later}) {
            arrow->setAccessibleName(arrow->toolTip());
            if (arrow->isEnabled()) changers_ << arrow;
        }
    }
    const bool isReply = message.role == chats::Role::Assistant;
    const bool isLast = chat.childrenOf(message.id).empty();

    QPushButton* copy = makeButton(tr("Copy"), "action");
    copy->setAccessibleName(isReply ? tr("Copy the reply") : tr("Copy the message"));
    const QString text = fromUtf8(isReply ? text::splitThinking(message.text).answer : message.text);
    connect(copy, &QPushButton::clicked, this, [text, copy] { copyAndConfirm(text, copy); });
    row->addWidget(copy);
    (isReply ? changers_ : repliers_) << add(tr("Edit"), tr("Change it, as a new branch"), Edit);
    if (!isReply) {
        if (isLast) repliers_ << add(tr("Get a reply"), {}, Answer);
        return;
    }
    repliers_ << add(tr("Regenerate"), tr("Write another reply, as a new branch"), Regenerate);
    if (isLast && message.reply.ending != chats::Ending::Finished)
        repliers_ << add(tr("Continue"), tr("Go on from where this ends"), Continue);
    if (!message.odds.empty()) {
        QPushButton* odds = add(tr("Token odds"), tr("Colour each token by how unlikely it was"), Odds);
        odds->setCheckable(true);
        odds->setChecked(showsOdds);
    }
    if (message.reply.hasPrompt()) add(tr("Prompt"), tr("The exact text that the model was given"), Prompt);
}

QPushButton* MessageActions::add(const QString& caption, const QString& help, MessageAction action) {
    QPushButton* button = makeButton(caption, "action");
    button->setToolTip(help);
    connect(button, &QPushButton::clicked, this, [this, action] { emit triggered(action); });
    layout()->addWidget(button);
    return button;
}

void MessageActions::allow(bool changes, bool replies) {
    for (QPushButton* button : changers_) button->setEnabled(changes);
    for (QPushButton* button : repliers_) button->setEnabled(replies);
}

}  // namespace qs::ui

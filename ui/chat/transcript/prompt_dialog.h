#pragma once

#include <QDialog>

#include "chats/conversation.h"

namespace qs::ui {

/// The exact text from which a reply was written. It deletes itself when closed.
class PromptDialog : public QDialog {
    Q_OBJECT
public:
    PromptDialog(const chats::Conversation& chat, chats::Id reply, QWidget* parent);
};

}  // namespace qs::ui

#pragma once

#include <QCoreApplication>

#include "chats/records.h"

namespace qs::ui {

/// What is said under a reply that has ended.
struct ReplyFacts {
    Q_DECLARE_TR_FUNCTIONS(ReplyFacts)
public:
    explicit ReplyFacts(const chats::Message& message);

    QString line;
    QString details;  ///< For a tooltip.
    QString warnings;
};

}  // namespace qs::ui

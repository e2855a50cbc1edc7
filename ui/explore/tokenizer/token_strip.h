#pragma once

#include <QListWidget>

#include "explore/tokenizer/vocabulary_rows.h"

namespace qs::ui {

/// Tokens as a flow of coloured chips, each with its ids beneath. The tokens that spell one character between
/// them share a chip.
class TokenStrip : public QListWidget {
    Q_OBJECT
public:
    /// An item's ids as text, and its first id as a number.
    enum Role { IdsRole = Qt::UserRole, FirstIdRole };
    /// As many as are laid out in a moment.
    static constexpr size_t tokensPerPart = 400;

    TokenStrip();

    /// Shows one part of `ids`.
    void setTokens(const text::TokenList& tokens, std::span<const text::Token> ids, size_t part);

signals:
    void tokenChosen(text::Token token);
};

}  // namespace qs::ui

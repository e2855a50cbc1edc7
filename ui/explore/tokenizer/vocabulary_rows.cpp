#include "explore/tokenizer/vocabulary_rows.h"

#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr size_t longestToken = 200;

}  // namespace

QString tokenText(const text::TokenList& tokens, text::Token token) {
    return fromUtf8(text::visibleText(tokens.piece(token), longestToken));
}

QList<TableColumn> VocabularyRows::columns() {
    return {
        {.title = tr("Id"), .digits = 6, .tip = tr("The number that the model sees."), .alignsRight = true},
        {.title = tr("Text"),
         .tip = tr("What the token stands for. ␣ is a space, and \\xE2 is one byte of a longer character."),
         .fixedFont = true,
         .stretches = true},
        {.title = tr("Stored as"),
         .tip = tr("How the file spells it."),
         .fixedFont = true,
         .stretches = true},
        {.title = tr("Type"),
         .digits = 11,
         .tip = tr("Control tokens mark the structure of a chat, and are never made from plain text.")},
        {.title = tr("Score"),
         .digits = 8,
         .tip = tr("Where text could be split in several ways, higher scores win."),
         .alignsRight = true},
        {.title = tr("Role"),
         .digits = 13,
         .tip = tr("BOS begins a sequence and EOS ends one. A reply stops at EOS or any end of turn."),
         .stretches = true},
    };
}

int VocabularyRows::count() const {
    return std::min<int>(tokens_->size(), mostTableRows);
}

QString VocabularyRows::text(int row, int column) const {
    switch (column) {
        case Id:
            return QString::number(row);
        case Text:
            return tokenText(*tokens_, row);
        case Spelling:
            return fromUtf8(text::visibleText(tokens_->spelling(row), longestToken));
        case Type:
            return fromUtf8(tokens_->type(row));
        case Score:
            return valueText(tokens_->score(row), 5);
        default:
            return fromUtf8(tokens_->roles(row));
    }
}

double VocabularyRows::number(int row, int column) const {
    return column == Id ? row : tokens_->score(row);
}

QVariant VocabularyRows::detail(int row, int column, int role) const {
    if (role == Qt::ForegroundRole && column != Text && column != Role) return colour(Token::Muted);
    if (role != Qt::ToolTipRole || isNumeric(column) || text(row, column).isEmpty()) return {};
    return plainToolTip(text(row, column));
}

bool VocabularyRows::holds(int row, const QString& word) const {
    if (isIndex(word, row) || holdsWord(tokens_->piece(row), word) || holdsWord(tokens_->spelling(row), word))
        return true;
    if ((word.contains(u'\\') || word.contains(u'␣')) && text(row, Text).contains(word, Qt::CaseInsensitive))
        return true;
    // Only whole words of these count, or "or" would find every normal token. So would "normal".
    if (!tokens_->isNormal(row) && text(row, Type).compare(word, Qt::CaseInsensitive) == 0) return true;
    return !tokens_->roles(row).empty() &&
           text(row, Role).remove(u',').split(u' ').contains(word, Qt::CaseInsensitive);
}

bool VocabularyRows::isNamed(int row, const QString& filter) const {
    const QString wanted = filter.trimmed();
    const QString piece = fromUtf8(tokens_->piece(row));
    return isIndex(wanted, row) || piece == wanted || piece == u' ' + wanted || text(row, Text) == wanted ||
           text(row, Spelling) == wanted ||
           text(row, Role).split(u", "_qs).contains(wanted, Qt::CaseInsensitive);
}

}  // namespace qs::ui

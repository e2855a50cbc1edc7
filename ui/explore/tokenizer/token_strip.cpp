#include "explore/tokenizer/token_strip.h"

#include <QPainter>
#include <QStyledItemDelegate>

#include "base/utf8.h"
#include "common/texts.h"
#include "common/theme.h"

namespace qs::ui {
namespace {

constexpr size_t mostTokensInChip = 8;
constexpr size_t longestChip = 32;
constexpr int padding = 4;

class ChipPainter : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    QSize sizeHint(const QStyleOptionViewItem&, const QModelIndex& index) const override {
        const QFontMetrics text(textFont_);
        const QFontMetrics ids(idFont_);
        return {std::max(text.horizontalAdvance(index.data().toString()),
                         ids.horizontalAdvance(index.data(TokenStrip::IdsRole).toString())) +
                    2 * padding,
                text.height() + ids.height() + 2 * padding};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option,
               const QModelIndex& index) const override {
        // The colours only tell neighbours apart; so do the gaps.
        constexpr std::array hues{215, 35, 150, 290, 0};
        QRect chip = option.rect;
        chip.setHeight(QFontMetrics(textFont_).height() + padding + 2);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(option.state.testFlag(QStyle::State_Selected) ? QPen(colour(Token::Text))
                                                                      : Qt::NoPen);
        painter->setBrush(QColor::fromHsv(hues[index.row() % hues.size()], 170, 235, 80));
        painter->drawRoundedRect(QRectF(chip).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
        painter->setPen(colour(Token::Text));
        painter->setFont(textFont_);
        painter->drawText(chip, Qt::AlignCenter | Qt::TextSingleLine, index.data().toString());
        painter->setPen(colour(Token::Muted));
        painter->setFont(idFont_);
        painter->drawText(option.rect.adjusted(0, chip.height(), 0, 0), Qt::AlignHCenter | Qt::AlignTop,
                          index.data(TokenStrip::IdsRole).toString());
        painter->restore();
    }

private:
    static QFont smaller(QFont font) {
        font.setPointSizeF(font.pointSizeF() * 0.8);
        return font;
    }

    QFont textFont_ = fixedFont();
    QFont idFont_ = smaller(QFont());
};

/// The first place from `place` on where a character begins.
size_t nextChip(const text::TokenList& tokens, std::span<const text::Token> ids, size_t place) {
    const size_t last = std::min(place + mostTokensInChip - 1, ids.size());
    const auto continues = [&](std::string_view piece) {
        return !piece.empty() && continuesCharacter(piece[0]);
    };
    while (place > 0 && place < last && continues(tokens.piece(ids[place]))) ++place;
    return std::min(place, ids.size());
}

}  // namespace

TokenStrip::TokenStrip() {
    setAccessibleName(tr("Tokens of the text"));
    setItemDelegate(new ChipPainter(this));
    setFlow(LeftToRight);
    setWrapping(true);
    setResizeMode(Adjust);
    setSpacing(1);
    setFrameShape(NoFrame);
    setVerticalScrollMode(ScrollPerPixel);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(this, &QListWidget::itemSelectionChanged, this, [this] {
        for (const QListWidgetItem* chip : selectedItems()) emit tokenChosen(chip->data(FirstIdRole).toInt());
    });
}

void TokenStrip::setTokens(const text::TokenList& tokens, std::span<const text::Token> ids, size_t part) {
    clear();
    const size_t end = nextChip(tokens, ids, (part + 1) * tokensPerPart);
    for (size_t place = nextChip(tokens, ids, part * tokensPerPart); place < end;) {
        auto* chip = new QListWidgetItem;
        chip->setData(FirstIdRole, ids[place]);
        std::string bytes;
        QStringList numbers;
        QStringList details;
        for (const size_t next = std::min(end, nextChip(tokens, ids, place + 1)); place < next; ++place) {
            const text::Token token = ids[place];
            bytes += tokens.piece(token).substr(0, 4 * longestChip + 1);
            numbers << QString::number(token);
            QStringList facts{tr("Id %1").arg(token), tokenText(tokens, token), fromUtf8(tokens.type(token)),
                              fromUtf8(tokens.roles(token))};
            facts.removeAll(QString());
            details << joinFacts(facts);
        }
        if (details.size() > 1) details.prepend(tr("These tokens split a character between them:"));
        chip->setText(fromUtf8(text::visibleText(bytes, longestChip)));
        chip->setData(IdsRole, numbers.join(u" + "));
        chip->setData(Qt::AccessibleDescriptionRole, details.join(u'\n'));
        chip->setToolTip(plainToolTip(details.join(u'\n')));
        addItem(chip);
    }
}

}  // namespace qs::ui

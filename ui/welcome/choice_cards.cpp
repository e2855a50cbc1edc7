#include "welcome/choice_cards.h"

#include "common/widgets.h"

namespace qs::ui {

QVBoxLayout* addChoiceCard(QHBoxLayout* cards, const QString& heading, QLabel* text) {
    QVBoxLayout* card = addCard(cards, 1);
    card->setContentsMargins(20, 18, 20, 20);
    card->parentWidget()->setFixedWidth(text->fontMetrics().height() * 20);
    card->addWidget(makeLabel(heading, "heading"));
    card->addWidget(text);
    card->addSpacing(gap);
    card->addStretch();
    return card;
}

void layOutChoices(QWidget* page, QWidget* picture, const QString& title, const QString& about,
                   QHBoxLayout* cards) {
    cards->insertStretch(0);
    cards->addStretch();
    QVBoxLayout* column = makeColumn(page, gap, 6);
    column->addStretch(3);
    column->addWidget(picture, 0, Qt::AlignHCenter);
    column->addSpacing(6);
    column->addWidget(makeLabel(title, "title"), 0, Qt::AlignHCenter);
    column->addWidget(makeLabel(about, "muted"), 0, Qt::AlignHCenter);
    column->addSpacing(2 * gap);
    column->addLayout(cards);
    column->addStretch(4);
}

}  // namespace qs::ui

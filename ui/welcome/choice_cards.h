#pragma once

// The layout of a page that has nothing to show yet: a title over a row of ways to begin.

class QHBoxLayout;
class QLabel;
class QString;
class QVBoxLayout;
class QWidget;

namespace qs::ui {

/// Gives the card's column, for its buttons.
QVBoxLayout* addChoiceCard(QHBoxLayout* cards, const QString& heading, QLabel* text);
void layOutChoices(QWidget* page, QWidget* picture, const QString& title, const QString& about,
                   QHBoxLayout* cards);

}  // namespace qs::ui

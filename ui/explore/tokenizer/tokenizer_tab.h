#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// The vocabulary, and the tokens of a text that the user types.
class TokenizerTab : public QWidget {
    Q_OBJECT
public:
    explicit TokenizerTab(Exploration& exploration);
};

}  // namespace qs::ui

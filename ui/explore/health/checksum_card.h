#pragma once

#include <QFrame>

namespace qs::ui {

class Exploration;

/// The file's SHA-256, to check against a pasted value and to pin.
class ChecksumCard : public QFrame {
    Q_OBJECT
public:
    explicit ChecksumCard(Exploration& exploration);
};

}  // namespace qs::ui

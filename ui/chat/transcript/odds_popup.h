#pragma once

#include <QFrame>
#include <QTimer>

#include "chats/records.h"
#include "runtime/odds.h"

class QLabel;
class QVBoxLayout;

namespace qs::ui {

class Transcript;

/// What the model might have written in place of the token under the pointer.
class OddsPopup : public QFrame {
    Q_OBJECT
public:
    explicit OddsPopup(Transcript& transcript);

    void allow(bool branches) { allowsBranches_ = branches; }

signals:
    void chosen(qs::chats::Id reply, int token, const qs::runtime::Alternative& alternative);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void enterEvent(QEnterEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void follow();
    void list(const chats::Message& reply, int token);

    Transcript& transcript_;
    std::optional<QPoint> pointer_;
    QTimer pause_;  ///< Lets the pointer cross other tokens on its way here.
    chats::Id reply_ = 0;
    std::vector<runtime::TokenOdds> odds_;
    int token_ = -1;
    bool allowsBranches_ = false;
    QVBoxLayout* choices_;
    QLabel* hint_;
};

}  // namespace qs::ui

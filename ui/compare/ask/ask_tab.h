#pragma once

#include <QWidget>

#include "chats/store.h"
#include "compare/ask/asker.h"

class QLabel;
class QMenu;
class QPlainTextEdit;
class QPushButton;

namespace qs::ui {

class NoteOr;

/// One prompt or conversation for every variant, with the replies in columns.
class AskTab : public QWidget {
    Q_OBJECT
public:
    AskTab(Jobs& jobs, Lineup& lineup, Runner& runner);

    const Asker& asker() const { return asker_; }
    /// Makes ready for a new conversation with just the selected variant.
    void chatWithSelected();

signals:
    void blameWanted(size_t column);
    void failed(const Failure& failure);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    QLayout* makeSecondRow();
    void fillChatMenu(QMenu* menu);
    void loadChat(const chats::Listing& chat);
    ask::Messages earlierMessages() const;
    void submit();
    void refresh();

    Lineup& lineup_;
    Runner& runner_;
    Asker asker_;
    QPlainTextEdit* prompt_;
    QPushButton* button_;
    QLabel* asked_;
    QPushButton* followsUp_;
    QPushButton* onlySelected_;
    NoteOr* replies_;
    std::vector<chats::Listing> chats_;
    ask::Messages loaded_;  ///< What came before the last message of a stored chat.
    JobLane listing_;
    JobLane loading_;
};

}  // namespace qs::ui

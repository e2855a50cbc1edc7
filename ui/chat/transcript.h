#pragma once

#include <QScrollArea>
#include <vector>

class QLabel;
class QVBoxLayout;

namespace qs::ui {

class TurnView;

/// The turns of a conversation. It follows the newest text until the user scrolls up.
class Transcript : public QScrollArea {
    Q_OBJECT
public:
    /// Lines wider than this are hard to read.
    static constexpr int columnWidth = 780;
    static constexpr int sideMargin = 24;

    Transcript();

    /// What stands in for an empty conversation.
    void setPlaceholder(const QString& title, const QString& hint);
    TurnView& addTurn(const QString& message);
    TurnView& lastTurn() const { return *turns_.back(); }
    int turnCount() const { return static_cast<int>(turns_.size()); }
    void removeLastTurn();
    void clear();
    /// Marks the oldest `count` turns as out of the model's sight.
    void markDropped(int count);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    QVBoxLayout* column_;
    QWidget* placeholder_;
    QLabel* title_;
    QLabel* hint_;
    std::vector<TurnView*> turns_;
    bool following_ = true;
};

}  // namespace qs::ui

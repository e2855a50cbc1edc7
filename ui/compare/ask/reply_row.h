#pragma once

#include <QScrollArea>

namespace qs::ui {

class Asker;
class Lineup;
class ReplyColumn;

/// The answers to one question of an Asker's round, side by side.
class ReplyRow : public QScrollArea {
    Q_OBJECT
public:
    ReplyRow(const Asker& asker, const Lineup& lineup);

    void showQuestion(size_t question);

signals:
    void blameWanted(size_t column);

private:
    void rebuild();
    void refresh(size_t column);

    const Asker& asker_;
    size_t question_ = 0;
    std::vector<ReplyColumn*> columns_;
};

}  // namespace qs::ui

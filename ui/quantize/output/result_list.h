#pragma once

#include "quantize/tool.h"

class QVBoxLayout;

namespace qs::ui {

class NoteOr;

/// The pages that a result opens in, in the order of the window's.
enum class ResultView : uint8_t { Explore, Chat, Compare };

/// The name of the file, or for a package that of its folder too.
QString nameOf(const Made& made);

/// What was made since the window opened, newest first.
class ResultList : public QWidget {
    Q_OBJECT
public:
    ResultList();

    /// A file that was written again is listed once.
    void add(const std::vector<Made>& files);
    std::vector<Made> results() const;

signals:
    void wanted(const qs::ui::Made& made, qs::ui::ResultView view);

private:
    QWidget* makeEntry(const Made& made);

    std::vector<std::pair<Made, QWidget*>> entries_;
    QVBoxLayout* list_;
    NoteOr* body_;
};

}  // namespace qs::ui

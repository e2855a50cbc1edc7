#pragma once

#include <QWidget>

class QLabel;

namespace qs::ui {

class ChatSession;
class FigureTable;
class LiveChart;
class MachineWatch;
struct MemorySample;

/// Where the model really runs and what it really holds, beside what was planned.
class LiveView : public QWidget {
    Q_OBJECT
public:
    LiveView(const ChatSession& session, const MachineWatch& watch);

private:
    void showState();
    void showSample(const MemorySample& sample);

    const ChatSession& session_;
    QLabel* where_;
    FigureTable* table_;
    LiveChart* chart_;
};

}  // namespace qs::ui

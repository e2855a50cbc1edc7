#pragma once

#include <QWidget>

namespace qs::ui {

class ChatSession;
class FigureTable;
class LiveChart;
class MachineWatch;
struct MemorySample;

/// What the loaded model really holds, beside what was planned.
class LiveView : public QWidget {
    Q_OBJECT
public:
    LiveView(const ChatSession& session, const MachineWatch& watch);

private:
    void showSample(const MemorySample& sample);

    FigureTable* table_;
    LiveChart* chart_;
};

}  // namespace qs::ui

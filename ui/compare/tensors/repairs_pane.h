#pragma once

#include <QWidget>

#include "compare/tensors/blamer.h"

class QLabel;
class QPushButton;
class QTableWidget;

namespace qs::ui {

class NoteOr;
class Saver;

/// A case's best repairs to tick, and the mix that they make.
class RepairsPane : public QWidget {
    Q_OBJECT
public:
    RepairsPane(Lineup& lineup, Saver& saver);

    /// Null for none. The ticks stay while the repairs are the same.
    void setCase(const BlameCase* shown, bool isRunning);

private:
    void fillTable();
    std::vector<compare::Repair> ticked() const;
    std::function<compare::Variant()> mixMaker() const;
    void showTotal();
    QString gainText(double gain) const;

    Lineup& lineup_;
    BlameCase case_;
    QLabel* title_;
    QTableWidget* table_;
    NoteOr* body_;
    QLabel* total_;
    QPushButton* try_;
    QPushButton* save_;
};

}  // namespace qs::ui

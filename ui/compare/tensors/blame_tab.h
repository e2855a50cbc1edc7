#pragma once

#include <QWidget>

#include "compare/tensors/blamer.h"

class QLabel;
class QMenu;
class QPushButton;

namespace qs::ui {

class AmountView;
class Asker;
class NoteOr;
class RepairsPane;
class Saver;
class Segments;

/// Which tensors cost the selected variant most, over the text or at one token, and what repairs it.
class BlameTab : public QWidget {
    Q_OBJECT
public:
    BlameTab(Jobs& jobs, Lineup& lineup, const Measurement& measurement, Runner& runner, Saver& saver);

    const Blamer& blamer() const { return blamer_; }
    /// Selects that column's variant, and looks for the cause of its parting.
    void blameParting(const Asker& asker, size_t column);

private:
    QLayout* makeToolbar();
    void fillOptions(QMenu* menu);
    const BlameCase* shownCase() const;
    Entry donorFor(const Entry& variant) const;
    void start(BlameCase wanted);
    void refresh();
    void showCase(const BlameCase& shown);
    QString summaryOf(const BlameCase& shown) const;

    Lineup& lineup_;
    Runner& runner_;
    Blamer blamer_;
    Entry donor_;  ///< The reference, unless this one is in the lineup.
    bool thorough_ = false;
    QLabel* title_;
    Segments* subject_;
    QPushButton* button_;
    AmountView* view_;
    NoteOr* body_;
    QLabel* summary_;
    RepairsPane* repairs_;
};

}  // namespace qs::ui

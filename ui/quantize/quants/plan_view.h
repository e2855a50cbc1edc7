#pragma once

#include <QWidget>

class QLabel;

namespace qs::ui {

class Jobs;
class Legend;
class NoteOr;
class Notice;
class OverrideBar;
class PaintMap;
class ShareBar;
class Workbench;
struct Preview;

/// The selected output before it is written: its size, its precision map and what the user should know.
class PlanView : public QWidget {
    Q_OBJECT
public:
    PlanView(Jobs& jobs, Workbench& bench);

    bool isPlanning() const;

private:
    bool awaitsFit() const;
    void refresh();
    void showFigures();
    void showMap(const Preview& preview);
    void showProblem(const Preview& preview);
    QString describe(const std::vector<int>& tensors) const;

    Workbench& bench_;
    QLabel* title_;
    QLabel* size_;
    QLabel* about_;
    QLabel* facts_;
    PaintMap* map_;
    ShareBar* bar_;
    Legend* legend_;
    QLabel* notices_;
    Notice* problem_;
    OverrideBar* overrides_;
    NoteOr* body_;
};

}  // namespace qs::ui

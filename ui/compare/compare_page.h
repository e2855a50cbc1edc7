#pragma once

#include <QWidget>

#include "compare/lineup.h"
#include "compare/runner.h"
#include "compare/variants/measurement.h"

class QStackedWidget;
class QTabBar;

namespace qs::ui {

class AskTab;
class BlameTab;
class NoteOr;
class Notice;
class Saver;
class SuiteTab;
class WeightsTab;

/// Which of a model's variants to run here, and what each loses.
class ComparePage : public QWidget {
    Q_OBJECT
public:
    explicit ComparePage(Services& services);
    ~ComparePage() override;

    Lineup& lineup() { return lineup_; }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeTabs();
    QLayout* makeTabRow();
    QMenu* makeExportMenu();
    void showTab(QWidget* view);
    void followFailures();
    void tell(const Failure& failure);
    void followModel();
    void showState();

    Services& services_;
    Lineup lineup_;
    Runner runner_;
    Measurement measurement_;
    Saver* saver_;
    Notice* notice_;
    QTabBar* tabs_;
    QStackedWidget* views_;
    AskTab* ask_;
    SuiteTab* suite_;
    WeightsTab* weights_;
    BlameTab* blame_;
    NoteOr* body_;
};

}  // namespace qs::ui

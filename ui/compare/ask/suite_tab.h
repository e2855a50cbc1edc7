#pragma once

#include <QWidget>

#include "compare/ask/asker.h"

class QLabel;
class QPushButton;
class QStackedWidget;
class QVBoxLayout;

namespace qs::ui {

class FilterTable;
class ReplyRow;
class SuiteRows;

/// Runs a file of prompts on every variant: a pass rate for each, a row for each prompt, and its replies.
class SuiteTab : public QWidget {
    Q_OBJECT
public:
    SuiteTab(Jobs& jobs, Lineup& lineup, Runner& runner);

    const Asker& asker() const { return asker_; }

signals:
    void failed(const Failure& failure);

private:
    using Source = std::function<std::vector<ask::Question>()>;
    QWidget* makeIntroduction();
    void choose(const QString& name, Source source);
    void run();
    void rebuild();
    void showResults();
    void showButtons();

    Jobs& jobs_;
    Lineup& lineup_;
    Runner& runner_;
    Asker asker_;
    Source source_;  ///< Read anew for each run, as the user may be editing the file.
    QString sourceName_ = tr("Example");
    QString folder_;
    QLabel* name_;
    QPushButton* run_;
    QStackedWidget* views_;
    QVBoxLayout* results_;
    QLabel* rates_;
    FilterTable* table_ = nullptr;
    ReplyRow* replies_;
    std::shared_ptr<const SuiteRows> rows_;
    QTimer update_;
    JobLane reading_;
};

}  // namespace qs::ui

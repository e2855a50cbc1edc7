#pragma once

#include <QWidget>

#include "runtime/budget.h"

class QLabel;
class QVBoxLayout;

namespace qs::ui {

/// Whether a budget fits, what would help if it does not, and how fast it should be.
class VerdictView : public QWidget {
    Q_OBJECT
public:
    VerdictView();

    void setBudget(const runtime::Budget& budget, std::optional<double> tokensPerSecond);

signals:
    void remedyChosen(const qs::runtime::ContextOptions& options);
    /// There is a new button.
    void grown();

private:
    void showRemedies();

    std::vector<runtime::Remedy> remedies_;
    std::vector<std::pair<QWidget*, QLabel*>> remedyRows_;
    QLabel* verdict_;
    QVBoxLayout* remedyColumn_;
    QLabel* speed_;
    QLabel* notes_;
};

}  // namespace qs::ui

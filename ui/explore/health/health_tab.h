#pragma once

#include <QWidget>

#include "analysis/health.h"
#include "common/jobs.h"

class QLabel;
class QProgressBar;
class QPushButton;
class QVBoxLayout;

namespace qs::ui {

class Exploration;
class FindingView;
class StatusSign;

/// What is wrong or suspicious in the file, and whether it can run.
class HealthTab : public QWidget {
    Q_OBJECT
public:
    explicit HealthTab(Exploration& exploration);

signals:
    /// The caption that the tab should have, such as "Health ✓" or "Health (2)".
    void captionChanged(const QString& caption);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void addVerdict(QVBoxLayout* card);
    void addFindings(QVBoxLayout* card);
    void startOver();
    void checkHeader();
    void checkValues();
    void showHealth();
    void showFindings();
    void copyReport();

    Exploration& exploration_;
    /// Both are null until the header is checked.
    std::shared_ptr<const analysis::Health> ofHeader_;
    std::shared_ptr<const analysis::Health> health_;
    QString failure_;

    StatusSign* sign_;
    QLabel* headline_;
    QLabel* reason_;
    QPushButton* copy_;
    QLabel* coverage_;
    QProgressBar* progress_;
    QPushButton* resume_;
    QLabel* nothingFound_;
    QVBoxLayout* findings_;
    std::vector<FindingView*> views_;
    QTimer pinWatch_;
    JobLane lane_;
};

}  // namespace qs::ui

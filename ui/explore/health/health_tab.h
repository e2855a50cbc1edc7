#pragma once

#include <QWidget>

namespace qs::ui {

class Exploration;

/// What is wrong or suspicious in the file, and whether it can run.
class HealthTab : public QWidget {
    Q_OBJECT
public:
    explicit HealthTab(Exploration& exploration);

signals:
    /// The caption that the tab should have, such as "Health ✓" or "Health (2)".
    void captionChanged(const QString& caption);
};

}  // namespace qs::ui

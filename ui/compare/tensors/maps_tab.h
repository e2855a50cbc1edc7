#pragma once

#include <QWidget>

#include "compare/lineup.h"

class QLabel;
class QPushButton;
class QScrollArea;

namespace qs::ui {

class PrecisionMap;

/// Every variant's precision map side by side, with a dot on each tensor whose type or shape is not that of
/// the base: the reference, or a variant that the user picks.
class MapsTab : public QWidget {
    Q_OBJECT
public:
    explicit MapsTab(Lineup& lineup);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void rebuild();
    QWidget* makeCard(size_t index, size_t base);
    void select(const std::string& name);
    QString typesOf(const std::string& name, const QString& separator) const;

    Lineup& lineup_;
    Entry base_;
    bool stale_ = true;
    QPushButton* baseButton_;
    QLabel* selection_;
    QScrollArea* area_;
    std::vector<PrecisionMap*> maps_;
};

}  // namespace qs::ui

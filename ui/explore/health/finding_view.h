#pragma once

#include <QIcon>
#include <QWidget>
#include <memory>

#include "analysis/health.h"

class QLabel;
class QListView;

namespace qs::ui {

/// A sign for good or bad news, told apart by shape as well as colour.
class StatusSign : public QWidget {
public:
    explicit StatusSign(int side);
    /// Empty for good news.
    void setSeverity(std::optional<analysis::Severity> severity);

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    QIcon icon_;
};

class AffectedTensors;

/// One finding, with its tensors as a list of links.
class FindingView : public QWidget {
    Q_OBJECT
public:
    FindingView();

    /// Keeps the place in the list if this is the same finding with more tensors.
    void setFinding(std::shared_ptr<const analysis::Finding> finding);

signals:
    void tensorChosen(int tensor);

private:
    StatusSign* sign_;
    QLabel* title_;
    QLabel* count_;
    QLabel* text_;
    QLabel* advice_;
    AffectedTensors* tensors_;
    QListView* list_;
};

}  // namespace qs::ui

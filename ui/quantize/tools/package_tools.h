#pragma once

#include "quantize/tools/plan_tool.h"

class QCheckBox;
class QLineEdit;
class QPushButton;

namespace qs::ui {

class PackTool : public PlanTool {
    Q_OBJECT
public:
    PackTool();

    QString title() const override { return tr("Pack"); }
    QString refusal(const Source& source) const override;
    void setSource(const SourcePtr& source) override;
    QString suggestedName() const override;
    TaskMaker taskMaker() override;

private:
    void setCompanions(const QStringList& paths);

    QLineEdit* size_;
    QLineEdit* modelId_;
    QCheckBox* projectors_;
    QStringList companions_;
    QLabel* companionNames_;
    QPushButton* clear_;
};

class JoinTool : public PlanTool {
    Q_OBJECT
public:
    JoinTool();

    QString title() const override { return tr("Join"); }
    QString refusal(const Source& source) const override;
    QString suggestedName() const override;
    TaskMaker taskMaker() override;
};

}  // namespace qs::ui

#pragma once

#include "quantize/tools/plan_tool.h"

class QCheckBox;
class QLineEdit;
class QSpinBox;

namespace qs::ui {

class Segments;

class SplitTool : public PlanTool {
    Q_OBJECT
public:
    SplitTool();

    QString title() const override { return tr("Split"); }
    void setSource(const SourcePtr& source) override;
    TaskMaker taskMaker() override;

private:
    Segments* limit_;
    QLineEdit* size_;
    QSpinBox* tensors_;
    QCheckBox* metadataAlone_;
};

class MergeTool : public PlanTool {
    Q_OBJECT
public:
    MergeTool();

    QString title() const override { return tr("Merge"); }
    QString refusal(const Source& source) const override;
    TaskMaker taskMaker() override;
};

}  // namespace qs::ui

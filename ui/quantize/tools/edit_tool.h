#pragma once

#include <map>

#include "common/jobs.h"
#include "package/edit.h"
#include "quantize/tools/plan_tool.h"

class QComboBox;
class QLineEdit;
class QPlainTextEdit;
class QPushButton;

namespace qs::ui {

class FilterTable;
class Segments;

/// Changes metadata, one key at a time, and writes all the changes into a new file.
class EditTool : public PlanTool {
    Q_OBJECT
public:
    explicit EditTool(Jobs& jobs);

    QString title() const override { return tr("Edit"); }
    void setSource(const SourcePtr& source) override;
    QString suggestedName() const override;
    TaskMaker taskMaker() override;

private:
    void makeForm();
    std::string key() const;
    const gguf::Value* original() const;
    void chooseKey(const QString& key);
    void showValue();
    void showState();
    void takeValue();
    void readValue(const QString& path);
    void setEdit(const std::optional<package::Edit>& edit);

    std::map<std::string, package::Edit> edits_;
    FilterTable* keys_;
    Segments* usual_;
    QLineEdit* key_;
    QComboBox* type_;
    QPlainTextEdit* value_;
    QLabel* state_;
    QPushButton* fromFile_;
    QPushButton* remove_;
    QPushButton* revert_;
    JobLane reading_;
};

}  // namespace qs::ui

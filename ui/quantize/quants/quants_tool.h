#pragma once

#include "quantize/tool.h"

class QLabel;
class QMenu;
class QPushButton;
class QVBoxLayout;

namespace qs::ui {

class PlanView;
class Workbench;
struct Order;
struct Services;

/// The Quantize tab: importance, then recipes or a fit, beside the plan of the selected output.
class QuantsTool : public Tool {
    Q_OBJECT
public:
    explicit QuantsTool(Services& services);

    QString title() const override { return tr("Quantize"); }
    QString refusal(const Source& source) const override;
    void setSource(const SourcePtr& source) override;
    QString suggestedName() const override;
    TaskMaker taskMaker() override;

    void useMatrix(const std::filesystem::path& path);
    void usePreTokenizer(const std::string& name);
    bool isPlanning() const;
    /// Whether another source would cost the user a measurement or overrides.
    bool holdsWork() const;

signals:
    /// The checkpoint now has a GGUF file, which can take its place as the source.
    void converted(const qs::ui::SourcePtr& file);

protected:
    void showEvent(QShowEvent* event) override;

private:
    void addImportance(QVBoxLayout* card);
    void addOutputs(QVBoxLayout* card);
    void fillImportanceMenu(QMenu* menu);
    void advance(const Order& before, const Order& after);
    void refresh();

    Workbench* bench_;
    PlanView* plan_;
    QPushButton* importance_;
    QLabel* aboutImportance_;
    QPushButton* context_;
};

}  // namespace qs::ui

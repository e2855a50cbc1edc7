#pragma once

#include "common/jobs.h"
#include "quantize/quants/previews.h"

namespace qs::ui {

struct Services;

/// What the views of the Quantize tab share: the order, and what it would give. Previews follow a change a
/// moment later, and their budgets after that.
class Workbench : public QObject {
    Q_OBJECT
public:
    Workbench(Services& services, QObject* parent);

    const Order& order() const { return order_; }
    /// Keeps the matrix and the overrides only for the same model.
    void setSource(const SourcePtr& source);
    void change(const std::function<void(Order&)>& edit);
    void tick(const QString& recipe, bool ticked);
    /// Null for no matrix.
    void useMatrix(std::shared_ptr<const quantize::Importance> matrix, const std::filesystem::path& path);
    /// Emits failed() for a file that is no matrix of this model.
    void readMatrix(const std::filesystem::path& path);
    void calibrateOn(const TextSource& text);
    void surveyMachine();

    /// No type takes overrides away. What is done in one `stroke` is undone at once.
    enum class Stroke : uint8_t { New, Same };
    void setTypes(const std::vector<int>& tensors, std::optional<quant::Type> type, Stroke stroke);
    void clearOverrides() { setOverrides({}, Stroke::New); }
    bool canUndo() const { return position_ > 0; }
    bool canRedo() const { return position_ + 1 < history_.size(); }
    void undo();
    void redo();

    const Previews& previews() const { return *previews_; }
    /// The output on show; null until there are previews.
    const Preview* selected() const;
    void select(const Preview& preview);
    /// Null where it is not known.
    const runtime::Budget* budgetOf(const Preview& preview) const;
    bool isPlanning() const {
        return planning_.busy() || budgeting_.busy() || surveying_.busy() || reading_.busy();
    }

signals:
    void orderChanged();
    /// Also for another selection.
    void previewsChanged();
    void budgetsChanged();
    void failed(const QString& reason);

private:
    void setOverrides(const Overrides& overrides, Stroke stroke);
    void goTo(size_t position);
    void plan();
    void budget();

    Services& services_;
    Order order_;
    std::vector<Overrides> history_ = std::vector<Overrides>(1);
    size_t position_ = 0;
    std::shared_ptr<const Previews> previews_ = std::make_shared<Previews>();
    std::vector<runtime::Budget> budgets_;
    QString selected_ = *order_.recipes.begin();  ///< A recipe's name, or empty for the source.
    JobLane planning_;
    JobLane budgeting_;
    JobLane surveying_;
    JobLane reading_;
};

}  // namespace qs::ui

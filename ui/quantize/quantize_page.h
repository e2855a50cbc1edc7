#pragma once

#include <map>

#include "common/jobs.h"
#include "quantize/output/result_list.h"

class QMenu;
class QStackedWidget;
class QTabBar;

namespace qs::ui {

class NoteOr;
class Notice;
class OutputPanel;
class QuantsTool;
class SourceBar;
struct Services;

/// Makes new files from a model: converted, quantized, edited, split or packed.
class QuantizePage : public QWidget {
    Q_OBJECT
public:
    explicit QuantizePage(Services& services);

    /// A source, or an importance matrix for the present one.
    void take(const QString& path);
    bool isWriting() const;
    /// While it writes, it says no and asks the user, unless that question is on show already.
    bool mayQuit();
    /// Whether what is on screen is about to change.
    bool isPlanning() const;

signals:
    /// `reference` is null unless the view is Compare.
    void resultWanted(const qs::ui::ModelPtr& model, const qs::ui::ModelPtr& reference,
                      qs::ui::ResultView view);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makeBench();
    void addTool(Tool* tool, const QString& help);
    void followOutput();
    void fillSourceMenu(QMenu* menu);
    void chooseFile();
    void chooseFolder();
    void followModel();
    bool isResult(const Model& model) const;
    void takeModel(const ModelPtr& model);
    void load(const std::function<SourcePtr(const Progress&)>& open);
    void setSource(const SourcePtr& source);
    void showTool();
    void openResult(const Made& made, ResultView view);
    void tell(const Failure& failure);

    Services& services_;
    SourcePtr source_;
    std::weak_ptr<const Model> followed_;  ///< The window's model, when it was last looked at.
    bool quits_ = false;
    std::map<const Tool*, SourcePtr> given_;
    Notice* notice_;
    Notice* quitQuestion_;
    SourceBar* sourceBar_;
    QTabBar* tabs_;
    QStackedWidget* tools_;
    NoteOr* toolOrRefusal_;
    QuantsTool* quants_;
    OutputPanel* output_;
    ResultList* results_;
    QStackedWidget* body_;
    JobLane loading_;
    JobLane opening_;
};

}  // namespace qs::ui

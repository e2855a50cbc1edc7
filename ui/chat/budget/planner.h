#pragma once

#include <map>

#include "chat/budget/machine_watch.h"
#include "common/model.h"
#include "runtime/speed_estimate.h"

namespace qs::ui {

/// Turns the user's choices into a budget as they are made, and says when to load the model by it.
class Planner : public QObject {
    Q_OBJECT
public:
    Planner(Services& services, const ChatSession& session, QObject* parent);

    MachineWatch& watch() { return watch_; }
    /// Drops the choices that were made for another file. Loads nothing until refit().
    void setModel(ModelPtr model);

    /// What it leaves open is fitted to the machine.
    const runtime::ContextOptions& choice() const { return choice_; }
    /// The choice, or what it came to once a model was loaded by it.
    const runtime::ContextOptions& options() const { return applied_ ? *applied_ : choice_; }
    /// Whether the CPU was picked, as against a GPU with no layers on it.
    bool isCpuOnly() const { return choice_.gpuLayers == 0 && !choice_.device; }
    bool isFitted() const { return choice_ == fitted(); }

    /// Plans at once, and loads after a pause.
    void choose(const runtime::ContextOptions& choice);
    /// An empty index stands for the CPU.
    void chooseDevice(std::optional<int> index);
    void chooseLayers(int layers);
    void chooseCpuExperts(int layers);
    void chooseAdapters(const std::vector<runtime::AdapterChoice>& adapters);
    void chooseDrafting(const runtime::Drafting& drafting);
    void chooseLength(int tokens);
    void chooseRemedy(runtime::ContextOptions options);
    /// Nothing is loaded while a slider is held, and there is no pause after it.
    void setHeld(bool held);
    /// Leaves the layers, the experts and the context open again.
    void fitForMe();
    /// Looks at the machine again, and loads if the choice fits it.
    void refit();

    /// Null while there is none. It may lag a moment behind the choice.
    const runtime::Budget* budget() const { return budget_ ? &*budget_ : nullptr; }
    /// 0 for a model without experts, or while that is not known.
    int expertLayers() const { return budgeter_ ? budgeter_->expertLayers() : 0; }
    bool hasPredictionLayer() const { return budgeter_ && budgeter_->hasPredictionLayer(); }
    QString modelFolder() const;
    /// Why there can be no budget; else empty.
    const QString& problem() const { return problem_; }
    /// Tokens per second.
    std::optional<double> expectedSpeed() const;
    /// Whether a choice is still on its way to decided() or refused().
    bool isDeciding() const { return deciding_; }

signals:
    void changed();
    void decided(const qs::runtime::ContextOptions& options);
    /// The choice cannot be loaded, so what is loaded should stay.
    void refused(const QString& reason);

private:
    struct Result;
    runtime::ContextOptions fitted() const;
    void replan();
    void advance();
    void plan();
    void adopt(const Result& result);
    void measureBandwidth();
    void decide();
    void followSession();
    void publish();
    std::optional<vulkan::DeviceInfo> deviceInUse() const;

    Services& services_;
    const ChatSession& session_;
    MachineWatch watch_;
    ModelPtr model_;
    std::optional<runtime::Budgeter> budgeter_;
    runtime::ContextOptions choice_;
    /// Keeps a fitted model from being planned anew whenever free memory changes.
    std::optional<runtime::ContextOptions> applied_;
    std::optional<runtime::Budget> budget_;
    std::vector<bool> onGpu_;
    QString problem_;
    std::map<std::string, runtime::Bandwidth> bandwidths_;  ///< By the device's identity.
    bool outdated_ = false;
    bool deciding_ = false;
    bool held_ = false;
    QTimer pause_;
    JobLane lane_;
};

}  // namespace qs::ui

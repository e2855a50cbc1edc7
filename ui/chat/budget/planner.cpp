#include "chat/budget/planner.h"

#include "chat/chat_session.h"
#include "common/services.h"
#include "common/texts.h"

namespace qs::ui {
namespace {

constexpr int pauseMilliseconds = 400;

std::string identityOf(const std::optional<vulkan::DeviceInfo>& device) {
    return device ? device->identity : std::string();
}

}  // namespace

struct Planner::Result {
    runtime::Budgeter budgeter;
    runtime::Budget budget;
    std::vector<bool> onGpu;
};

Planner::Planner(Services& services, const ChatSession& session, QObject* parent)
    : QObject(parent),
      services_(services),
      session_(session),
      watch_(services, session),
      lane_(services.jobs) {
    pause_.setSingleShot(true);
    pause_.setInterval(pauseMilliseconds);
    connect(&pause_, &QTimer::timeout, this, &Planner::advance);
    connect(&watch_, &MachineWatch::surveyed, this, &Planner::replan);
    connect(&session, &ChatSession::stateChanged, this, &Planner::followSession);
}

void Planner::setModel(ModelPtr model) {
    lane_.abandon();
    model_ = std::move(model);
    budgeter_.reset();
    budget_.reset();
    applied_.reset();
    problem_.clear();
    deciding_ = false;
    const int length = choice_.length;
    choice_ = fitted();
    choice_.length = length;
    choice_.adapters.clear();
    choice_.drafting = {.ngrams = choice_.drafting.ngrams};
    publish();
    replan();
}

void Planner::choose(const runtime::ContextOptions& choice) {
    choice_ = choice;
    applied_.reset();
    deciding_ = model_ != nullptr;
    pause_.start();
    replan();
    emit changed();
}

void Planner::chooseDevice(std::optional<int> index) {
    runtime::ContextOptions choice = choice_;
    choice.device = index;
    choice.gpuLayers = index ? std::nullopt : std::optional(0);
    choice.cpuExperts.reset();
    watch_.refresh();
    choose(choice);
}

void Planner::chooseLayers(int layers) {
    runtime::ContextOptions choice = choice_;
    choice.gpuLayers = layers;
    // Moving one slider should not send the other back to 0.
    if (!choice.cpuExperts && budget_) choice.cpuExperts = budget_->options.cpuExperts;
    if (!choice.device && budget_ && budget_->device) choice.device = budget_->device->index;
    choose(choice);
}

void Planner::chooseCpuExperts(int layers) {
    runtime::ContextOptions choice = choice_;
    choice.cpuExperts = layers;
    choose(choice);
}

void Planner::chooseAdapters(const std::vector<runtime::AdapterChoice>& adapters) {
    runtime::ContextOptions choice = choice_;
    choice.adapters = adapters;
    choose(choice);
}

void Planner::chooseDrafting(const runtime::Drafting& drafting) {
    runtime::ContextOptions choice = choice_;
    choice.drafting = drafting;
    choose(choice);
}

void Planner::chooseLength(int tokens) {
    runtime::ContextOptions choice = choice_;
    choice.length = tokens;
    choose(choice);
}

void Planner::chooseRemedy(runtime::ContextOptions options) {
    if (isCpuOnly() && options.gpuLayers == 0) options.device.reset();
    choose(options);
}

void Planner::setHeld(bool held) {
    held_ = held;
    pause_.stop();
    advance();
}

void Planner::fitForMe() {
    choice_ = fitted();
    refit();
}

runtime::ContextOptions Planner::fitted() const {
    runtime::ContextOptions options{.cache = choice_.cache,
                                    .device = choice_.device,
                                    .residency = choice_.residency,
                                    .adapters = choice_.adapters,
                                    .drafting = choice_.drafting};
    if (isCpuOnly()) options.gpuLayers = 0;
    return options;
}

void Planner::refit() {
    watch_.refresh();
    choose(choice_);
    pause_.stop();
}

void Planner::replan() {
    outdated_ = true;
    advance();
}

/// One step at a time, so that a drag shows every plan that there was time for.
void Planner::advance() {
    if (lane_.busy() || !model_ || !watch_.machine()) return;
    if (outdated_) return plan();
    if (held_ || pause_.isActive() || watch_.isRefreshing()) return;
    // A busy engine would spoil the measurement, which is kept.
    const bool quiet = session_.isSettled() && session_.state() != ChatSession::State::Replying;
    if (quiet && budget_ && !bandwidths_.contains(identityOf(deviceInUse()))) return measureBandwidth();
    if (deciding_) decide();
}

void Planner::plan() {
    outdated_ = false;
    lane_.start(
        {},
        [file = model_->file, known = budgeter_, machine = watch_.machine(),
         asked = options()](const Progress&) {
            const runtime::Budgeter budgeter = known ? *known : runtime::Budgeter(file);
            runtime::ContextOptions options = asked;
            if (!known && options.length > budgeter.trainedContext()) options.length = 0;
            const runtime::Budget budget = budgeter.plan(options, *machine);
            return Result{budgeter, budget,
                          budgeter.onGpu(budget.gpuLayers, budget.options.cpuExperts.value_or(0))};
        },
        [this](const Result& result) { adopt(result); },
        [this](const Failure& failure) {
            budget_.reset();
            problem_ = failure.text;
            publish();
            advance();
        });
}

void Planner::adopt(const Result& result) {
    if (!budgeter_ && choice_.length > result.budgeter.trainedContext()) choice_.length = 0;
    budgeter_ = result.budgeter;
    budget_ = result.budget;
    onGpu_ = result.onGpu;
    problem_.clear();
    publish();
    advance();
}

std::optional<vulkan::DeviceInfo> Planner::deviceInUse() const {
    return budget_ && budget_->gpuLayers > 0 ? budget_->device : std::nullopt;
}

void Planner::measureBandwidth() {
    const auto keep = [this, identity = identityOf(deviceInUse())](const runtime::Bandwidth& bandwidth) {
        bandwidths_[identity] = bandwidth;
        emit changed();
        advance();
    };
    lane_.start(
        {},
        [measure = services_.hardware.bandwidth, device = deviceInUse()](const Progress&) {
            return measure(device);
        },
        keep, [keep](const Failure&) { keep({}); });
}

QString Planner::modelFolder() const {
    return model_ ? fromUtf8(model_->file->path().parent_path().string()) : QString();
}

std::optional<double> Planner::expectedSpeed() const {
    const auto known = bandwidths_.find(identityOf(deviceInUse()));
    if (!budget_ || known == bandwidths_.end()) return std::nullopt;
    return runtime::expectedSpeed(*budget_, known->second);
}

void Planner::decide() {
    deciding_ = false;
    if (!budgeter_ || (budget_ && budget_->estimated)) {
        // Loading is what says why a file cannot run.
        emit decided(choice_);
    } else if (budget_ && budget_->fits()) {
        runtime::ContextOptions options = applied_.emplace(budget_->options);
        // Left open, so that budgets go on saying why there is no GPU.
        if (!budget_->device) applied_->gpuLayers = choice_.gpuLayers;
        if (budget_->gpuLayers == 0) options.device.reset();
        emit decided(options);
    } else {
        emit refused(budget_ ? fromUtf8(budget_->verdict) : problem_);
    }
    followSession();
}

void Planner::followSession() {
    const auto& running = session_.running();
    if (running && !session_.awaitsReload() && applied_ && applied_->device) {
        // The engine may have fallen back to the CPU.
        outdated_ |=
            std::exchange(applied_->gpuLayers, running->budget.gpuLayers) != running->budget.gpuLayers;
    }
    publish();
    advance();
}

void Planner::publish() {
    GpuUse::Tensors tensors;
    if (const auto& running = session_.running(); running && session_.model() == model_) {
        tensors = {model_, running->onGpu, true};
    } else if (budget_) {
        tensors = {model_, onGpu_, false};
    }
    services_.gpuUse.setTensors(std::move(tensors));
    emit changed();
}

}  // namespace qs::ui

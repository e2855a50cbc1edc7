#include "runtime/fallback.h"

#include <algorithm>

#include "runtime/budget.h"
#include "runtime/gpu_check.h"
#include "vulkan/device.h"

namespace qs::runtime {
namespace {

using vulkan::DeviceFailure;
using vulkan::DeviceInfo;

class Attempts {
public:
    Attempts(const std::shared_ptr<const Model>& model, const ContextOptions& options,
             models::LayerRange range)
        : model_(*model),
          budgeter_(model, range),
          machine_(surveyMachine(options)),
          asked_(options),
          next_(options) {
        if (options.gpuLayers > 0 && !machine_.choose(options.device)) {
            throw Error("Layers were asked for on the GPU, but there is none to use. {}",
                        machine_.whyNoGpu());
        }
    }

    /// If it fails, the next one is more modest.
    bool succeed(const Progress& progress, const std::function<void(const Setup&)>& load) {
        const Setup setup = decide();
        try {
            // Held across both, so that the kernels compiled for the check serve the model too.
            const auto device = setup.device ? vulkan::Device::open(*setup.device) : nullptr;
            if (setup.device && !passesCheck(*setup.device, progress)) return false;
            load(setup);
            return true;
        } catch (const DeviceFailure& failure) {
            if (asked_.gpuLayers || !setup.device) throw;
            retreat(failure, setup.options);
            return false;
        }
    }

private:
    Setup decide() {
        if (next_.gpuLayers == 0) next_.device.reset();
        const Budget budget = budgeter_.plan(next_, machine_);
        Setup setup;
        setup.notices = notices_;
        if (!shortage_.empty()) {
            setup.notices.push_back(message("{} It has {} layers now, in place of {}.", shortage_,
                                            budget.gpuLayers, firstLayers_));
        }
        if (!budget.fits()) {
            if (setup.notices.empty()) throw Error("{}", budget.explanation());
            throw Error("{} {}", setup.notices.back(), budget.explanation());
        }
        if (budget.fit == Fit::Slow) setup.notices.push_back(budget.explanation());
        setup.options = budget.options;
        setup.options.gpuLayers = budget.gpuLayers;
        setup.layers = budget.layers;
        if (budget.gpuLayers > 0) {
            setup.device = budget.device;
        } else {
            setup.options.device.reset();
            if (asked_.gpuLayers != 0) setup.whyCpu = whyCpu(budget);
        }
        return setup;
    }

    std::string whyCpu(const Budget& budget) const {
        if (!shortage_.empty()) return shortage_;
        if (!notices_.empty()) return notices_.back();
        if (!budget.device) return machine_.whyNoGpu();
        return message("No layer fits in the free memory of {}.", budget.device->name);
    }

    bool passesCheck(const DeviceInfo& device, const Progress& progress) {
        const auto mismatch = findMismatch(model_, device, asked_.cache, progress);
        if (!mismatch) return true;
        const vulkan::Features& features = device.features;
        const auto path = std::find(features.paths.begin(), features.paths.end(), features.path);
        if (path == features.paths.begin()) {
            notices_.push_back(message(
                "{} gives wrong results for {} (batch size {}), so the CPU is used. A newer driver may help.",
                device.name, mismatch->what, mismatch->tokens));
            next_.gpuLayers = 0;
            return false;
        }
        notices_.push_back(
            message("{} gives wrong results for {} (batch size {}) with {} kernels, so those are not used.",
                    device.name, mismatch->what, mismatch->tokens, vulkan::pathName(*path)));
        machine_.devices.at(device.index).features.path = *std::prev(path);
        return false;
    }

    void retreat(const DeviceFailure& failure, const ContextOptions& tried) {
        if (failure.cause != DeviceFailure::Cause::OutOfMemory) {
            notices_.push_back(message("{} The CPU is used instead.", failure.what()));
            next_.gpuLayers = 0;
            return;
        }
        const int layers = tried.gpuLayers.value_or(0);
        shortage_ = failure.what();
        firstLayers_ = std::max(firstLayers_, layers);
        next_.gpuLayers = layers * 3 / 4;
        next_.cpuExperts = tried.cpuExperts;
        // Else a longer context could take up what the layers leave.
        next_.length = tried.length;
    }

    const Model& model_;
    Budgeter budgeter_;
    Machine machine_;
    ContextOptions asked_;
    ContextOptions next_;
    std::vector<std::string> notices_;
    std::string shortage_;  ///< How memory ran out, if it has.
    int firstLayers_ = 0;
};

}  // namespace

void loadWithFallback(const std::shared_ptr<const Model>& model, const ContextOptions& options,
                      models::LayerRange range, const Progress& progress,
                      const std::function<void(const Setup&)>& load) {
    Attempts attempts(model, options, range);
    while (!attempts.succeed(progress, load)) progress.throwIfCancelled();
}

}  // namespace qs::runtime

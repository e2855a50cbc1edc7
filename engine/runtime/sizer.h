#pragma once

#include "models/builder.h"
#include "runtime/budget.h"

namespace qs::runtime {

/// Tells what one model takes at given settings, whatever the machine has.
class Sizer {
public:
    virtual ~Sizer() = default;

    /// Fills in the weights, caches, compute and traffic for a budget's options, layers and device.
    virtual void size(Budget& budget) const = 0;
    virtual std::vector<bool> onGpu(int gpuLayers, int cpuExperts) const = 0;
    /// With the options' adapters and source of drafts; null if they change nothing here.
    virtual std::shared_ptr<const Sizer> adapted(const ContextOptions&) const { return nullptr; }

    std::shared_ptr<const gguf::File> file;
    int layers = 0;        ///< The output layer counts as one.
    int expertLayers = 0;  ///< Up to the last that has experts.
    bool hasPredictionLayer = false;
    int trainedContext = 0;
    std::string whyEstimated;  ///< Empty if the sizes are those that loading allocates.
};

/// Adds up the allocation plan.
std::shared_ptr<const Sizer> planSizer(std::shared_ptr<const Model> model, models::LayerRange range = {});
/// For a model that cannot run, for the reason given. Throws if the file does not tell enough.
std::shared_ptr<const Sizer> metadataSizer(std::shared_ptr<const gguf::File> file, std::string reason);

}  // namespace qs::runtime

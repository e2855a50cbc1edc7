#pragma once

#include <memory>

#include "gguf/file.h"
#include "runtime/machine.h"

namespace qs::models {
struct LayerRange;
}

namespace qs::runtime {

class Model;
class Sizer;

/// RAM or VRAM, in bytes.
struct Pool {
    uint64_t weights = 0;
    uint64_t kv = 0;  ///< Recurrent state included.
    uint64_t compute = 0;
    uint64_t overhead = 0;  ///< The program, the file's header, the tokenizer and the driver.

    uint64_t capacity = 0;  ///< 0 for VRAM without a device.
    uint64_t others = 0;    ///< What other programs hold.
    uint64_t lent = 0;      ///< In RAM: the VRAM total of a device that has no memory of its own.
    uint64_t headroom = 0;  ///< What "Fit for me" leaves free.

    uint64_t total() const { return weights + kv + compute + overhead; }
    uint64_t used() const { return total() + lent + others; }
    uint64_t free() const { return capacity - std::min(capacity, used()); }
    uint64_t excess() const { return used() - std::min(capacity, used()); }
};

enum class Fit : uint8_t {
    Fits,
    Slow,  ///< It runs, but the mapped weights do not all stay in RAM.
    No     ///< Memory that must be there is not.
};

/// A change that was tried, and fits.
struct Remedy {
    std::string text;  ///< "Put 26 layers on the GPU."
    ContextOptions options;
};

/// The bytes that one token reads, with `depth` tokens before it.
struct Traffic {
    uint64_t ram = 0;
    uint64_t vram = 0;
    int depth = 0;
};

struct Budget {
    /// As asked, with `length` and `gpuLayers` decided, and `device` and `cpuExperts` too where they apply.
    ContextOptions options;
    /// Where GPU layers go, or would go if there were any.
    std::optional<vulkan::DeviceInfo> device;
    int gpuLayers = 0;
    int layers = 0;  ///< The output layer counts as one.
    int trainedContext = 0;
    Pool ram;
    Pool vram;
    Traffic traffic;
    MemoryStatus before;     ///< As it was when this was planned.
    bool estimated = false;  ///< We cannot run this model, so the figures come from its metadata.

    Fit fit = Fit::Fits;
    std::string verdict;             ///< One sentence, with what is to spare or is missing.
    std::vector<Remedy> remedies;    ///< Only if it does not simply fit.
    std::vector<std::string> notes;  ///< Why there is no GPU, what is a guess, and the like.

    /// Whether it can run at all.
    bool fits() const { return fit != Fit::No; }
    /// The weights in RAM that the system may drop and read again.
    uint64_t evictable() const;
    /// The verdict and the remedies, as one text.
    std::string explanation() const;
};

/// Budgets for one file, from its header alone. Immutable, so threads may share it.
class Budgeter {
public:
    /// Estimates if the model cannot run. Throws an Error that says why if there is nothing to go by.
    explicit Budgeter(const std::shared_ptr<const gguf::File>& file);
    explicit Budgeter(std::shared_ptr<const Model> model);
    /// For just that part of the model.
    Budgeter(std::shared_ptr<const Model> model, const models::LayerRange& range);

    /// The output layer counts as one.
    int layers() const;
    /// The most that `cpuExperts` can be; 0 for a model without experts.
    int expertLayers() const;
    bool hasPredictionLayer() const;
    int trainedContext() const;

    /// What the options leave open is filled in to fit with headroom: that is "Fit for me". Throws only for
    /// an option that is out of range, an adapter or a source of drafts that cannot be used, or a device that
    /// is absent or unusable.
    Budget plan(const ContextOptions& options, const Machine& machine) const;

    /// For each of the file's tensors, whether the GPU holds it.
    std::vector<bool> onGpu(int gpuLayers, int cpuExperts = 0) const;

private:
    std::shared_ptr<const Sizer> sizer_;
};

/// The machine as it would be once the model that was loaded by this budget is gone.
Machine afterUnloading(Machine machine, const Budget& loaded);

/// What this process holds now, to set beside a budget's totals.
struct MemoryUse {
    uint64_t ram = 0;  ///< Resident, mapped weights included.
    uint64_t vram = 0;
};
/// For a model that is loaded by this budget. Asks the driver, so keep it off the UI thread.
MemoryUse measureUse(const Budget& loaded);

}  // namespace qs::runtime

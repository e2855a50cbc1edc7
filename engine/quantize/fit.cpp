#include "quantize/fit.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/arithmetic.h"
#include "base/units.h"
#include "gguf/layout.h"
#include "quantize/fit_base.h"
#include "quantize/fit_knapsack.h"
#include "quantize/plan_budget.h"
#include "quantize/roles.h"

namespace qs::quantize {
namespace {

/// The search for the largest file that a GPU takes ends within this part of its size.
constexpr uint64_t gpuSearchSteps = 2048;

/// Tries plans against a GPU with the budget that loading follows.
class GpuRoom {
public:
    GpuRoom(std::shared_ptr<const runtime::Model> model, const GpuTarget& target)
        : model_(std::move(model)), machine_(target.machine), options_(target.options) {
        const vulkan::DeviceInfo* device = machine_.choose(options_.device);
        if (!device) throw Error("There is no GPU to fit, so give a size. {}", machine_.whyNoGpu());
        deviceName_ = device->name;
        if (options_.length == 0)
            options_.length = runtime::defaultLength(model_->hyperparameters().trainedContext);
        options_.gpuLayers.reset();
        options_.cpuExperts = 0;
    }

    bool takes(const Plan& plan) const { return holdsAll(budgetFor(plan)); }

    void require(const Plan& smallest) const {
        const runtime::Budget budget = budgetFor(smallest);
        if (holdsAll(budget)) return;
        throw Error(
            "Even the smallest fit, of {}, puts only {} of {} layers on {} at a context of {}. Choose a "
            "shorter "
            "context or a smaller cache type, or give a size and keep some layers on the CPU.",
            formatBytes(smallest.fileBytes()), budget.fits() ? budget.gpuLayers : 0, budget.layers,
            deviceName_, options_.length);
    }

    /// A table that stays in RAM takes nothing from the layers, so it need not be smaller than 8 bits.
    void spareEmbedding(Plan& plan) const {
        if (model_->tiesEmbedding()) return;
        Plan raised = plan;
        for (PlannedTensor& tensor : raised.tensors) {
            const bool isCoarse = quant::info(tensor.type).bitsPerWeight() < 8;
            if (tensor.reason == Reason::Fit && roleOf(tensor.name) == Role::Embedding && isCoarse &&
                std::ranges::contains(candidatesOf(plan, tensor), quant::Type::Q8_0))
                tensor.type = quant::Type::Q8_0;
        }
        const runtime::Budget budget = budgetFor(raised);
        if (holdsAll(budget) && budget.fit == runtime::Fit::Fits) plan = std::move(raised);
    }

private:
    static bool holdsAll(const runtime::Budget& budget) {
        return budget.fits() && budget.gpuLayers == budget.layers;
    }

    runtime::Budget budgetFor(const Plan& plan) const { return budgetOf(*model_, plan, options_, machine_); }

    std::shared_ptr<const runtime::Model> model_;
    const runtime::Machine& machine_;
    runtime::ContextOptions options_;
    std::string deviceName_;
};

void requireSize(const Plan& smallest, uint64_t bytes) {
    const uint64_t least = smallest.fileBytes();
    if (bytes >= least) return;
    throw Error("No fit is as small as {}. The smallest takes {} ({} bytes), so give at least that.",
                formatBytes(bytes), formatBytes(least), least);
}

uint64_t largestBytes(Plan plan) {
    for (PlannedTensor& tensor : plan.tensors) {
        if (tensor.reason == Reason::Fit) tensor.type = tensor.sourceType;
    }
    return plan.fileBytes();
}

/// A type that was not measured has 16 bits or more.
double divergenceOf(const std::vector<FitOption>& options, quant::Type type) {
    const auto found = std::ranges::find(options, type, &FitOption::type);
    return found == options.end() ? 0 : found->divergence;
}

Plan planWithin(const FitMeasurement& measurement, uint64_t bytes) {
    Plan plan = measurement.base;
    const uint64_t alignment = gguf::alignmentOf(plan.metadata);
    uint64_t budget = bytes - plan.fileBytes();
    std::vector<std::vector<quant::Type>> types;
    std::vector<Offers> offers;
    for (const auto& [tensor, options] : std::views::zip(plan.tensors, measurement.options)) {
        const auto bytesAs = [&](quant::Type type) {
            return roundUp(quant::info(type).bytesFor(tensor.weights()), alignment);
        };
        budget += bytesAs(tensor.type);
        types.push_back(tensor.reason == Reason::Fit ? candidatesOf(plan, tensor) : std::vector{tensor.type});
        Offers& list = offers.emplace_back();
        for (const quant::Type type : types.back())
            list.push_back({bytesAs(type), divergenceOf(options, type)});
    }
    const std::vector<size_t> chosen = chooseOffers(offers, budget);
    for (auto [tensor, own, index] : std::views::zip(plan.tensors, types, chosen)) tensor.type = own[index];
    return plan;
}

Plan planForSize(const FitMeasurement& measurement, uint64_t bytes) {
    requireSize(measurement.base, bytes);
    return planWithin(measurement, std::min(bytes, largestBytes(measurement.base)));
}

Plan planForGpu(const FitMeasurement& measurement, const GpuTarget& target) {
    const GpuRoom room(modelToFit(measurement.source), target);
    room.require(measurement.base);
    Plan best = measurement.base;
    uint64_t least = best.fileBytes();
    uint64_t most = largestBytes(best);
    for (uint64_t bytes = most; most > least + least / gpuSearchSteps; bytes = std::midpoint(most, least)) {
        Plan plan = planWithin(measurement, bytes);
        if (room.takes(plan)) {
            least = bytes;
            best = std::move(plan);
        } else {
            most = bytes - 1;
        }
    }
    room.spareEmbedding(best);
    return best;
}

}  // namespace

FitRange fitRange(const std::shared_ptr<const gguf::File>& source, const PlanOptions& options) {
    const Plan smallest = smallestPlan(*modelToFit(source), options);
    return {smallest.fileBytes(), largestBytes(smallest)};
}

void requireReachable(const std::shared_ptr<const gguf::File>& source, const FitTarget& target,
                      const PlanOptions& options) {
    const auto model = modelToFit(source);
    const Plan smallest = smallestPlan(*model, options);
    if (const auto* gpu = std::get_if<GpuTarget>(&target)) return GpuRoom(model, *gpu).require(smallest);
    requireSize(smallest, std::get<uint64_t>(target));
}

Plan planFit(const FitMeasurement& measurement, const FitTarget& target) {
    const auto* gpu = std::get_if<GpuTarget>(&target);
    Plan plan = gpu ? planForGpu(measurement, *gpu) : planForSize(measurement, std::get<uint64_t>(target));
    plan.name = fmt::format("fit-{:.2f}bpw", plan.bitsPerWeight());
    return plan;
}

double expectedDivergence(const FitMeasurement& measurement, const Plan& plan) {
    double sum = 0;
    for (const auto& [tensor, options] : std::views::zip(plan.tensors, measurement.options))
        sum += divergenceOf(options, tensor.type);
    return sum;
}

}  // namespace qs::quantize

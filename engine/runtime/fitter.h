#pragma once

#include "runtime/sizer.h"

namespace qs::runtime {

/// Tries settings of one model on one machine. The sizer and the machine must outlive it.
class Fitter {
public:
    /// `device` may be null.
    Fitter(const Sizer& sizer, const Machine& machine, const vulkan::DeviceInfo* device);

    /// The figures and the fit, without words, with whatever the options leave open filled in.
    Budget fit(ContextOptions options) const;
    /// Changes that give a better fit than this budget's.
    std::vector<Remedy> remedies(const Budget& budget) const;

private:
    /// For a decided length and number of layers.
    Budget assess(const ContextOptions& options) const;
    Budget withMostLayers(ContextOptions options) const;
    std::optional<Budget> withLongestContext(const Budget& budget) const;

    const Sizer& sizer_;
    const Machine& machine_;
    const vulkan::DeviceInfo* device_;
};

}  // namespace qs::runtime

#pragma once

#include "runtime/budget.h"

namespace qs::runtime {

/// Bytes per second; 0 where it is unknown.
struct Bandwidth {
    double ram = 0;
    double vram = 0;
};

/// Of RAM, and of the device if one is given and it is not software. The first time takes up to a second;
/// after that the figures are remembered on disk. Where memory is short or the device fails, they stay 0.
Bandwidth measureBandwidth(const std::optional<vulkan::DeviceInfo>& device);

/// Bytes read and written per second, as the device copies between two buffers of that size. Throws a
/// DeviceFailure if it cannot.
double measureCopying(const vulkan::DeviceInfo& info, uint64_t bytes);

/// Tokens per second while a reply is written, at the depth of the budget's traffic. Empty if the model does
/// not simply fit, a software device is in use or a bandwidth is unknown.
std::optional<double> expectedSpeed(const Budget& budget, const Bandwidth& bandwidth);

}  // namespace qs::runtime

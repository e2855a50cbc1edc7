#pragma once

// Vulkan-Hpp is slow to compile, so only the few files that call the driver include this.

#define VK_NO_PROTOTYPES
#define VULKAN_HPP_DISPATCH_LOADER_DYNAMIC 1
#define VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL 0
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#include <memory>
#include <vulkan/vulkan.hpp>

#include "vulkan/devices.h"

namespace qs::vulkan {

using Instance = std::shared_ptr<const vk::UniqueInstance>;

/// The one instance, which lasts while anyone holds it. Throws an Error that says what is missing.
Instance sharedInstance();

bool hasExtension(vk::PhysicalDevice physical, std::string_view name);
DeviceInfo describe(vk::PhysicalDevice physical, int index);
/// Whether a pipeline can ask for subgroups of one size.
bool controlsSubgroups(vk::PhysicalDevice physical);

}  // namespace qs::vulkan

#include "vulkan/commands.h"

#include <algorithm>
#include <utility>

#include "vulkan/driver.h"

namespace qs::vulkan {
namespace {

using Stage = vk::PipelineStageFlagBits;
using Access = vk::AccessFlagBits;

constexpr uint32_t stampsPerPool = 256;

bool overlap(const std::vector<Slice>& first, const std::vector<Slice>& second) {
    return std::any_of(first.begin(), first.end(), [&](const Slice& a) {
        return std::any_of(second.begin(), second.end(), [&](const Slice& b) {
            return a.buffer == b.buffer && a.offset < b.offset + b.size && b.offset < a.offset + a.size;
        });
    });
}

void barrier(vk::CommandBuffer commands, vk::PipelineStageFlags before, vk::AccessFlags accesses) {
    const vk::MemoryBarrier memory{.srcAccessMask = Access::eShaderWrite | Access::eTransferWrite,
                                   .dstAccessMask = accesses};
    commands.pipelineBarrier(Stage::eComputeShader | Stage::eTransfer, before, {}, memory, {}, {});
}

void barrier(vk::CommandBuffer commands) {
    barrier(commands, Stage::eComputeShader | Stage::eTransfer,
            Access::eShaderRead | Access::eShaderWrite | Access::eTransferRead | Access::eTransferWrite);
}

Address note(std::vector<Slice>& uses, const Slice& slice) {
    if (!slice) return 0;
    if (slice.offset + slice.size > slice.buffer->whole().size)
        throw std::logic_error("A slice overruns its buffer");
    uses.push_back(slice);
    return slice.buffer->address() + slice.offset;
}

}  // namespace

struct Commands::Objects {
    vk::UniqueCommandPool pool;
    std::vector<vk::UniqueCommandBuffer> parts;
    /// Two submissions are under way at most: one keeps the device busy while the host waits for the other.
    std::array<vk::UniqueFence, 2> fences;
    std::array<bool, 2> running = {};
    std::vector<vk::UniqueQueryPool> stampPools;
};

Commands::Commands(const Device& device, Features features)
    : device_(device), features_(std::move(features)), objects_(std::make_unique<Objects>()) {
    Device::Driver& driver = device.driver();
    driver.guarded([&] {
        objects_->pool = driver.device->createCommandPoolUnique({.queueFamilyIndex = driver.queueFamily});
        for (vk::UniqueFence& fence : objects_->fences) fence = driver.device->createFenceUnique({});
    });
}

Commands::~Commands() {
    for (size_t slot = 0; slot < objects_->fences.size(); ++slot) {
        try {
            waitFor(slot);
        } catch (const DeviceFailure&) {
            // Nothing runs on a lost device.
        }
    }
}

Address Commands::read(const Slice& slice) {
    return note(next_.reads, slice);
}

Address Commands::write(const Slice& slice) {
    return note(next_.writes, slice);
}

void Commands::prepare(double work) {
    if (recording_ && partWork_ > 0 && partWork_ + work > features_.submissionWork) endPart();
    const bool opens = !std::exchange(recording_, true);
    if (opens) {
        auto made = device_.driver().device->allocateCommandBuffersUnique(
            {.commandPool = *objects_->pool, .commandBufferCount = 1});
        objects_->parts.emplace_back(std::move(made[0]))->begin(vk::CommandBufferBeginInfo{});
        partWork_ = 0;
    }
    partWork_ += work;
    if (opens || overlap(next_.reads, sinceBarrier_.writes) || overlap(next_.writes, sinceBarrier_.writes) ||
        overlap(next_.writes, sinceBarrier_.reads)) {
        barrier(*objects_->parts.back());
        sinceBarrier_ = {};
    }
    sinceBarrier_.reads.insert(sinceBarrier_.reads.end(), next_.reads.begin(), next_.reads.end());
    sinceBarrier_.writes.insert(sinceBarrier_.writes.end(), next_.writes.begin(), next_.writes.end());
    next_ = {};
}

void Commands::endPart() {
    if (!std::exchange(recording_, false)) return;
    barrier(*objects_->parts.back(), Stage::eHost, Access::eHostRead);
    objects_->parts.back()->end();
}

void Commands::record(const Kernel& kernel, std::span<const std::byte> parameters, Groups groups,
                      double work) {
    if (std::max({groups.x, groups.y, groups.z}) > maxGroups ||
        kernel.constants.at(0) % features_.subgroupSize != 0) {
        throw std::logic_error("The device cannot dispatch " + kernel.shader + " in that shape");
    }
    Device::Driver& driver = device_.driver();
    driver.guarded([&] {
        const vk::Pipeline pipeline = driver.pipeline(kernel);
        prepare(work);
        const vk::CommandBuffer commands = *objects_->parts.back();
        commands.bindPipeline(vk::PipelineBindPoint::eCompute, pipeline);
        commands.pushConstants(*driver.layout, vk::ShaderStageFlagBits::eCompute, 0, parameters.size(),
                               parameters.data());
        commands.dispatch(groups.x, groups.y, groups.z);
    });
}

void Commands::copy(const Slice& from, const Slice& to) {
    read(from);
    write(to.part(0, from.size));
    device_.driver().guarded([&] { prepare(0); });
    objects_->parts.back()->copyBuffer(*from.buffer->handles().buffer, *to.buffer->handles().buffer,
                                       vk::BufferCopy{from.offset, to.offset, from.size});
}

void Commands::clear(const Slice& slice) {
    write(slice);
    device_.driver().guarded([&] { prepare(0); });
    objects_->parts.back()->fillBuffer(*slice.buffer->handles().buffer, slice.offset, slice.size, 0);
}

void Commands::stamp() {
    const Device::Driver& driver = device_.driver();
    device_.driver().guarded([&] {
        if (driver.physical.getQueueFamilyProperties()[driver.queueFamily].timestampValidBits == 0)
            throw Error("{} has no clock to profile with.", driver.info.name);
        prepare(0);
        const vk::CommandBuffer commands = *objects_->parts.back();
        auto& pools = objects_->stampPools;
        if (stamps_ % stampsPerPool == 0) {
            pools.push_back(driver.device->createQueryPoolUnique(
                {.queryType = vk::QueryType::eTimestamp, .queryCount = stampsPerPool}));
            commands.resetQueryPool(*pools.back(), 0, stampsPerPool);
        }
        commands.writeTimestamp(Stage::eBottomOfPipe, *pools.back(), stamps_++ % stampsPerPool);
        barrier(commands);
        sinceBarrier_ = {};
    });
}

std::vector<double> Commands::stampedSeconds() const {
    Device::Driver& driver = device_.driver();
    std::vector<uint64_t> ticks(stamps_);
    for (uint32_t first = 0; first < stamps_; first += stampsPerPool) {
        const uint32_t count = std::min(stampsPerPool, stamps_ - first);
        driver.guarded([&] {
            std::ignore = driver.device->getQueryPoolResults(
                *objects_->stampPools[first / stampsPerPool], 0, count, count * sizeof(uint64_t),
                &ticks[first], sizeof(uint64_t),
                vk::QueryResultFlagBits::e64 | vk::QueryResultFlagBits::eWait);
        });
    }
    const double tick = driver.physical.getProperties().limits.timestampPeriod * 1e-9;
    std::vector<double> seconds;
    for (size_t index = 1; index < ticks.size(); ++index)
        seconds.push_back(static_cast<double>(ticks[index] - ticks[index - 1]) * tick);
    return seconds;
}

void Commands::run(const std::stop_token& stop) {
    sentParts_ = 0;
    send(stop);
    waitForAll();
}

void Commands::send(const std::stop_token& stop) {
    Device::Driver& driver = device_.driver();
    driver.guarded([&] {
        endPart();
        if (sentParts_ == objects_->parts.size()) return waitForAll();
        for (; sentParts_ < objects_->parts.size(); ++sentParts_) {
            if (stop.stop_requested()) {
                waitForAll();
                throw Cancelled();
            }
            const size_t slot = sentParts_ % 2;
            driver.submit(*objects_->parts[sentParts_], *objects_->fences[slot]);
            objects_->running[slot] = true;
            waitFor(1 - slot);
        }
    });
}

void Commands::finish(const std::stop_token& stop) {
    send(stop);
    waitForAll();
    objects_->parts.clear();
    sentParts_ = 0;
}

void Commands::waitFor(size_t slot) {
    if (!std::exchange(objects_->running[slot], false)) return;
    Device::Driver& driver = device_.driver();
    driver.guarded([&] {
        std::ignore = driver.device->waitForFences(*objects_->fences[slot], true, UINT64_MAX);
        driver.device->resetFences(*objects_->fences[slot]);
    });
}

void Commands::waitForAll() {
    waitFor(0);
    waitFor(1);
}

}  // namespace qs::vulkan

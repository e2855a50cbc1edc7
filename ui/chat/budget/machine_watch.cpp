#include "chat/budget/machine_watch.h"

#include "chat/chat_session.h"
#include "common/services.h"

namespace qs::ui {
namespace {

GpuUse::Vram vramInUse(const runtime::Machine& machine, int index, uint64_t ours) {
    for (const vulkan::DeviceInfo& device : machine.devices) {
        if (device.index != index || device.sharesRam()) continue;
        const vulkan::Heap heap = device.memory();
        return {std::max(heap.size - std::min(heap.free, heap.size), ours), heap.size};
    }
    return {ours, 0};
}

/// Half of what is left beyond the loaded model's budget and its headroom, for other chats' caches.
uint64_t spareRam(const runtime::Budget& budget, const MemoryStatus& withoutModel) {
    const uint64_t needed = budget.ram.total() + budget.ram.lent + budget.ram.headroom;
    return (withoutModel.available - std::min(withoutModel.available, needed)) / 2;
}

}  // namespace

struct MachineWatch::Findings {
    runtime::Machine machine;
    runtime::MemoryUse use = {};
    std::optional<GpuUse::Vram> vram = {};
    uint64_t shelved = 0;
};

MachineWatch::MachineWatch(Services& services, const ChatSession& session)
    : services_(services), session_(session), lane_(services.jobs) {
    timer_.setInterval(1000);
    connect(&timer_, &QTimer::timeout, this, [this] {
        if (watched_ || session_.running()) look();
    });
    connect(&session, &ChatSession::stateChanged, this, [this] {
        if (session_.isSettled()) return look();
        // Nobody knows how much of a model is in memory while it comes or goes.
        lane_.abandon();
        services_.gpuUse.setVram(std::nullopt);
    });
}

void MachineWatch::refresh() {
    if (!std::exchange(refreshing_, true)) lane_.abandon();
    timer_.start();
    look();
}

void MachineWatch::look() {
    if (lane_.busy() || !session_.isSettled() || !timer_.isActive()) return;
    lane_.start(
        {},
        [hardware = services_.hardware, running = session_.running(),
         known = refreshing_ ? nullptr : machine_](const Progress&) {
            const bool usesGpu = running && running->setup.device;
            Findings found{known && !usesGpu
                               ? runtime::Machine{hardware.ram(), known->devices, known->whyNoDevices}
                               : hardware.survey()};
            if (!running) return found;
            found.use = runtime::measureUse(running->budget);
            const auto shelf = running->shelf.lock();
            // Other chats' caches give way to anything else, so they count as free.
            const uint64_t shelved = shelf ? std::min(shelf->bytes(), found.machine.ram.anonymous) : 0;
            found.machine.ram.available += shelved;
            found.machine.ram.anonymous -= shelved;
            if (usesGpu) found.vram = vramInUse(found.machine, running->setup.device->index, found.use.vram);
            found.machine = runtime::afterUnloading(std::move(found.machine), running->budget);
            if (!shelf) return found;
            shelf->setLimit(spareRam(running->budget, found.machine.ram));
            found.shelved = shelf->bytes();
            return found;
        },
        [this](const Findings& findings) { adopt(findings); });
}

void MachineWatch::adopt(const Findings& findings) {
    machine_ = std::make_shared<const runtime::Machine>(findings.machine);
    refreshing_ = false;
    services_.gpuUse.setVram(findings.vram);
    if (const auto& running = session_.running()) {
        MemorySample sample;
        sample.time = std::chrono::steady_clock::now();
        sample.ram = {findings.use.ram, running->budget.ram.total() + findings.shelved};
        sample.shelved = findings.shelved;
        if (findings.vram) {
            sample.vram = {findings.use.vram, running->budget.vram.total()};
            // A software device's buffers are this process's own memory.
            if (running->setup.device->type == vulkan::DeviceType::Software)
                sample.ram.planned += running->budget.ram.lent;
        }
        sample.cachedTokens = session_.cachedTokens();
        sample.contextLength = session_.contextLength();
        emit sampled(sample);
    }
    emit surveyed();
}

}  // namespace qs::ui

#include "runtime/context.h"
#include "runtime/speed_estimate.h"
#include "support/family_models.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using namespace qs::runtime;
using vulkan::DeviceInfo;
using vulkan::DeviceType;

namespace {

constexpr uint64_t mib = 1 << 20;
constexpr int all = 9;
/// With it, each layer's cache is 128 MiB.
constexpr int longContext = 1 << 18;

vulkan::Heap heap(uint64_t size, uint64_t free, bool local = true) {
    return {size * mib, free * mib, 0, local};
}

DeviceInfo device(DeviceType type, std::vector<vulkan::Heap> heaps) {
    static const DeviceInfo real = test::testDevice();
    DeviceInfo info = real;
    info.name = "Example";
    info.type = type;
    info.heaps = std::move(heaps);
    info.reportsUse = true;
    return info;
}

DeviceInfo card(uint64_t size, uint64_t free) {
    return device(DeviceType::Discrete, {heap(size, free)});
}

Machine machineWith(std::vector<DeviceInfo> devices, uint64_t total = 16000, uint64_t available = 12000) {
    for (size_t index = 0; index < devices.size(); ++index) devices[index].index = static_cast<int>(index);
    return {{.total = total * mib, .available = available * mib}, std::move(devices)};
}

bool says(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}

bool notes(const Budget& budget, const char* part) {
    return std::any_of(budget.notes.begin(), budget.notes.end(),
                       [&](const auto& note) { return says(note, part); });
}

}  // namespace

class BudgetTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::shared_ptr<const Model> model_;

    Budget plan(const ContextOptions& options, const Machine& machine) const {
        return Budgeter(model_).plan(options, machine);
    }

    /// A machine without devices that has this much more than the options need.
    Machine leaving(int64_t spare, const ContextOptions& options) const {
        Machine machine = machineWith({});
        machine.ram.available = plan(options, machine).ram.total() + spare;
        return machine;
    }

private slots:
    void sizesWindowsSharedCachesAndState() {
        const auto budgetOf = [](const char* name) {
            return Budgeter(test::familyModel(name)).plan({.length = 1024, .batch = 40, .gpuLayers = 0}, {});
        };
        // Two f16 numbers for each position and dimension. A window of 24 and a batch take 64 positions.
        QCOMPARE(budgetOf("gemma3").ram.kv, 4U * 32 * (5 * 64 + 1024));
        // The last three of its six layers share the caches of others.
        QCOMPARE(budgetOf("gemma4").ram.kv, 4U * (2 * 16 * 64 + 32 * 1024));
        // Three layers keep three inputs of 128 columns and four squares of 16; the draft layer nothing.
        QCOMPARE(budgetOf("qwen35").ram.kv, 4U * (3 * (3 * 128 + 4 * 16 * 16) + 32 * 1024));
        QVERIFY(notes(budgetOf("qwen35"), "8 checkpoints") && !notes(budgetOf("granite"), "checkpoints"));
    }

    void leavesTheNgramTableOnDisk() {
        const auto model = test::familyModel("qwen4exp");
        uint64_t others = 0;
        for (const gguf::Tensor& tensor : model->file().tensors())
            others += tensor.name == "per_layer_token_embd.weight" ? 0 : tensor.bytes;
        const Budget budget = Budgeter(model).plan({.gpuLayers = 0}, {});
        QCOMPARE(budget.ram.weights, others);
        QVERIFY(notes(budget, "stays on disk"));
    }

    void movesExpertsToTheCpuBeforeLayers() {
        const Budgeter budgeter(test::familyModel("qwen3moe"));
        const int layers = budgeter.expertLayers();
        const auto planWith = [&](ContextOptions options, uint64_t freeBytes) {
            options.length = 256;
            Machine machine = machineWith({card(8000, 0)});
            machine.devices[0].heaps[0].free = freeBytes;
            return budgeter.plan(options, machine);
        };
        const auto roomFor = [&](int cpuExperts) {
            const Pool vram = planWith({.gpuLayers = all, .cpuExperts = cpuExperts}, 8000 * mib).vram;
            return vram.total() + vram.headroom;
        };
        for (int cpuExperts = 0; cpuExperts <= layers; ++cpuExperts) {
            const Budget fitted = planWith({}, roomFor(cpuExperts));
            QCOMPARE(fitted.gpuLayers, fitted.layers);
            QCOMPARE(fitted.options.cpuExperts, cpuExperts);
        }
        const Budget tight = planWith({}, roomFor(layers) - 1);
        QVERIFY(tight.gpuLayers < tight.layers && tight.options.cpuExperts == layers);

        // All experts count for memory, and those that a token uses for its speed.
        const Budget onGpu = planWith({.gpuLayers = all}, 8000 * mib);
        const Budget onCpu = planWith({.gpuLayers = all, .cpuExperts = layers}, 8000 * mib);
        const models::ExpertsShape shape = test::familyModel("qwen3moe")->hyperparameters().experts;
        QCOMPARE(onCpu.traffic.ram, (onCpu.ram.weights - onGpu.ram.weights) / shape.count * shape.used);
        QCOMPARE(onCpu.traffic.ram + onCpu.traffic.vram, onGpu.traffic.vram);
        QS_VERIFY_ERROR(planWith({.cpuExperts = -1}, 0), "cannot be negative");
    }

    void initTestCase() {
        const test::TinyModel tiny({.layers = all - 1, .context = 32768});
        model_ = std::make_shared<const Model>(gguf::File::open(tiny.write(scratch_ / "tiny.gguf")));
    }

    void choosesADevice() {
        const DeviceInfo software = device(DeviceType::Software, {heap(9000, 9000)});
        const DeviceInfo integrated = device(DeviceType::Integrated, {heap(8000, 8000)});
        DeviceInfo old = card(24000, 24000);
        old.unusable = "Too old.";
        const Machine machine = machineWith({software, integrated, card(2000, 2000), old, card(4000, 100)});
        QCOMPARE(machine.choose()->index, 4);
        QCOMPARE(machine.choose(0)->index, 0);
        QS_VERIFY_ERROR(machine.choose(3), "Too old.");
        QS_VERIFY_ERROR(machine.choose(5), "no device 5");
        QCOMPARE(machineWith({software, integrated}).choose()->index, 1);
        QVERIFY(says(machineWith({software, old}).whyNoGpu(), "Too old."));

        const Budget budget = plan({.gpuLayers = all}, machineWith({software}));
        QCOMPARE(budget.gpuLayers, 0);
        QVERIFY(notes(budget, "software"));
        QVERIFY(surveyMachine({.gpuLayers = 0}).devices.empty());
    }

    void equalsWhatLoadingAllocates() {
        const Machine machine = surveyMachine();
        for (const int layers : {0, 1, 4, all}) {
            const Budget budget =
                plan({.length = 300, .gpuLayers = layers, .device = test::testDevice().index}, machine);
            const Context context(model_, budget.options);
            const Setup& setup = context.setup();
            const graph::Footprint gpu = setup.allocated.onDevice();
            QCOMPARE(budget.ram.weights, setup.mappedBytes);
            QCOMPARE(budget.ram.kv, setup.allocated.cpu.cache);
            QCOMPARE(budget.ram.compute, setup.allocated.cpu.scratch + gpu.host);
            QCOMPARE(budget.vram.weights, gpu.weights);
            QCOMPARE(budget.vram.kv, gpu.cache);
            QCOMPARE(budget.vram.compute, gpu.scratch);
            QVERIFY(measureUse(budget).vram >= gpu.weights + gpu.cache + gpu.scratch);
            const std::vector<bool> held = Budgeter(model_).onGpu(layers);
            for (size_t index = 0; index < held.size(); ++index)
                QCOMPARE(held[index], setup.gpuTensors.contains(model_->file().tensors()[index].name));
        }
    }

    void fitsTheMostLayersWithHeadroom() {
        QCOMPARE(plan({}, machineWith({card(8000, 8000)})).options.length, 8192);
        QCOMPARE(plan({.length = longContext}, machineWith({card(8000, 8000)})).gpuLayers, all);

        const Machine busy = machineWith({card(8000, 1200)});
        const Budget budget = plan({.length = longContext}, busy);
        QCOMPARE(budget.vram.others, 6800 * mib);
        QVERIFY(budget.gpuLayers > 1 && budget.gpuLayers < all);
        QVERIFY(budget.vram.free() >= budget.vram.headroom);
        const Budget more = plan({.length = longContext, .gpuLayers = budget.gpuLayers + 1}, busy);
        QVERIFY(more.vram.free() < more.vram.headroom);
        QVERIFY(more.fits() && says(more.verdict, "Only just"));

        const Budget full = plan({}, machineWith({card(8000, 10)}));
        QVERIFY(full.fits() && full.gpuLayers == 0 && notes(full, "no room"));
    }

    void shortensAnOpenContext() {
        Machine machine = machineWith({card(8000, 8000)});
        const Budget modest = plan({.length = 4096}, machine);
        machine.devices[0].heaps[0].free = modest.vram.total() + modest.vram.headroom;
        QCOMPARE(plan({}, machine).options, modest.options);
        QCOMPARE(plan({}, leaving(0, {.length = 1024})).options.length, 1024);
    }

    void refusesWithRemediesThatFit() {
        const Machine machine = machineWith({card(900, 900)});
        const Budget budget = plan({.length = longContext, .gpuLayers = 99}, machine);
        QVERIFY(!budget.fits() && says(budget.verdict, "more VRAM"));
        QCOMPARE(budget.vram.excess(), budget.vram.total() - 900 * mib);
        for (const char* part : {"of 9 layers", "Shorten", "q8_0"})
            QVERIFY2(says(budget.explanation(), part), part);
        for (const Remedy& remedy : budget.remedies) QCOMPARE(plan(remedy.options, machine).fit, Fit::Fits);

        const Budget hopeless = plan({}, machineWith({}, 16000, 1));
        QVERIFY(!hopeless.fits() && hopeless.remedies.empty() && says(hopeless.verdict, "Close other"));
        QS_VERIFY_ERROR(plan({.length = -1}, machine), "context length");
        QS_VERIFY_ERROR(plan({.gpuLayers = -1}, machine), "negative");
    }

    void tellsSlowFromImpossible() {
        ContextOptions options = {.length = 256};
        const auto weights = static_cast<int64_t>(plan(options, {}).ram.weights);
        QCOMPARE(plan(options, leaving(0, options)).fit, Fit::Fits);
        QCOMPARE(plan(options, leaving(-1, options)).fit, Fit::Slow);
        QVERIFY(plan(options, leaving(-weights, options)).fits());
        QVERIFY(says(plan(options, leaving(-weights - 1, options)).verdict, "needs 1 B more RAM"));
        options.residency = Residency::Locked;
        const Budget locked = plan(options, leaving(-1, options));
        QVERIFY(!locked.fits() && says(locked.explanation(), "Do not lock"));
    }

    void countsSharedMemoryOnce() {
        const DeviceInfo shared = device(DeviceType::Integrated, {heap(512, 512), heap(8000, 8000, false)});
        const ContextOptions options = {.length = longContext, .gpuLayers = all};
        const Budget budget = plan(options, machineWith({shared}, 16000, 1600));
        QCOMPARE(budget.vram.capacity, 8512 * mib);
        QCOMPARE(budget.ram.free(), 1600 * mib - budget.ram.total() - budget.vram.total());
        QVERIFY(budget.fit == Fit::Fits && says(budget.verdict, "of RAM"));

        Machine container = machineWith({shared}, 1000, 1000);
        container.ram.installed = 16000 * mib;
        QVERIFY(says(plan(options, container).verdict, "more RAM"));
        QCOMPARE(plan({}, container).gpuLayers, all);
        // Here the firmware gave the GPU most of the memory.
        container.ram.installed = container.ram.total;
        QCOMPARE(plan(options, container).fit, Fit::Fits);
    }

    void countsOnlyACardsOwnHeap() {
        const DeviceInfo windowed =
            device(DeviceType::Discrete, {heap(9000, 9000, false), heap(256, 256), heap(1000, 900)});
        const Budget budget = plan({.length = longContext, .gpuLayers = all}, machineWith({windowed}));
        QCOMPARE(budget.vram.capacity, 1000 * mib);
        QCOMPARE(budget.ram.lent, 0U);
        QVERIFY(!budget.fits());
    }

    void aSilentDriverGetsMoreHeadroom() {
        Machine machine = machineWith({card(1500, 1500)});
        const Budget reported = plan({.length = longContext}, machine);
        machine.devices[0].reportsUse = false;
        const Budget silent = plan({.length = longContext}, machine);
        QVERIFY(silent.gpuLayers < reported.gpuLayers);
        QVERIFY(notes(silent, "does not say") && !notes(reported, "does not say"));
    }

    void switchingModelsGetsTheirMemoryBack() {
        Machine machine = machineWith({card(1000, 900)}, 2000, 1500);
        machine.ram.anonymous = 50 * mib;
        const Budget loaded = plan({.length = longContext}, machine);
        vulkan::Heap& vram = machine.devices[0].heaps[0];
        vram.ours = loaded.vram.total();
        vram.free -= vram.ours;
        // Half of the cache has been filled.
        machine.ram.anonymous += loaded.ram.kv / 2;
        machine.ram.available -= loaded.ram.kv / 2;
        QVERIFY(!plan(loaded.options, machine).fits());
        const Budget again = plan({.length = longContext}, afterUnloading(machine, loaded));
        QCOMPARE(again.options, loaded.options);
        QCOMPARE(again.ram.free(), loaded.ram.free());
        QCOMPARE(again.vram.free(), loaded.vram.free());
    }

    void estimatesSpeedFromWhatATokenReads() {
        const Machine machine =
            machineWith({card(8000, 8000), device(DeviceType::Software, {heap(8000, 8000)})});
        const Budget cpu = plan({.length = 4096, .gpuLayers = 0}, machine);
        QCOMPARE(cpu.traffic.ram, cpu.ram.weights - model_->file().find("token_embd.weight")->bytes +
                                      cpu.ram.kv * cpu.traffic.depth / 4096);
        const auto speed = [&](const Budget& budget) { return expectedSpeed(budget, {1e9, 1e11}); };
        QCOMPARE(expectedSpeed(cpu, {2e9, 0}).value_or(0), 2 * speed(cpu).value_or(1));
        QVERIFY(speed(cpu) < speed(plan({.gpuLayers = 5}, machine)));
        QVERIFY(speed(plan({.gpuLayers = 5}, machine)) < speed(plan({}, machine)));
        QVERIFY(!speed(plan({.device = 1}, machine)));
        QVERIFY(!expectedSpeed(plan({}, machine), {1e9, 0}));
    }

    void measuresBandwidthOnce() {
        const Bandwidth first = measureBandwidth(device(DeviceType::Software, {heap(8000, 8000)}));
        QVERIFY(first.ram > 0 && first.vram == 0);
        QVERIFY(measureBandwidth({}).ram == first.ram);
        QCOMPARE(measureBandwidth(card(8000, 100)).vram, 0.0);
        QVERIFY(measureCopying(test::testDevice(), mib) > 0);
    }
};

QTEST_GUILESS_MAIN(BudgetTest)
#include "budget_test.moc"

// Every case runs, and they take turns at the splits, batch sizes and kernel paths. With
// QUANTSCOPE_TEST_FULL_GRID set, each runs them all.

#include "base/system.h"
#include "support/golden_cases.h"
#include "support/golden_logits.h"
#include "support/gpu.h"
#include "support/support.h"
#include "vulkan/device.h"

using namespace qs;

class GpuGoldenTest : public QObject {
    Q_OBJECT

    const vulkan::DeviceInfo device_ = test::testDevice();
    /// So that kernels are compiled once.
    const std::shared_ptr<vulkan::Device> keptOpen_ = vulkan::Device::open(device_);

    struct Run {
        int layersOnCpu;
        int batch;
        vulkan::KernelPath path;
    };

    std::vector<Run> runsFor(size_t index, quant::Type type) const {
        const bool fullGrid = environment("QUANTSCOPE_TEST_FULL_GRID").has_value();
        const auto& paths = device_.features.paths;
        std::vector<Run> runs;
        for (const vulkan::KernelPath path : paths) {
            // A type keeps to one path, as compiling its kernels takes most of the time.
            if (!fullGrid && path != paths[static_cast<size_t>(type) % paths.size()]) continue;
            for (const int layersOnCpu : {0, 1, 2}) {
                for (const int batch : {512, 1}) runs.push_back({layersOnCpu, batch, path});
            }
        }
        return fullGrid ? runs : std::vector{runs[index % runs.size()]};
    }

private slots:
    void matchesTransformers_data() {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const auto& golden : test::goldenCases()) QTest::newRow(golden.name.c_str()) << index++;
    }

    void matchesTransformers() {
        QFETCH(int, index);
        const auto golden = test::goldenCases()[index];
        const test::GoldenLogits expected(golden.name);
        const test::Scratch scratch;
        const auto model =
            std::make_shared<const runtime::Model>(gguf::File::open(golden.make().write(scratch / "m.gguf")));
        for (const Run& run : runsFor(index, model->file().find("blk.0.attn_q.weight")->type->type)) {
            qputenv("QUANTSCOPE_GPU_PATH", std::string(vulkan::pathName(run.path)).c_str());
            runtime::ContextOptions options = expected.options(run.batch);
            options.gpuLayers = runtime::offloadableLayers(*model) - run.layersOnCpu;
            options.device = device_.index;
            runtime::Context context(model, options);
            const runtime::Setup& setup = context.setup();
            QVERIFY2(setup.notices.empty(), setup.notices.empty() ? "" : setup.notices[0].c_str());
            QVERIFY(setup.options.gpuLayers == options.gpuLayers && setup.device->features.path == run.path);
            const std::string fault = expected.fault(context);
            QVERIFY2(fault.empty(), fault.c_str());
        }
    }
};

QTEST_GUILESS_MAIN(GpuGoldenTest)
#include "gpu_golden_test.moc"

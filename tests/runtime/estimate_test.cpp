#include "runtime/budget.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using namespace qs::runtime;
using gguf::Value;

namespace {

constexpr int length = 4096;
/// Two heads of 64, for keys and for values, in f16.
constexpr uint64_t perPosition = uint64_t{2} * 64 * 2 * 2;
constexpr uint64_t fullLayer = perPosition * length;

/// Six layers of an architecture that does not run.
struct Foreign : test::TinyModel {
    explicit Foreign(const std::string& name = "foreign")
        : TinyModel({.architecture = name, .layers = 6}), prefix(name + ".") {}

    Foreign& set(const std::string& key, const Value& value) {
        metadata.set(prefix + key, value);
        return *this;
    }
    Foreign& set(const std::string& key, uint32_t count) { return set(key, Value::scalar(count)); }

    Budgeter budgeter() const {
        const test::Scratch scratch;
        return Budgeter(gguf::File::open(write(scratch / "model.gguf")));
    }
    Budget budget() const { return budgeter().plan({.length = length, .batch = 256}, {}); }
    uint64_t kv() const { return budget().ram.kv; }

    std::string prefix;
};

Value counts(const std::vector<uint32_t>& perLayer) {
    return Value::array(perLayer);
}

}  // namespace

class EstimateTest : public QObject {
    Q_OBJECT

private slots:
    void isLabelledAndCloseToThePlan() {
        const Budget estimate = Foreign().budget();
        QVERIFY(estimate.estimated);
        QVERIFY(QString::fromStdString(estimate.notes.front()).contains("estimate"));
        test::TinyModel twin({.layers = 6});
        twin.tensors.pop_back();
        const test::Scratch scratch;
        const Budgeter runnable(gguf::File::open(twin.write(scratch / "twin.gguf")));
        const Budget plan = runnable.plan({.length = length}, {});
        QVERIFY(!plan.estimated);
        QCOMPARE(estimate.ram.weights, plan.ram.weights);
        QCOMPARE(estimate.ram.kv, plan.ram.kv);
        for (const int layers : {0, 1, 3, 7})
            QCOMPARE(Foreign().budgeter().onGpu(layers), runnable.onGpu(layers));
    }

    void sizesEachLayer() {
        Foreign model;
        model.set("attention.head_count_kv", counts({2, 0, 1, 0, 0, 4}));
        QCOMPARE(model.kv(), fullLayer * 7 / 2);
        Machine machine;
        machine.devices.emplace_back().heaps = {{1 << 30, 1 << 30}};
        const Budget split = model.budgeter().plan({.length = length, .gpuLayers = 2}, machine);
        QCOMPARE(split.vram.kv, fullLayer * 2);
        QCOMPARE(split.ram.kv, fullLayer * 3 / 2);
        QCOMPARE(Foreign().set("attention.shared_kv_layers", 2).kv(), 4 * fullLayer);
    }

    void followsWindows() {
        constexpr uint64_t windowed = perPosition * (512 + 256);
        const char* window = "attention.sliding_window";
        const char* pattern = "attention.sliding_window_pattern";
        QCOMPARE(Foreign("gemma3").set(window, 512).kv(), 5 * windowed + fullLayer);
        QCOMPARE(Foreign("gemma3").set(window, 512).set(pattern, 2).kv(), 3 * windowed + 3 * fullLayer);
        QCOMPARE(Foreign("gemma3").set(window, 100'000).kv(), 6 * fullLayer);
        QCOMPARE(Foreign().set(window, 512).kv(), 6 * fullLayer);
        Foreign listed;
        listed.set(window, 512).set(pattern, Value::array(std::vector{true, true, false, true, true, false}));
        listed.set("attention.key_length_swa", 32).set("attention.value_length_swa", 32);
        QCOMPARE(listed.kv(), 4 * windowed / 2 + 2 * fullLayer);
    }

    void latentAttentionKeepsOneVector() {
        Foreign model;
        model.set("attention.key_length_mla", 192)
            .set("attention.kv_lora_rank", 512)
            .set("rope.dimension_count", 64);
        QCOMPARE(model.kv(), uint64_t{6} * 576 * 2 * length);
    }

    void countsRecurrentState() {
        constexpr uint64_t state = sizeof(float) * (3 * (512 + 2 * 16) + 512 * 16);
        Foreign model;
        model.set("ssm.conv_kernel", 4)
            .set("ssm.inner_size", 512)
            .set("ssm.state_size", 16)
            .set("ssm.group_count", 1);
        QCOMPARE(Foreign(model).set("attention.head_count_kv", 0).kv(), 6 * state);
        QCOMPARE(Foreign(model).set("full_attention_interval", 3).kv(), 4 * state + 2 * fullLayer);
        model.addVector("blk.1.ssm_a", 16, 0);
        QCOMPARE(model.kv(), state + 6 * fullLayer);
    }

    void allExpertsTakeMemoryButFewAreRead() {
        Foreign model;
        const Budget dense = model.budget();
        constexpr uint64_t bytes = sizeof(float) * 32 * 32 * 8;
        model.tensors.push_back(
            {"blk.0.ffn_up_exps.weight", {32, 32, 8}, quant::Type::F32, std::vector<uint8_t>(bytes)});
        const Budget sparse = model.set("expert_count", 8).set("expert_used_count", 2).budget();
        QCOMPARE(sparse.ram.weights - dense.ram.weights, bytes);
        QCOMPARE(sparse.traffic.ram - dense.traffic.ram, bytes / 4);
    }

    void oddMetadataNeverGivesZero() {
        const std::vector<Value> oddities = {Value::scalar<uint32_t>(0),
                                             Value::scalar<int32_t>(-1),
                                             Value::scalar(UINT64_MAX),
                                             Value::scalar<uint32_t>(1 << 24),
                                             Value::scalar(NAN),
                                             Value::scalar<std::string>("many"),
                                             counts({}),
                                             counts({1})};
        Foreign model("gemma3");
        model.set("attention.sliding_window", 512);
        for (const char* key :
             {"attention.head_count", "attention.head_count_kv", "attention.key_length",
              "attention.sliding_window_pattern", "attention.shared_kv_layers", "context_length",
              "full_attention_interval", "nextn_predict_layers", "expert_used_count"}) {
            for (const Value& odd : oddities) {
                const Budget budget = Foreign(model).set(key, odd).budgeter().plan({}, {});
                QVERIFY2(budget.ram.kv > 0 && budget.ram.total() > budget.ram.kv, key);
            }
        }
    }

    void saysWhenNothingCanBeSaid() {
        QS_VERIFY_ERROR(Foreign().set("embedding_length", 0).budget(), "cannot be estimated");
        QS_VERIFY_ERROR(Foreign().set("block_count", 1'000'000).budget(), "cannot be estimated");
        QS_VERIFY_ERROR(Foreign("clip").budget(), "projector");
        Foreign adapter;
        adapter.metadata.set("general.type", Value::scalar<std::string>("adapter"));
        QS_VERIFY_ERROR(adapter.budget(), "adapter");
    }
};

QTEST_GUILESS_MAIN(EstimateTest)
#include "estimate_test.moc"

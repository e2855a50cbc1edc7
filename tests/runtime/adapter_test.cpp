#include "runtime/budget.h"
#include "support/family_models.h"
#include "support/support.h"

using namespace qs;
using namespace qs::test;
using gguf::Value;
using runtime::AdapterChoice;
using Floats = std::vector<float>;

class AdapterTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    int files_ = 0;
    const std::filesystem::path adapter_ = familyFile("llama-lora.adapter");

    std::filesystem::path write(const TinyModel& model) {
        return model.write(scratch_ / fmt::format("{}.gguf", files_++));
    }

    static Floats logitsWith(const std::vector<AdapterChoice>& adapters,
                             const std::filesystem::path& base = familyFile("llama-lora")) {
        runtime::Context context(std::make_shared<const runtime::Model>(gguf::File::open(base)),
                                 {.length = 64, .outputs = 64, .gpuLayers = 0, .adapters = adapters});
        return allLogits(context, goldenTokens(30));
    }

    static TinyTensor floats(const std::string& name, uint64_t columns, const Floats& values) {
        const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
        return {name,
                {columns, values.size() / columns},
                quant::Type::F32,
                {bytes, bytes + values.size() * sizeof(float)}};
    }

    /// Adds a pair of rank 1 for that matrix to the adapter, and its product to the matrix itself.
    static void addPair(TinyModel& adapter, TinyModel& merged, const std::string& name) {
        TinyTensor& matrix = merged.tensor(name);
        const uint64_t columns = matrix.shape[0];
        const Floats across = randomFloats(columns, merged.random);
        const Floats along = randomFloats(matrix.shape[1], merged.random);
        Floats values(columns * along.size());
        quant::info(matrix.type).decode(matrix.bytes.data(), values.data(), values.size());
        for (size_t index = 0; index < values.size(); ++index)
            values[index] += 0.1F * across[index % columns] * along[index / columns];
        matrix = floats(name, columns, values);
        const bool isTable = name == "token_embd.weight";
        adapter.tensors.push_back(isTable ? floats(name + ".lora_a", 1, along)
                                          : floats(name + ".lora_a", columns, across));
        adapter.tensors.push_back(floats(name + ".lora_b", 1, isTable ? across : along));
    }

    static TinyModel emptyAdapter(const std::string& architecture) {
        TinyModel adapter = editableFamilyModel("llama-lora.adapter");
        adapter.tensors.clear();
        adapter.metadata.set("general.architecture", Value::scalar(architecture));
        adapter.metadata.set("adapter.lora.alpha", Value::scalar(1.0F));
        return adapter;
    }

private slots:
    void scalesAddUp() {
        QVERIFY(relativeError(logitsWith({{adapter_, 0}}), logitsWith({})) < 1e-3);
        QVERIFY(relativeError(logitsWith({{adapter_, 0.75F}, {adapter_, -0.25F}}),
                              logitsWith({{adapter_, 0.5F}})) < 1e-3);
    }

    void equalsMergedWeightsInFusedMatricesAndTables() {
        TinyModel merged = editableFamilyModel("phi3");
        TinyModel adapter = emptyAdapter("phi3");
        for (const char* name :
             {"blk.0.attn_qkv.weight", "blk.1.ffn_up.weight", "token_embd.weight", "output.weight"})
            addPair(adapter, merged, name);
        const Floats expected = logitsWith({}, write(merged));
        QVERIFY(relativeError(logitsWith({{write(adapter), 0.1F}}, familyFile("phi3")), expected) < 1e-3);
        QVERIFY(relativeError(logitsWith({}, familyFile("phi3")), expected) > 0.02);
    }

    void theBudgetCountsItsWeights() {
        const runtime::Budgeter budgeter(familyModel("llama-lora"));
        const auto file = gguf::File::open(adapter_);
        uint64_t bytes = budgeter.plan({.gpuLayers = 0}, {}).ram.weights;
        for (const gguf::Tensor& tensor : file->tensors()) bytes += tensor.bytes;
        QCOMPARE(budgeter.plan({.gpuLayers = 0, .adapters = {{adapter_}}}, {}).ram.weights, bytes);
    }

    void refusesWhatDoesNotFit() {
        QS_VERIFY_ERROR(logitsWith({{familyFile("llama-lora")}}), "is not a LoRA adapter");
        QS_VERIFY_ERROR(logitsWith({{adapter_}}, familyFile("gemma3")), "is for a llama model");
        QS_VERIFY_ERROR(logitsWith({{adapter_}}, write(TinyModel())), "does not fit this model at blk.0");
        QS_VERIFY_ERROR(logitsWith({{scratch_ / "absent.gguf"}}), "absent.gguf");

        TinyModel half = editableFamilyModel("llama-lora.adapter");
        half.tensors.pop_back();
        QS_VERIFY_ERROR(logitsWith({{write(half)}}), "not one of a LoRA pair");

        TinyModel ofNorm = emptyAdapter("llama");
        ofNorm.tensors = {floats("output_norm.weight.lora_a", 64, Floats(64)),
                          floats("output_norm.weight.lora_b", 1, Floats(1))};
        QS_VERIFY_ERROR(logitsWith({{write(ofNorm)}}), "changes output_norm.weight");

        TinyModel ofExperts = emptyAdapter("llama");
        ofExperts.tensors = {floats("blk.0.ffn_up_exps.weight.lora_a", 64, Floats(64)),
                             floats("blk.0.ffn_up_exps.weight.lora_b", 1, Floats(32))};
        QS_VERIFY_ERROR(logitsWith({{write(ofExperts)}}, familyFile("llama-experts")), "changes experts");
    }
};

QTEST_GUILESS_MAIN(AdapterTest)
#include "adapter_test.moc"

#include <cmath>

#include "encode/encode.h"
#include "support/family_models.h"
#include "support/golden_logits.h"
#include "support/support.h"

using namespace qs;
using namespace qs::test;
using gguf::Value;
using runtime::Context;
using runtime::ContextOptions;
using Floats = std::vector<float>;
using Change = std::function<void(TinyModel&)>;

namespace {

template <class T>
Change setKey(const std::string& key, T value) {
    return [=](TinyModel& model) {
        model.metadata.set(model.metadata.label("general.architecture") + "." + key, Value::scalar(value));
    };
}

template <class T>
Change setList(const std::string& key, const std::vector<T>& values) {
    return [=](TinyModel& model) {
        model.metadata.set(model.metadata.label("general.architecture") + "." + key, Value::array(values));
    };
}

/// Of all tensors whose names end so.
Change fill(const std::string& ending, float value) {
    return [=](TinyModel& model) {
        for (TinyTensor& tensor : model.tensors) {
            if (!tensor.name.ends_with(ending)) continue;
            const quant::TypeInfo& type = quant::info(tensor.type);
            const Floats values(tensor.bytes.size() / type.blockBytes, value);
            encode::encodeRows(tensor.type, values, values.size(), {}, tensor.bytes.data());
        }
    };
}

struct Feature {
    const char* family;
    const char* name;
    Change switchOff;
};

std::vector<Feature> features() {
    const Change noWindow = setKey("attention.sliding_window", 1000U);
    const Change noLogitCap = setKey("final_logit_softcapping", 0.0F);
    const Change oneExpert = setKey("expert_used_count", 1U);
    return {
        {"qwen35", "decay", fill("ssm_a", 0)},
        {"qwen35", "convolution", fill("ssm_conv1d.weight", 0.25F)},
        {"qwen35", "gates of the delta rule", fill("ssm_beta_alpha.weight", 0)},
        {"qwen35", "partial RoPE", setKey("rope.dimension_count", 32U)},
        {"qwen35moe", "shared expert", fill("ffn_down_shexp.weight", 0)},
        {"qwen35moe", "its gate", fill("ffn_gate_inp_shexp.weight", 0)},
        {"gemma4", "window", noWindow},
        {"gemma4", "per-layer embedding", fill("per_layer_token_embd.weight", 0)},
        {"gemma4", "layer scale", fill("layer_output_scale.weight", 1)},
        {"gemma4", "proportional RoPE", fill("rope_freqs.weight", 1)},
        {"gemma4", "cap", noLogitCap},
        {"gemma4-experts", "experts' scales", fill("ffn_down_exps.scale", 1)},
        {"gemma4-experts", "router's scale", fill("ffn_gate_inp.scale", 1)},
        {"gemma3", "window one longer", setKey("attention.sliding_window", 25U)},
        {"gemma3", "RoPE scaling", setKey("rope.scaling.factor", 1.0F)},
        {"gemma3", "local RoPE", setKey("rope.freq_base_swa", 2000.0F)},
        {"gemma2", "attention cap", setKey("attn_logit_softcapping", 0.0F)},
        {"gemma2", "window", noWindow},
        {"qwen3moe", "several experts", oneExpert},
        {"llama-experts", "several experts", oneExpert},
        {"gpt-oss", "sinks", fill("attn_sinks.weight", -100)},
        {"gpt-oss", "experts' biases", fill("_exps.bias", 0)},
        {"gpt-oss", "window", noWindow},
        {"lfm2", "convolution", fill("shortconv.conv.weight", 0.25F)},
        {"lfm2moe", "preferences", fill("exp_probs_b.bias", 0)},
        {"phi3", "short factors", fill("rope_factors_short.weight", 1)},
        {"phi3-long", "long factors", setKey("rope.scaling.original_context_length", 512U)},
        {"mistral3", "growing queries", setKey("attention.temperature_scale", 0.0F)},
        {"mistral3", "YaRN's multiplier", setKey("rope.scaling.yarn_log_multiplier", 0.0F)},
        {"smollm3", "layers without RoPE", setList("attention.rope_pattern", std::vector<int32_t>(5, 1))},
        {"granite", "embedding scale", setKey("embedding_scale", 1.0F)},
        {"granite", "residual scale", setKey("residual_scale", 1.0F)},
        {"granite", "attention scale", setKey("attention.scale", 0.0F)},
        {"granite", "logit scale", setKey("logit_scale", 1.0F)},
        {"muse-glimmer", "attention gate", fill("attn_gate.weight", 0)},
        {"muse-glimmer", "cap", noLogitCap},
        {"qwen3vl", "head norms", fill("attn_q_norm.weight", 1)},
        {"qwen4exp", "picking blocks", setKey("attention.indexer.top_k", 1024U)},
        {"qwen4exp", "n-grams", fill("per_layer_token_embd.weight", 0)},
        {"qwen4exp", "restarting n-grams", setKey("ple.eos_token_id", 114U)},
        {"qwen4exp", "weighing streams", fill("_down_inject.weight", 0)},
        {"inkling2", "bias by distance", fill("attn_rel_bias.weight", 0)},
        {"inkling2", "tokens' sinks", fill("attn_sink_proj.weight", 0)},
        {"inkling2", "tokens' taps", fill("_conv_proj.weight", 0)},
        {"inkling2", "mixing blocks", fill("_res_query.weight", 0)},
        {"inkling2", "clipping", setKey("attention.qk_clip", 1000.0F)},
        {"inkling2", "growth", setKey("attention.log_scale_alpha", 0.0F)},
        {"inkling2", "gate caps", setKey("activation.situ_beta", 100.0F)},
        {"llama-lora", "adapter", [](TinyModel&) {}},
    };
}

}  // namespace

class FamiliesTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    int files_ = 0;

    std::shared_ptr<const runtime::Model> changed(const std::string& name, const Change& change) {
        TinyModel model = editableFamilyModel(name);
        change(model);
        return std::make_shared<const runtime::Model>(
            gguf::File::open(model.write(scratch_ / fmt::format("{}.gguf", files_++))));
    }

    static std::string currentCase() { return QTest::currentDataTag(); }

    static Floats logitsOf(const std::shared_ptr<const runtime::Model>& model, int batch, int threads = 1) {
        Context context(
            model, {.length = 200, .batch = batch, .threads = threads, .outputs = batch, .gpuLayers = 0});
        return allLogits(context, goldenTokens(200));
    }

private slots:
    void matchesTransformers_data() { addFamilyRows(); }
    void matchesTransformers() {
        const GoldenLogits expected(currentCase(), familyRecord);
        const auto model = familyModel(currentCase());
        for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
            // The smaller batches make rings of the windows' caches.
            for (const int batch : {512, 30, 1}) {
                ContextOptions options = expected.options(batch);
                options.adapters = familyAdapters(currentCase());
                Context context(model, options, {}, *kernels);
                QCOMPARE(context.setup().allocated, context.setup().planned);
                const std::string fault = expected.fault(context) + expected.faultAfterRewinds(context);
                QVERIFY2(fault.empty(), fmt::format("{}: {}", kernels->name, fault).c_str());
            }
        }
    }

    void failsWithAFeatureSwitchedOff() {
        for (const Feature& feature : features()) {
            const GoldenLogits expected(feature.family, familyRecord);
            Context context(changed(feature.family, feature.switchOff), expected.options(512));
            QVERIFY2(!expected.fault(context).empty(),
                     fmt::format("{}: {}", feature.family, feature.name).c_str());
        }
    }

    /// llama.cpp rounds it, and so is too lenient a yardstick here.
    void gptOssDoesNotRoundItsYarnRamp() {
        const auto frequencies = [&](const Change& change) {
            return changed("gpt-oss", change)->hyperparameters().layers[0].rope.frequencies;
        };
        const auto stated = frequencies([](TinyModel&) {});
        // The ramp runs from pair 2.023 to pair 4.350.
        QVERIFY(std::abs(stated[3] / std::pow(150000, -3.0 / 8) - 0.5932) < 1e-3);
        QVERIFY(frequencies(setKey("rope.scaling.yarn_truncate", true)) != stated);
    }

    void threadsAndSmallBatchesChangeNoBit_data() { addFamilyRows(); }
    void threadsAndSmallBatchesChangeNoBit() {
        const auto model = familyModel(currentCase());
        QVERIFY(logitsOf(model, 150, 7) == logitsOf(model, 150));
        // Its products by head make a large batch of a small one.
        if (currentCase() != "inkling2") QVERIFY(logitsOf(model, 7, 2) == logitsOf(model, 1));
    }

    void graphsJoinAtAnyLayer_data() { addFamilyRows(); }
    void graphsJoinAtAnyLayer() {
        const auto model = familyModel(currentCase());
        std::vector<graph::BatchToken> batch;
        for (const int32_t token : goldenTokens(40))
            batch.push_back({token, 0, static_cast<int>(batch.size()), true});
        const ContextOptions options = {.length = 64, .outputs = 40, .gpuLayers = 0};
        Context whole(model, options);
        const auto expected = whole.run({batch});
        for (int layer = 0; layer <= std::ssize(model->hyperparameters().layers); ++layer) {
            Context lower(model, options, {.end = layer, .everyToken = true});
            Context upper(model, options, {.first = layer, .embedded = true});
            QVERIFY(std::ranges::equal(upper.run({batch, lower.run({batch})}), expected));
        }
    }

    void givesJustTheRowsThatAreWanted_data() { addFamilyRows(); }
    void givesJustTheRowsThatAreWanted() {
        const auto model = familyModel(currentCase());
        Context context(model, {.length = 200, .outputs = 20, .gpuLayers = 0});
        const auto [batch, expected] = everyTenthOutput(logitsOf(model, 200));
        QVERIFY(relativeError(context.run({batch}), expected) < 1e-3);
    }

    void sequencesInOneBatchStayApart_data() { addFamilyRows(); }
    void sequencesInOneBatchStayApart() {
        const auto model = familyModel(currentCase());
        Context context(model, {.length = 200, .batch = 8, .sequences = 2, .outputs = 4, .gpuLayers = 0});
        const std::vector<int32_t> tokens = goldenTokens(200);
        Floats logits;
        std::vector<graph::BatchToken> batch;
        for (int position = 0; position < 200; ++position) {
            batch.insert(batch.end(), {{tokens[199 - position], 0, position, false},
                                       {tokens[position], 1, position, true}});
            if (batch.size() < 8) continue;
            std::ranges::copy(context.run({batch}), std::back_inserter(logits));
            batch.clear();
        }
        QVERIFY(relativeError(logits, logitsOf(model, 1)) < 1e-3);
    }

    void knowsItsTensorsFromTheirShapes_data() { addFamilyRows(); }
    void knowsItsTensorsFromTheirShapes() {
        const auto file = gguf::File::open(familyFile(currentCase()));
        const auto blueprint =
            models::readBlueprint(file->metadata(), file->metadata().label("general.architecture"));
        QVERIFY(models::Builder::findFaults(blueprint, models::shapesOf(*file)).empty());
        // With no tensors at all, the walk still comes to its end.
        QVERIFY(models::Builder::findFaults(blueprint, {}).size() > 10);
    }

    void refusesWhatItDoesNotImplement() {
        const auto refusal = [&](const char* name, const Change& change) {
            return errorOf([&] { changed(name, change); });
        };
        const std::tuple<const char*, Change, const char*> cases[] = {
            {"qwen3moe", setKey("expert_weights_norm", false), "qwen3moe.expert_weights_norm"},
            {"qwen3moe", setKey("expert_group_count", 2U), "expert_group_count is 2"},
            {"qwen3moe", setKey("expert_gating_func", 4U), "expert_gating_func is 4"},
            {"qwen3moe", setKey("expert_used_count", 99U), "expert_used_count is 99"},
            {"gemma3", setKey("attn_logit_softcapping", 50.0F), "gemma3.attn_logit_softcapping"},
            {"gemma4", setKey("attention.shared_kv_layers", 5U), "shared_kv_layers is 5"},
            {"gemma4", setList("attention.sliding_window_pattern", std::vector{1, 0}),
             "sliding_window_pattern"},
            {"granite", setKey("expert_count", 8U), "granite.expert_count is 8"},
            {"lfm2", setKey("shortconv.l_cache", 1U), "shortconv.l_cache is 1"},
            {"phi3", setKey("residual_scale", 0.5F), "phi3.residual_scale"},
            {"qwen35", setKey("ssm.state_size", 24U), "ssm.state_size is 24"},
            {"qwen35", setKey("nextn_predict_layers", 0U), "blk.4.nextn"},
            {"qwen3vl", setList("rope.dimension_sections", std::vector{2, 2, 2, 2}), "dimension_sections"},
            {"qwen4exp", setList("attention.compress_ratios", std::vector{0, 0}), "compress_ratios"},
            {"qwen4exp", setList("ple.head_offsets", std::vector{0, 53, 112, 1000}), "per_layer_token_embd"},
        };
        for (const auto& [name, change, named] : cases)
            QVERIFY2(refusal(name, change).contains(named),
                     qPrintable(refusal(name, change) + " / " + named));
    }

    void anyValueOfAnyKeyRunsOrIsRefused_data() { addFamilyRows(); }
    void anyValueOfAnyKeyRunsOrIsRefused() {
        const auto file = gguf::File::open(familyFile(currentCase()));
        const std::string architecture = file->metadata().label("general.architecture");
        const models::WeightTable shapes = models::shapesOf(*file);
        int refused = 0;
        for (const auto& [key, original] : file->metadata().entries()) {
            if (!key.starts_with(architecture + ".")) continue;
            for (const Value& value :
                 {Value::scalar(0U), Value::scalar(1U), Value::scalar(3U), Value::scalar(1U << 20),
                  Value::scalar(-1), Value::scalar(0.5F), Value::scalar<std::string>("x"),
                  Value::array(std::vector<int32_t>())}) {
                gguf::Metadata metadata = file->metadata();
                metadata.set(key, value);
                // Anything but an Error fails the test.
                refused += !errorOf([&] {
                                models::Builder::build(models::readBlueprint(metadata, architecture), shapes,
                                                       {}, {});
                            }).isEmpty();
            }
        }
        QVERIFY(refused > 40);
    }
};

QTEST_GUILESS_MAIN(FamiliesTest)
#include "families_test.moc"

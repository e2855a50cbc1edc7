#include <cmath>

#include "base/mapped_file.h"
#include "support/conversion.h"

using namespace qs;
using namespace qs::test;
using quant::Type;

namespace {

/// Each head's rows in the order 0, 8, 1, 9 and so on.
std::vector<float> interleaved(const TinyCheckpoint::Tensor& tensor) {
    const size_t columns = tensor.values.size() / tensor.shape[0];
    std::vector<float> values;
    for (size_t head = 0; head < tensor.shape[0]; head += TinyCheckpoint::headSize) {
        for (const size_t row : {0, 8, 1, 9, 2, 10, 3, 11, 4, 12, 5, 13, 6, 14, 7, 15}) {
            const float* start = &tensor.values[(head + row) * columns];
            values.insert(values.end(), start, start + columns);
        }
    }
    return values;
}

std::shared_ptr<const gguf::File> withConfig(const QByteArray& json, const char* family = "Llama") {
    TinyCheckpoint model(family);
    model.config = patched(model.config, json);
    return converted(model.files());
}

}  // namespace

class WeightsTest : public QObject {
    Q_OBJECT

private slots:
    void llamaInterleavesQueriesAndKeys() {
        TinyCheckpoint model("Qwen2");
        model.config =
            patched(model.config, R"({"architectures": ["LlamaForCausalLM"], "attention_bias": true})");
        model.addTensor("model.layers.0.self_attn.o_proj.bias", {TinyCheckpoint::width});
        model.addTensor("model.layers.1.self_attn.o_proj.bias", {TinyCheckpoint::width});
        const auto file = converted(model.files());
        const auto source = [&](const std::string& name) {
            return model.tensors.at("model.layers.1.self_attn." + name);
        };
        QVERIFY(file->problems().empty());
        QCOMPARE(valuesOf(*file, "blk.1.attn_q.weight"), interleaved(source("q_proj.weight")));
        QCOMPARE(valuesOf(*file, "blk.1.attn_k.weight"), interleaved(source("k_proj.weight")));
        QCOMPARE(valuesOf(*file, "blk.1.attn_k.bias"), interleaved(source("k_proj.bias")));
        QCOMPARE(valuesOf(*file, "blk.1.attn_v.weight"), source("v_proj.weight").values);
        QCOMPARE(valuesOf(*file, "blk.1.attn_output.bias"), source("o_proj.bias").values);
        QCOMPARE(file->find("blk.1.attn_k.weight")->shape, (std::vector<uint64_t>{64, 32}));
    }

    void qwenKeepsRowsFromAnyStorage() {
        for (const std::string family : {"Qwen2", "Qwen3"}) {
            for (const char* dtype : {"F32", "F16", "BF16"}) {
                TinyCheckpoint model(family);
                model.dtype = dtype;
                model.shards = 3;
                const auto file = converted(model.files());
                QCOMPARE(file->tensors().size(), model.tensors.size());
                QCOMPARE(valuesOf(*file, "blk.0.attn_q.weight"),
                         model.tensors.at("model.layers.0.self_attn.q_proj.weight").values);
                QCOMPARE(file->find("blk.0.attn_q.bias") != nullptr, family == "Qwen2");
                QCOMPARE(file->find("blk.0.attn_k_norm.weight") != nullptr, family == "Qwen3");
                QCOMPARE(
                    file->metadata().integer(family == "Qwen2" ? "qwen2.block_count" : "qwen3.block_count"),
                    2);
            }
        }
    }

    void tensorsLargerThanABatchStayInOrder() {
        constexpr int vocabulary = 66'000;
        TinyCheckpoint model;
        model.config["vocab_size"] = vocabulary;
        model.addTensor("model.embed_tokens.weight", {vocabulary, TinyCheckpoint::width});
        const auto file = converted(model.files(), Type::F16);
        QVERIFY(valuesOf(*file, "token_embd.weight") == model.tensors.at("model.embed_tokens.weight").values);
    }

    void eachTensorGetsItsType() {
        TinyCheckpoint model;
        model.config["intermediate_size"] = 40;
        for (auto& [name, tensor] : model.tensors) {
            auto shape = tensor.shape;
            std::replace(shape.begin(), shape.end(), TinyCheckpoint::feedForward, 40);
            model.addTensor(name, shape);
        }
        auto file = converted(model.files(), Type::Q4_0);
        QCOMPARE(file->metadata().integer("general.file_type"), 2);
        QCOMPARE(file->find("token_embd.weight")->typeName, "Q8_0");
        QCOMPARE(file->find("blk.0.ffn_up.weight")->typeName, "Q4_0");
        QCOMPARE(file->find("blk.0.ffn_down.weight")->typeName, "F16");
        QCOMPARE(file->find("output_norm.weight")->typeName, "F32");
        const auto& original = model.tensors.at("model.layers.0.mlp.up_proj.weight").values;
        const auto decoded = valuesOf(*file, "blk.0.ffn_up.weight");
        // Weights reach 0.25, so a step of Q4_0 is at most an eighth of that.
        for (size_t index = 0; index < original.size(); ++index)
            QVERIFY(std::abs(decoded[index] - original[index]) <= 0.25 / 8);

        model.addTensor("lm_head.weight", {TinyCheckpoint::vocabulary, TinyCheckpoint::width});
        file = converted(model.files(), Type::Q4_0);
        QCOMPARE(file->find("token_embd.weight")->typeName, "Q4_0");
        QCOMPARE(file->find("output.weight")->typeName, "Q8_0");
    }

    void ropeScalingInBothForms() {
        for (
            const char* json :
            {R"({"rope_theta": 7000, "rope_scaling": {"type": "yarn", "factor": 4, "original_max_position_embeddings": 512}})",
             R"({"rope_theta": null, "rope_parameters": {"rope_type": "yarn", "rope_theta": 7000, "factor": 4.0,
                  "beta_fast": 32, "original_max_position_embeddings": 512}})"}) {
            const auto file = withConfig(json);
            QCOMPARE(file->metadata().number("llama.rope.freq_base"), 7000);
            QCOMPARE(file->metadata().string("llama.rope.scaling.type"), "yarn");
            QCOMPARE(file->metadata().number("llama.rope.scaling.factor"), 4);
            QCOMPARE(file->metadata().integer("llama.rope.scaling.original_context_length"), 512);
        }
        const auto linear = withConfig(R"({"rope_scaling": {"type": "linear", "factor": 2}})");
        QCOMPARE(linear->metadata().string("llama.rope.scaling.type"), "linear");
    }

    void llama3ScalingBecomesFactors() {
        const char* json = R"({"rope_theta": 10000, "rope_scaling": {"rope_type": "llama3", "factor": 8,
            "low_freq_factor": 1, "high_freq_factor": 4, "original_max_position_embeddings": 128}})";
        const auto factors = valuesOf(*withConfig(json), "rope_freqs.weight");
        // The third frequency, 0.1, turns 2.0372 times in 128 positions: 0.34573 of the way from 1 to 4.
        const std::vector<float> expected = {1, 1, 1 / (0.34573F + 0.65427F / 8), 8, 8, 8, 8, 8};
        QCOMPARE(factors.size(), expected.size());
        for (size_t pair = 0; pair < factors.size(); ++pair)
            QVERIFY(std::abs(factors[pair] - expected[pair]) < 1e-4);
        QS_VERIFY_ERROR(withConfig(json, "Qwen2"), "rope_scaling");
    }

    void settingsAreRefusedByName_data() {
        QTest::addColumn<QByteArray>("json");
        for (const auto& [named, json] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"MambaForCausalLM", R"({"architectures": ["MambaForCausalLM"]})"},
                 {"lacks architectures", R"({"architectures": null})"},
                 {"gelu", R"({"hidden_act": "gelu"})"},
                 {"use_sliding_window", R"({"use_sliding_window": true})"},
                 {"sliding_attention", R"({"layer_types": ["full_attention", "sliding_attention"]})"},
                 {"dynamic", R"({"rope_scaling": {"type": "dynamic", "factor": 2}})"},
                 {"mscale", R"({"rope_scaling": {"type": "yarn", "factor": 2, "mscale": 0.7}})"},
                 {"beta_fast", R"({"rope_scaling": {"type": "yarn", "factor": 2, "beta_fast": 8}})"},
                 {"partial_rotary_factor", R"({"partial_rotary_factor": 0.5})"},
                 {"num_attention_heads", R"({"num_attention_heads": 0})"},
                 {"num_key_value_heads", R"({"num_key_value_heads": 3})"},
                 {"num_hidden_layers", R"({"num_hidden_layers": 4000000000})"},
                 {"hidden_size", R"({"hidden_size": "64"})"},
                 {"shape [264, 64]", R"({"vocab_size": 4000000})"},
                 {"lack the tensor lm_head.weight", R"({"tie_word_embeddings": false})"},
                 {"gate_proj.bias", R"({"mlp_bias": true})"},
                 {"model.layers.1.input_layernorm.weight has no place", R"({"num_hidden_layers": 1})"}}) {
            QTest::newRow(named) << QByteArray(json);
        }
    }

    void settingsAreRefusedByName() {
        QFETCH(QByteArray, json);
        QS_VERIFY_ERROR(withConfig(json), QTest::currentDataTag());
    }

    void otherCheckpointsAreRefusedFromTheirSettingsAlone() {
        const auto withSettings = [](const char* json) {
            return Files{
                {"config.json", fmt::format(R"({{"architectures": ["LlamaForCausalLM"], {}}})", json)}};
        };
        for (const char* method : {"gptq", "awq", "fp8", "bitsandbytes", "compressed-tensors"}) {
            const auto json = fmt::format(R"("quantization_config": {{"quant_method": "{}"}})", method);
            QS_VERIFY_ERROR(notesOn(withSettings(json.c_str())), QString("already quantized with ") + method);
        }
        QS_VERIFY_ERROR(notesOn(withSettings(R"("quantization_config": {"load_in_8bit": true})")),
                        "bitsandbytes");
        QS_VERIFY_ERROR(notesOn(withSettings(R"("quantization": {"bits": 4})")), "MLX");
        Files older = withSettings(R"("hidden_size": 64)");
        older["quantize_config.json"] = "{}";
        QS_VERIFY_ERROR(notesOn(older), "GPTQ");
        QS_VERIFY_ERROR(notesOn({{"config.json", R"({"architectures": ["GPT2LMHeadModel"]})"}}),
                        "GPT2LMHeadModel cannot be converted");
    }

    void damagedWeightsAreNamed() {
        Files files = TinyCheckpoint().files();
        const std::string whole = files["model.safetensors"];
        const auto table = [](const char* dtype, const char* shape, const char* offsets) {
            return safetensorsFile(
                fmt::format(R"({{"a": {{"dtype": "F32", "shape": [2], "data_offsets": [0, 8]}},
                "b": {{"dtype": "{}", "shape": [{}], "data_offsets": [{}]}}}})",
                            dtype, shape, offsets),
                std::string(16, '\0'));
        };
        for (const auto& [bytes, cause] : std::initializer_list<std::pair<std::string, const char*>>{
                 {"", "not a safetensors file"},
                 {"<!DOCTYPE html><html></html>", "not a safetensors file"},
                 {"version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"},
                 {whole.substr(0, 100), "cut off"},
                 {whole.substr(0, whole.size() - 1), "cut off"},
                 {safetensorsFile("{\"a\":" + std::string(100'000, '['), ""), "levels deep"},
                 {table("F32", "2", "4, 12"), "overlap"},
                 {table("F32", "2", "16, 8"), "data_offsets"},
                 {table("F32", "3", "8, 16"), "disagrees"},
                 {table("F32", "4611686018427387906", "8, 16"), "disagrees"},
                 {table("F8_E4M3", "8", "8, 16"), "F8_E4M3"}}) {
            files["model.safetensors"] = bytes;
            QS_VERIFY_ERROR(converted(files), cause);
        }
        files.erase("model.safetensors");
        QS_VERIFY_ERROR(converted(files), "neither model.safetensors");
    }

    void anIndexCannotLeaveTheFolder() {
        const Scratch scratch;
        Files files = TinyCheckpoint().files();
        const auto outside =
            scratch.write("outside.safetensors", files.extract("model.safetensors").mapped());
        for (const std::string& name : {outside.string(), std::string("../outside.safetensors")}) {
            files["model.safetensors.index.json"] = fmt::format(R"({{"weight_map": {{"a": "{}"}}}})", name);
            QS_VERIFY_ERROR(
                convert::convertFolder(writeFiles(scratch / "model", files), scratch / "out.gguf"),
                "in the same folder");
        }
    }

    void valuesBeyondTheTypeAreRefused() {
        TinyCheckpoint model;
        model.tensors.at("model.layers.1.mlp.up_proj.weight").values[5] = 131072;
        QS_VERIFY_ERROR(converted(model.files(), Type::F16), "model.layers.1.mlp.up_proj.weight");
        QCOMPARE(valuesOf(*converted(model.files(), Type::BF16), "blk.1.ffn_up.weight")[5], 131072);
    }

    void cancellingOrAWrongOutputHarmsNothing() {
        const Scratch scratch;
        const Files files = TinyCheckpoint().files();
        const auto folder = writeFiles(scratch / "model", files);
        const auto output = scratch.write("out/old.gguf", "old");
        std::stop_source source;
        const auto stopMidway = [&](const std::string&, uint64_t done, uint64_t total) {
            if (done > total / 2) source.request_stop();
        };
        QS_VERIFY_ERROR(convert::convertFolder(folder, output, Type::F16, {stopMidway, source.get_token()}),
                        "Cancelled");
        QCOMPARE(readFile(output), "old");
        QCOMPARE(std::distance(std::filesystem::directory_iterator(scratch / "out"), {}), 1);

        std::filesystem::create_symlink(folder / "model.safetensors", scratch / "link.gguf");
        QS_VERIFY_ERROR(convert::convertFolder(folder, scratch / "link.gguf"), "one of the input files");
        QVERIFY(readFile(folder / "model.safetensors") == files.at("model.safetensors"));
    }
};

QTEST_GUILESS_MAIN(WeightsTest)
#include "weights_test.moc"

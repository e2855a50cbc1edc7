// Each file in recorded/ has a checkpoint's configuration and shapes, what llama.cpp's converter made of it,
// and samples of its logits in transformers. tests/oracle/check_convert.py writes them.

#include <QJsonArray>
#include <cmath>
#include <numeric>

#include "base/mapped_file.h"
#include "base/sha256.h"
#include "support/conversion.h"
#include "support/family_models.h"

using namespace qs;
using namespace qs::test;
using quant::Type;

namespace {

/// Numbers from 0 to 127, mirrored in oracle/convert_models.py.
std::vector<float> steps(const std::string& name, size_t count) {
    const auto seed = static_cast<uint32_t>(std::stoul(sha256Of(name).substr(0, 8), nullptr, 16));
    std::vector<float> drawn(count);
    for (uint32_t index = 0; index < count; ++index) {
        const uint32_t mixed = (index + seed) * 2654435761U;
        drawn[index] = static_cast<float>((mixed ^ mixed >> 15) * 2246822519U >> 25);
    }
    return drawn;
}

std::vector<uint64_t> shapeOf(const QJsonValue& list) {
    std::vector<uint64_t> shape;
    for (const auto& size : list.toArray()) shape.push_back(size.toInteger());
    return shape;
}

QJsonObject recorded(const std::string& name) {
    return jsonObject(readFile(testFile("convert/recorded/" + name + ".json")).c_str());
}

TinyCheckpoint checkpoint(const std::string& name) {
    const QJsonObject record = recorded(name);
    TinyCheckpoint model;
    model.config = record["config"].toObject();
    model.tensors.clear();
    model.shards = 2;
    const QJsonObject shapes = record["shapes"].toObject();
    for (const QString& tensor : shapes.keys()) {
        auto& [shape, values] = model.tensors[tensor.toStdString()];
        shape = shapeOf(shapes[tensor]);
        values =
            steps(tensor.toStdString(), std::reduce(shape.begin(), shape.end(), 1ULL, std::multiplies()));
        const bool isNorm = tensor.contains("norm");
        for (float& value : values) value = isNorm ? (value + 32) / 128 : (value - 64) / 256;
    }
    return model;
}

double fingerprint(const gguf::File& file, const gguf::Tensor& tensor) {
    const std::vector<float> values = valuesOf(file, tensor.name);
    const std::vector<float> factors = steps(tensor.name, values.size());
    double sum = 0;
    for (size_t index = 0; index < values.size(); ++index)
        sum += double{values[index]} * (factors[index] - 64);
    return sum;
}

QJsonValue jsonOf(const gguf::Value& value) {
    QJsonArray list;
    for (size_t index = 0; index < value.size(); ++index) {
        if (value.holdsNumbers()) {
            list << value.number(index);
        } else if (value.elementType() == gguf::ValueType::Bool) {
            list << value.boolean(index);
        } else {
            list << QString::fromStdString(std::string(value.string(index)));
        }
    }
    return value.isArray() ? QJsonValue(list) : list.at(0);
}

}  // namespace

class FamiliesTest : public QObject {
    Q_OBJECT

private slots:
    void filesMatchTheOracles_data() {
        QTest::addColumn<QByteArray>("name");
        for (const auto& entry : std::filesystem::directory_iterator(testFile("convert/recorded"))) {
            QTest::newRow(entry.path().stem().c_str()) << QByteArray(entry.path().stem().c_str());
        }
    }

    void filesMatchTheOracles() {
        QFETCH(QByteArray, name);
        const QJsonObject record = recorded(name.toStdString());
        const auto file = converted(checkpoint(name.toStdString()).files(), Type::F16);

        const QJsonObject keys = record["keys"].toObject();
        for (const QString& key : keys.keys()) {
            const gguf::Value* value = file->metadata().find(key.toStdString());
            QVERIFY2(value && static_cast<int>(value->elementType()) == keys[key][0].toInt(),
                     qPrintable(key));
            QVERIFY2(jsonOf(*value) == keys[key][1], qPrintable(key));
        }
        const QJsonObject tensors = record["tensors"].toObject();
        QCOMPARE(file->tensors().size(), tensors.size());
        for (const gguf::Tensor& tensor : file->tensors()) {
            const QJsonArray expected = tensors[tensor.name.c_str()].toArray();
            QVERIFY2(expected.size() >= 2, tensor.name.c_str());
            QCOMPARE(tensor.typeName, expected[0].toString().toStdString());
            QCOMPARE(tensor.shape, shapeOf(expected[1]));
            // There is none for the tensor that the other converter gets wrong.
            if (expected.size() == 2) continue;
            QVERIFY2(std::abs(fingerprint(*file, tensor) - expected[2].toDouble()) < 0.002,
                     tensor.name.c_str());
        }

        constexpr int tokens = 32;
        constexpr int sampleStep = 191;
        runtime::Context context(std::make_shared<const runtime::Model>(file),
                                 {.length = tokens, .threads = 1, .outputs = tokens, .gpuLayers = 0});
        const std::vector<float> logits = allLogits(context, goldenTokens(tokens));
        const QJsonArray samples = record["logits"].toArray();
        double error = 0;
        double size = 0;
        for (int index = 0; index < samples.size(); ++index) {
            error += std::pow(logits[index * sampleStep] - samples[index].toDouble(), 2);
            size += std::pow(samples[index].toDouble(), 2);
        }
        QCOMPARE_LT(std::sqrt(error / size), 0.01);
    }

    void thePlanIsTheFile() {
        const Scratch scratch;
        for (const char* name : {"llama", "qwen3moe-fused", "qwen35"}) {
            const auto folder = writeFiles(scratch / name, checkpoint(name).files());
            for (const Type type : convert::outputTypes()) {
                const convert::Plan plan = convert::planFolder(folder, type);
                convert::convertFolder(folder, scratch / "out.gguf", type);
                const auto file = gguf::File::open(scratch / "out.gguf");
                QCOMPARE(plan.bytes, file->fileBytes());
                QCOMPARE(plan.sourceType, Type::BF16);
                QVERIFY(plan.metadata.entries() == file->metadata().entries());
                const auto facts = [](const gguf::Tensor& each) {
                    return std::tie(each.name, each.shape, each.typeId, each.type, each.typeName, each.offset,
                                    each.bytes);
                };
                QVERIFY(std::ranges::equal(plan.tensors, file->tensors(), {}, facts, facts));
            }
        }
    }

    void routersAndConvolutionsAreNeverQuantized() {
        const auto experts = converted(checkpoint("qwen3moe").files(), Type::Q4_0);
        QCOMPARE(experts->find("blk.0.ffn_gate_inp.weight")->typeName, "F32");
        QCOMPARE(experts->find("blk.0.ffn_down_exps.weight")->typeName, "Q4_0");
        const auto hybrid = converted(checkpoint("qwen35").files(), Type::Q8_0);
        QCOMPARE(hybrid->find("blk.0.ssm_conv1d.weight")->typeName, "F32");
        QCOMPARE(hybrid->find("blk.0.ssm_out.weight")->typeName, "Q8_0");
    }

    void whatIsLeftOutOrChangedIsSaid() {
        for (const auto& [name, said] : std::initializer_list<std::pair<const char*, const char*>>{
                 {"qwen35", "vision weights"},
                 {"gemma3-vision", "vision weights"},
                 {"qwen35-text", "prediction layer"},
                 {"gemma3-unusual", "query_pre_attn_scalar"}}) {
            const auto notes = notesOn(checkpoint(name).files());
            QCOMPARE(notes.size(), 1);
            QVERIFY2(notes[0].contains(said), name);
        }
        QVERIFY(notesOn(checkpoint("gemma3").files()).empty());
    }

    void theTextModelIsFoundUnderAnyWrapper() {
        const TinyCheckpoint original = checkpoint("qwen35");
        const auto expected = converted(original.files());
        TinyCheckpoint model = original;
        model.tensors.clear();
        for (const auto& [name, tensor] : original.tensors) {
            QString renamed =
                QString::fromStdString(name).replace("model.language_model.", "language_model.model.");
            model.tensors[renamed.replace("mtp.", "model.mtp.").toStdString()] = tensor;
        }
        const auto file = converted(model.files());
        for (const gguf::Tensor& tensor : expected->tensors()) {
            QVERIFY2(valuesOf(*file, tensor.name) == valuesOf(*expected, tensor.name), tensor.name.c_str());
        }
        model.tensors["model.norm.weight"] = model.tensors.at("language_model.model.norm.weight");
        QS_VERIFY_ERROR(converted(model.files()), "under two names");
    }

    void settingsAreRefusedByName() {
        struct Refusal {
            const char* name;
            const char* json;
            const char* named;
        };
        for (
            const auto& [name, json, named] : std::initializer_list<Refusal>{
                {"qwen3moe", R"({"norm_topk_prob": false})", "norm_topk_prob"},
                {"qwen3moe", R"({"mlp_only_layers": [0]})", "mlp_only_layers"},
                {"qwen3moe", R"({"decoder_sparse_step": 2})", "decoder_sparse_step"},
                {"qwen3moe", R"({"num_experts_per_tok": 5})", "num_experts_per_tok"},
                {"qwen3moe", R"({"num_experts": 5})", "shape [4, 64]"},
                {"qwen3moe-fused", R"({"moe_intermediate_size": 16})", "gate_up_proj has the shape"},
                {"qwen35-text", R"({"architectures": ["Qwen3_5MoeForCausalLM"]})",
                 "Qwen3_5MoeForCausalLM cannot"},
                {"qwen35-text", R"({"linear_value_head_dim": 32})", "linear_value_head_dim"},
                {"qwen35-text", R"({"linear_num_value_heads": 5})", "linear_num_value_heads"},
                {"qwen35-text", R"({"layer_types": ["linear_attention"]})", "layer_types"},
                {"qwen35-text", R"({"rope_parameters": {"partial_rotary_factor": 1.5}})",
                 "partial_rotary_factor"},
                {"qwen35-text", R"({"rope_parameters": {"mrope_section": [1, 2]}})", "mrope_section"},
                {"gemma3", R"({"attn_logit_softcapping": 50})", "attn_logit_softcapping"},
                {"gemma3", R"({"hidden_activation": "relu"})", "relu"},
                {"gemma3", R"({"use_bidirectional_attention": true})", "use_bidirectional_attention"},
                {"gemma3",
                 R"({"rope_parameters": {"full_attention": {}, "sliding_attention": {"rope_type": "linear"}}})",
                 "sliding_attention.rope_type"}}) {
            TinyCheckpoint model = checkpoint(name);
            model.config = patched(model.config, json);
            QS_VERIFY_ERROR(notesOn(model.files()), named);
        }
    }

    void aMissingExpertIsNamed() {
        TinyCheckpoint model = checkpoint("qwen3moe");
        model.tensors.erase("model.layers.1.mlp.experts.2.up_proj.weight");
        QS_VERIFY_ERROR(notesOn(model.files()),
                        "lack the tensor model.layers.1.mlp.experts.2.up_proj.weight");
    }
};

QTEST_GUILESS_MAIN(FamiliesTest)
#include "families_test.moc"

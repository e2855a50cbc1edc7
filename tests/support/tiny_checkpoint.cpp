#include "support/tiny_checkpoint.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <random>

#include "base/error.h"
#include "base/output_file.h"
#include "encode/encode.h"

namespace qs::test {
namespace {

std::string toText(const QJsonObject& object) {
    return QJsonDocument(object).toJson(QJsonDocument::Compact).toStdString();
}

QJsonObject byteLevelTokenizer() {
    QJsonObject vocab{{"hi", 256}, {"Ġhi", 257}};
    char16_t nextStandIn = 256;
    for (char16_t byte = 0; byte < 256; ++byte) {
        const bool visible = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
        vocab[QString(QChar(visible ? byte : nextStandIn++))] = byte;
    }
    QJsonObject tokenizer = jsonObject(R"({
        "added_tokens": [{"id": 258, "content": "<|endoftext|>", "special": true},
                         {"id": 259, "content": "<|im_start|>", "special": true},
                         {"id": 260, "content": "<|im_end|>", "special": true},
                         {"id": 261, "content": "<think>", "special": false}],
        "pre_tokenizer": {"type": "Sequence", "pretokenizers": [
            {"type": "Digits", "individual_digits": true},
            {"type": "ByteLevel", "add_prefix_space": false, "use_regex": true}]}})");
    tokenizer["model"] =
        QJsonObject{{"type", "BPE"}, {"vocab", vocab}, {"merges", QJsonArray{"h i", QJsonArray{"Ġ", "hi"}}}};
    return tokenizer;
}

}  // namespace

TinyCheckpoint::TinyCheckpoint(const std::string& family)
    : config{{"architectures", QJsonArray{QString::fromStdString(family + "ForCausalLM")}},
             {"hidden_size", width},
             {"intermediate_size", feedForward},
             {"num_attention_heads", heads},
             {"num_key_value_heads", kvHeads},
             {"head_dim", headSize},
             {"num_hidden_layers", layers},
             {"vocab_size", vocabulary},
             {"max_position_embeddings", 2048},
             {"rms_norm_eps", 1e-5},
             {"rope_theta", 50000},
             {"tie_word_embeddings", true}},
      generation{{"eos_token_id", 260}},
      tokenizer(byteLevelTokenizer()),
      tokenizerConfig{
          {"bos_token", "<|im_start|>"},
          {"eos_token", "<|im_end|>"},
          {"chat_template",
           "{% for message in messages %}<|im_start|>{{ message.role }}\n{{ message.content }}"
           "<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"}} {
    addTensor("model.embed_tokens.weight", {vocabulary, width});
    addTensor("model.norm.weight", {width});
    for (int layer = 0; layer < layers; ++layer) {
        const auto add = [&](const std::string& name, const std::vector<uint64_t>& shape, bool bias = false) {
            addTensor(fmt::format("model.layers.{}.{}.weight", layer, name), shape);
            if (bias) addTensor(fmt::format("model.layers.{}.{}.bias", layer, name), {shape[0]});
        };
        add("input_layernorm", {width});
        add("post_attention_layernorm", {width});
        add("self_attn.q_proj", {heads * headSize, width}, family == "Qwen2");
        add("self_attn.k_proj", {kvHeads * headSize, width}, family == "Qwen2");
        add("self_attn.v_proj", {kvHeads * headSize, width}, family == "Qwen2");
        add("self_attn.o_proj", {width, heads * headSize});
        add("mlp.gate_proj", {feedForward, width});
        add("mlp.up_proj", {feedForward, width});
        add("mlp.down_proj", {width, feedForward});
        if (family != "Qwen3") continue;
        add("self_attn.q_norm", {headSize});
        add("self_attn.k_norm", {headSize});
    }
}

void TinyCheckpoint::addTensor(const std::string& name, const std::vector<uint64_t>& shape) {
    std::seed_seq seed(name.begin(), name.end());
    std::mt19937 random(seed);
    const bool isNorm = name.ends_with("norm.weight");
    std::vector<float> values(shape.size() == 1 ? shape[0] : shape[0] * shape[1]);
    for (float& value : values) {
        const auto step = static_cast<float>(random() % 128);
        value = isNorm ? 0.5F + step / 128 : (step - 64) / 256;
    }
    tensors[name] = {shape, values};
}

Files TinyCheckpoint::files() const {
    const quant::TypeInfo& type = *quant::findType(dtype);
    const auto shardName = [&](size_t shard) {
        return shards == 1 ? "model.safetensors"
                           : fmt::format("model-{:05}-of-{:05}.safetensors", shard + 1, shards);
    };
    std::vector<QJsonObject> headers(shards);
    std::vector<std::string> data(shards);
    QJsonObject weightMap;
    for (const auto& [name, tensor] : tensors) {
        const size_t shard = weightMap.size() % shards;
        const auto begin = static_cast<qint64>(data[shard].size());
        data[shard].resize(begin + type.bytesFor(tensor.values.size()));
        encode::encodeRows(type.type, tensor.values, tensor.values.size(), {},
                           reinterpret_cast<uint8_t*>(&data[shard][begin]));
        QJsonArray shape;
        for (const uint64_t dimension : tensor.shape) shape << static_cast<qint64>(dimension);
        headers[shard][name.c_str()] =
            QJsonObject{{"dtype", dtype.c_str()},
                        {"shape", shape},
                        {"data_offsets", QJsonArray{begin, static_cast<qint64>(data[shard].size())}}};
        weightMap[name.c_str()] = shardName(shard).c_str();
    }

    Files result{{"config.json", toText(config)},
                 {"generation_config.json", toText(generation)},
                 {"tokenizer.json", toText(tokenizer)},
                 {"tokenizer_config.json", toText(tokenizerConfig)}};
    for (size_t shard = 0; shard < shards; ++shard) {
        result[shardName(shard)] = safetensorsFile(toText(headers[shard]), data[shard]);
    }
    if (shards > 1) result["model.safetensors.index.json"] = toText({{"weight_map", weightMap}});
    return result;
}

std::filesystem::path writeFiles(const std::filesystem::path& folder, const Files& files) {
    std::filesystem::create_directories(folder);
    for (const auto& [name, bytes] : files) writeFile(folder / name, bytes);
    return folder;
}

QJsonObject jsonObject(const char* text) {
    const QJsonDocument document = QJsonDocument::fromJson(text);
    if (!document.isObject()) qFatal("Not a JSON object: %s", text);
    return document.object();
}

std::string safetensorsFile(const std::string& header, const std::string& data) {
    const uint64_t length = header.size();
    return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

}  // namespace qs::test

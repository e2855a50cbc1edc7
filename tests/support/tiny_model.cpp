#include "support/tiny_model.h"

#include <algorithm>
#include <cmath>

#include "encode/encode.h"
#include "gguf/writer.h"

namespace qs::test {
namespace {

using gguf::Value;
using quant::Type;

double rootMeanSquare(std::span<const float> values) {
    double squares = 0;
    for (const double value : values) squares += value * value;
    return std::sqrt(squares / values.size());
}

/// Random bytes are a valid block of most formats, but only a few have scales of a useful size.
std::vector<std::vector<uint8_t>> blocksNear(const quant::TypeInfo& type, float spread,
                                             std::mt19937& random) {
    std::vector<std::vector<uint8_t>> pool;
    std::vector<uint8_t> block(type.blockBytes);
    std::vector<float> weights(type.blockSize);
    while (pool.size() < 97) {
        for (uint8_t& byte : block) byte = random();
        // Four scales would hardly ever be small together by chance.
        if (type.type == Type::NVFP4) std::for_each_n(block.begin(), 4, [](uint8_t& scale) { scale &= 15; });
        type.decode(block.data(), weights.data(), weights.size());
        const double size = rootMeanSquare(weights);
        if (size > spread / 2 && size < spread * 1.5) pool.push_back(block);
    }
    return pool;
}

void addVocabulary(gguf::Metadata& metadata, size_t size) {
    std::vector<std::string> tokens = {"<unk>", "<s>", "</s>", "<|im_start|>", "<|im_end|>"};
    std::vector<int32_t> types = {2, 3, 3, 3, 3};
    for (int byte = 0; byte < 256; ++byte) tokens.push_back(fmt::format("<0x{:02X}>", byte));
    types.resize(tokens.size(), 6);
    tokens.emplace_back("▁");
    for (char letter = '!'; letter <= '~'; ++letter) tokens.emplace_back(1, letter);
    for (char letter = 'a'; letter <= 'z'; ++letter) tokens.push_back(std::string("▁") + letter);
    tokens.insert(tokens.end(), {"th", "er"});
    while (tokens.size() < size) tokens.push_back(fmt::format("[{}]", tokens.size()));
    types.resize(tokens.size(), 1);

    metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("llama"));
    metadata.set("tokenizer.ggml.tokens", Value::array(tokens));
    metadata.set("tokenizer.ggml.token_type", Value::array(types));
    metadata.set("tokenizer.ggml.scores", Value::array(std::vector<float>(tokens.size())));
    metadata.set("tokenizer.ggml.bos_token_id", Value::scalar<uint32_t>(1));
    metadata.set("tokenizer.ggml.eos_token_id", Value::scalar<uint32_t>(2));
    metadata.set(
        "tokenizer.chat_template",
        Value::scalar<std::string>(
            "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
            "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"));
}

}  // namespace

float randomUnit(std::mt19937& random) {
    return static_cast<float>(random() >> 8) * 0x1p-23F - 1;
}

std::vector<float> randomFloats(size_t count, std::mt19937& random) {
    std::vector<float> values(count);
    for (float& value : values) value = randomUnit(random);
    return values;
}

std::vector<uint8_t> randomWeights(Type type, size_t count, float spread, std::mt19937& random) {
    const quant::TypeInfo& info = quant::info(type);
    std::vector<uint8_t> bytes(info.bytesFor(count));
    // The golden logits rest on these types being rounded, and on the rest being random blocks.
    constexpr Type rounded[] = {Type::F32, Type::F16, Type::BF16, Type::Q8_0, Type::Q4_0};
    if (std::ranges::count(rounded, type)) {
        std::vector<float> weights = randomFloats(count, random);
        for (float& weight : weights) weight *= spread * std::sqrt(3.0F);
        encode::encodeRows(type, weights, count, {}, bytes.data());
        return bytes;
    }
    const auto pool = blocksNear(info, spread, random);
    for (auto at = bytes.begin(); at != bytes.end(); at += info.blockBytes) {
        std::copy_n(pool[random() % pool.size()].begin(), info.blockBytes, at);
    }
    return bytes;
}

double relativeError(std::span<const float> actual, std::span<const float> expected) {
    if (actual.size() != expected.size()) return INFINITY;
    std::vector<float> difference(actual.size());
    std::transform(actual.begin(), actual.end(), expected.begin(), difference.begin(), std::minus());
    return rootMeanSquare(difference) / rootMeanSquare(expected);
}

TinyModel::TinyModel(const TinyShape& shape) {
    const std::string prefix = shape.architecture + ".";
    metadata.set("general.architecture", Value::scalar(shape.architecture));
    metadata.set("general.name", Value::scalar("Tiny " + shape.architecture));
    for (const auto& [key, count] : {std::pair("block_count", shape.layers),
                                     {"context_length", shape.context},
                                     {"embedding_length", shape.width},
                                     {"feed_forward_length", shape.feedForward},
                                     {"attention.head_count", shape.heads},
                                     {"attention.head_count_kv", shape.kvHeads},
                                     {"attention.key_length", shape.headSize},
                                     {"attention.value_length", shape.headSize}}) {
        metadata.set(prefix + key, Value::scalar(count));
    }
    metadata.set(prefix + "attention.layer_norm_rms_epsilon", Value::scalar(1e-5F));
    const uint32_t tokens = vocabulary + shape.extraTokens;
    addVocabulary(metadata, tokens);

    const auto addMatrix = [&](const std::string& name, uint64_t columns, uint64_t rows) {
        tensors.push_back({name + ".weight",
                           {columns, rows},
                           shape.type,
                           randomWeights(shape.type, columns * rows, 1 / std::sqrt(columns), random)});
    };
    const uint32_t queries = shape.heads * shape.headSize;
    const uint32_t keys = shape.kvHeads * shape.headSize;
    addMatrix("token_embd", shape.width, tokens);
    for (uint32_t layer = 0; layer < shape.layers; ++layer) {
        const std::string block = fmt::format("blk.{}.", layer);
        addVector(block + "attn_norm.weight", shape.width, 1);
        for (const auto& [name, rows] : {std::pair("attn_q", queries), {"attn_k", keys}, {"attn_v", keys}}) {
            addMatrix(block + name, shape.width, rows);
            if (shape.architecture == "qwen2") addVector(block + name + ".bias", rows, 0);
        }
        if (shape.architecture == "qwen3") {
            addVector(block + "attn_q_norm.weight", shape.headSize, 1);
            addVector(block + "attn_k_norm.weight", shape.headSize, 1);
        }
        addMatrix(block + "attn_output", queries, shape.width);
        addVector(block + "ffn_norm.weight", shape.width, 1);
        addMatrix(block + "ffn_gate", shape.width, shape.feedForward);
        addMatrix(block + "ffn_up", shape.width, shape.feedForward);
        addMatrix(block + "ffn_down", shape.feedForward, shape.width);
    }
    addVector("output_norm.weight", shape.width, 1);
    if (shape.architecture != "llama") return;
    addMatrix("output", shape.width, tokens);
    // Logits of 0 keep the control tokens out of the likeliest few.
    std::fill_n(tensors.back().bytes.begin(), quant::info(shape.type).bytesFor(shape.width) * (turnEnd + 1),
                0);
}

TinyTensor& TinyModel::tensor(const std::string& name) {
    return *std::find_if(tensors.begin(), tensors.end(),
                         [&](const TinyTensor& entry) { return entry.name == name; });
}

void TinyModel::addVector(const std::string& name, uint64_t size, float mean) {
    std::vector<float> values = randomFloats(size, random);
    for (float& value : values) value = mean + value / 2;
    const auto* bytes = reinterpret_cast<const uint8_t*>(values.data());
    tensors.push_back({name, {size}, Type::F32, {bytes, bytes + size * sizeof(float)}});
}

std::filesystem::path TinyModel::write(const std::filesystem::path& path) const {
    gguf::Writer writer(metadata);
    for (const TinyTensor& entry : tensors) {
        writer.addTensor(entry.name, entry.shape, entry.type, [&](const auto& sink) { sink(entry.bytes); });
    }
    writer.write(path);
    return path;
}

}  // namespace qs::test

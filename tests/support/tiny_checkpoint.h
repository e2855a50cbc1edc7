#pragma once

#include <QJsonObject>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace qs::test {

/// File contents by name.
using Files = std::map<std::string, std::string>;

/// A runnable Hugging Face model with seeded random weights, a byte-level vocabulary and a ChatML template.
/// Change any part before asking for its files.
struct TinyCheckpoint {
    static constexpr int width = 64;
    static constexpr int feedForward = 96;
    static constexpr int heads = 4;
    static constexpr int kvHeads = 2;
    static constexpr int headSize = 16;
    static constexpr int layers = 2;
    /// 256 bytes, the merges "hi" and " hi", <|endoftext|>, <|im_start|>, <|im_end|>, <think> and two unused.
    static constexpr int vocabulary = 264;

    struct Tensor {
        std::vector<uint64_t> shape;
        std::vector<float> values;  ///< Exact in F16 and BF16 alike.
    };

    /// `family` is "Llama", "Qwen2" or "Qwen3".
    explicit TinyCheckpoint(const std::string& family = "Llama");

    void addTensor(const std::string& name, const std::vector<uint64_t>& shape);
    Files files() const;

    QJsonObject config;
    QJsonObject generation;
    QJsonObject tokenizer;
    QJsonObject tokenizerConfig;
    std::map<std::string, Tensor> tensors;
    std::string dtype = "BF16";
    size_t shards = 1;
};

/// Makes the folder and returns it.
std::filesystem::path writeFiles(const std::filesystem::path& folder, const Files& files);

QJsonObject jsonObject(const char* text);

/// A safetensors file from its JSON header and its data.
std::string safetensorsFile(const std::string& header, const std::string& data);

}  // namespace qs::test

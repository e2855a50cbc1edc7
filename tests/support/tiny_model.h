#pragma once

#include <filesystem>
#include <random>

#include "gguf/metadata.h"
#include "quant/types.h"

namespace qs::test {

/// Uniform in [-1, 1), from the generator's raw bits so that it is the same with any standard library.
float randomUnit(std::mt19937& random);
std::vector<float> randomFloats(size_t count, std::mt19937& random);

/// `count` finite weights of any weight type, with a root mean square near `spread`.
std::vector<uint8_t> randomWeights(quant::Type type, size_t count, float spread, std::mt19937& random);

/// |actual - expected| / |expected|.
double relativeError(std::span<const float> actual, std::span<const float> expected);

struct TinyTensor {
    std::string name;
    std::vector<uint64_t> shape;
    quant::Type type;
    std::vector<uint8_t> bytes;
};

struct TinyShape {
    std::string architecture = "llama";
    quant::Type type = quant::Type::Q8_0;
    uint32_t layers = 2;
    uint32_t width = 256;
    uint32_t feedForward = 512;
    uint32_t heads = 4;
    uint32_t kvHeads = 2;
    uint32_t headSize = 64;
    uint32_t context = 2048;
    uint32_t extraTokens = 0;
};

/// A runnable chat model with seeded random weights, a SentencePiece vocabulary and a ChatML template.
/// Its replies are gibberish that seldom ends by itself. Change the members to make a faulty file.
struct TinyModel {
    explicit TinyModel(const TinyShape& shape = {});

    TinyTensor& tensor(const std::string& name);
    void addVector(const std::string& name, uint64_t size, float mean);
    std::filesystem::path write(const std::filesystem::path& path) const;

    static constexpr int vocabulary = 384;
    static constexpr int turnStart = 3;
    static constexpr int turnEnd = 4;

    gguf::Metadata metadata;
    std::vector<TinyTensor> tensors;
    std::mt19937 random{1};
};

}  // namespace qs::test

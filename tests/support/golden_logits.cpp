// Each line of golden_logits.txt holds a case's name, llama.cpp's error batched and token by token, and
// samples of the logits from float32 transformers. oracle/check_logits.py writes it.

#include "support/golden_logits.h"

#include <fstream>
#include <sstream>

#include "support/support.h"
#include "support/tiny_model.h"

namespace qs::test {
namespace {

constexpr int tokenCount = 70;
constexpr size_t sampleCount = 128;
constexpr size_t sampleStep = 209;

}  // namespace

GoldenLogits::GoldenLogits(const std::string& name) {
    std::ifstream file(testFile("runtime/golden_logits.txt"));
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with(name + " ")) continue;
        std::istringstream fields(line.substr(name.size()));
        fields >> batchedError_ >> singleError_;
        for (float value = 0; fields >> value;) samples_.push_back(value);
    }
    if (samples_.size() != sampleCount) throw Error("No logits are on record for {}.", name);
}

runtime::ContextOptions GoldenLogits::options(int batch) {
    return {.length = tokenCount, .batch = batch, .threads = 1, .outputs = batch, .gpuLayers = 0};
}

std::string GoldenLogits::fault(runtime::Context& context) const {
    std::vector<int32_t> tokens(tokenCount);
    for (int position = 0; position < tokenCount; ++position) tokens[position] = (7 + 53 * position) % 384;
    std::vector<float> logits;
    context.feed(tokens, 0, runtime::Context::Outputs::All,
                 [&](int, std::span<float> rows) { logits.insert(logits.end(), rows.begin(), rows.end()); });
    std::vector<float> samples(sampleCount);
    for (size_t index = 0; index < sampleCount; ++index) samples[index] = logits.at(index * sampleStep);

    const double error = relativeError(samples, samples_);
    const double peerError = context.limits().batch == 1 ? singleError_ : batchedError_;
    if (error <= 1.5 * peerError + 0.004) return {};
    return fmt::format("{} Batch {}: {} against llama.cpp's {}", context.setup().describe(),
                       context.limits().batch, error, peerError);
}

}  // namespace qs::test

// Each line of a record holds a case's name, llama.cpp's error batched and token by token, and samples of the
// logits from float32 transformers. oracle/check_logits.py and oracle/check_families.py write them.

#include "support/golden_logits.h"

#include <fstream>
#include <sstream>

#include "support/family_models.h"
#include "support/support.h"

namespace qs::test {

GoldenLogits::GoldenLogits(const std::string& name, const GoldenRecord& record) : record_(record) {
    std::ifstream file(testFile(record.file));
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with(name + " ")) continue;
        std::istringstream fields(line.substr(name.size()));
        fields >> batchedError_ >> singleError_;
        for (float value = 0; fields >> value;) samples_.push_back(value);
    }
    if (samples_.size() != record.samples) throw Error("No logits are on record for {}.", name);
}

runtime::ContextOptions GoldenLogits::options(int batch) const {
    return {.length = record_.tokens, .batch = batch, .threads = 1, .outputs = batch, .gpuLayers = 0};
}

std::string GoldenLogits::fault(runtime::Context& context) const {
    return judge(allLogits(context, goldenTokens(record_.tokens)), context);
}

std::string GoldenLogits::faultAfterRewinds(runtime::Context& context) const {
    const std::vector<int32_t> tokens = goldenTokens(record_.tokens);
    std::vector<float> logits;
    int position = 0;
    for (const int turn : {record_.tokens / 5, record_.tokens / 2, record_.tokens}) {
        if (context.rewind(position) != position) return fmt::format("It cannot go back to {}", position);
        const auto part = allLogits(context, std::span(tokens).first(turn).subspan(position), position);
        logits.insert(logits.end(), part.begin(), part.end());
        context.markTurn(position = turn);
        context.feed(std::span(tokens).first(record_.tokens - turn), turn);
    }
    return judge(logits, context);
}

std::string GoldenLogits::judge(const std::vector<float>& logits, const runtime::Context& context) const {
    std::vector<float> samples(record_.samples);
    for (size_t index = 0; index < samples.size(); ++index) samples[index] = logits.at(index * record_.step);

    const double error = relativeError(samples, samples_);
    const double peerError = context.limits().batch == 1 ? singleError_ : batchedError_;
    if (error <= 1.5 * peerError + 0.004) return {};
    return fmt::format("{} Batch {}: {} against llama.cpp's {}", context.setup().describe(),
                       context.limits().batch, error, peerError);
}

}  // namespace qs::test

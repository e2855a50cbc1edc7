// Compares each encoder's error and speed with llama.cpp's, on one thread, and prints Markdown.
//
//     encode_bench LIBGGML_BASE MODEL IMATRIX [TYPE...]
//
// It takes some rows of each of the model's matrices, and fails if an error is more than 1% above the peer's.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "base/error.h"
#include "base/shared_library.h"
#include "quantize/importance.h"
#include "support/encoding.h"

using namespace qs;
using quant::Type;
using test::WeightRows;

namespace {

constexpr size_t rounds = 5;
constexpr size_t rowsPerTensor = 16;

using PeerEncoder = size_t(Type type, const float* weights, void* blocks, int64_t first, int64_t rows,
                           int64_t columns, const float* importance);

std::vector<WeightRows> sampleRows(const gguf::File& model, const quantize::Importance& importance) {
    std::vector<WeightRows> samples;
    for (const gguf::Tensor& tensor : model.tensors()) {
        const quantize::InputSums* sums = importance.find(tensor);
        if (!sums || tensor.shape.size() != 2 || tensor.shape[0] % 256 != 0) continue;
        const size_t columns = tensor.shape[0];
        WeightRows sample = {columns, std::vector<float>(rowsPerTensor * columns), sums->means()};
        for (size_t row = 0; row < rowsPerTensor; ++row) {
            model.decode(tensor, row * tensor.shape[1] / rowsPerTensor * columns,
                         std::span(sample.weights).subspan(row * columns, columns));
        }
        samples.push_back(std::move(sample));
    }
    if (samples.size() < rounds) throw Error("Too few matrices have importance and rows of whole blocks.");
    return samples;
}

struct Outcome {
    double errorRatio;
    double ourSeconds;
    double peerSeconds;
};

template <class Work>
double processorSeconds(Work work) {
    const std::clock_t start = std::clock();
    work();
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

Outcome race(PeerEncoder* peer, Type type, const WeightRows& given, bool withImportance) {
    const WeightRows rows = withImportance ? given : given.withoutImportance();
    // The peer refuses these two types without importance.
    const std::vector<float> even(rows.columns, 1);
    const float* importance = type == Type::IQ2_XXS || type == Type::IQ2_XS ? even.data() : nullptr;
    if (withImportance) importance = rows.importance.data();
    std::vector<uint8_t> ours(quant::info(type).bytesFor(rows.weights.size()));
    std::vector<uint8_t> theirs = ours;
    const double ourSeconds = processorSeconds(
        [&] { encode::encodeRows(type, rows.weights, rows.columns, rows.importance, ours.data()); });
    const double peerSeconds = processorSeconds([&] {
        peer(type, rows.weights.data(), theirs.data(), 0, rows.weights.size() / rows.columns, rows.columns,
             importance);
    });
    return {rows.errorOf(type, ours) / rows.errorOf(type, theirs), ourSeconds, peerSeconds};
}

/// Returns the highest ratio of errors.
double printRow(PeerEncoder* peer, Type type, const std::vector<WeightRows>& samples, bool withImportance) {
    // Going first, this also lets both sides build their tables.
    std::mt19937 random(1);
    const double heavyTailed =
        race(peer, type, test::heavyTailedRows(64, 2048, random), withImportance).errorRatio;
    double mean = 0;
    double worst = 0;
    double seconds = 0;
    size_t weights = 0;
    std::vector<double> speeds;
    for (size_t round = 0; round < rounds; ++round) {
        double ours = 0;
        double theirs = 0;
        for (size_t at = round; at < samples.size(); at += rounds) {
            const Outcome outcome = race(peer, type, samples[at], withImportance);
            mean += outcome.errorRatio / samples.size();
            worst = std::max(worst, outcome.errorRatio);
            ours += outcome.ourSeconds;
            theirs += outcome.peerSeconds;
            weights += samples[at].weights.size();
        }
        seconds += ours;
        speeds.push_back(theirs / ours);
    }
    std::ranges::sort(speeds);
    fmt::print("| {} | {} | {:.3f} | {:.3f} | {:.3f} | {:.2f} | {:.1f}x ({:.1f} to {:.1f}) |\n",
               quant::info(type).name, withImportance ? "Yes" : "No", mean, worst, heavyTailed,
               1e9 * seconds / weights, speeds[rounds / 2], speeds.front(), speeds.back());
    return std::max(worst, heavyTailed);
}

}  // namespace

int main(int count, char** arguments) try {
    if (count < 4) throw Error("Usage: encode_bench LIBGGML_BASE MODEL IMATRIX [TYPE...]");
    auto* peer = reinterpret_cast<PeerEncoder*>(findSystemFunction(arguments[1], "ggml_quantize_chunk"));
    if (!peer) throw Error("{} is not llama.cpp's libggml-base.", arguments[1]);
    const auto samples = sampleRows(*gguf::File::open(arguments[2]), quantize::readImportance(arguments[3]));
    const std::vector<std::string_view> wanted(arguments + 4, arguments + count);

    fmt::print("| Type | Importance | Error | Worst matrix | Heavy tails | ns a weight | Speed |\n");
    fmt::print("|---|---|--:|--:|--:|--:|--:|\n");
    double worst = 0;
    for (const Type type : test::encodableBlockTypes()) {
        if (!wanted.empty() && !std::ranges::contains(wanted, quant::info(type).name)) continue;
        for (const bool withImportance : {false, true})
            worst = std::max(worst, printRow(peer, type, samples, withImportance));
    }
    return worst <= 1.01 ? 0 : 1;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}

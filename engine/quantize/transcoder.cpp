#include "quantize/transcoder.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "analysis/tensor_reader.h"
#include "base/arithmetic.h"
#include "cpu/dispatch.h"
#include "encode/encode.h"

namespace qs::quantize {
namespace {

/// A run is decoded once and stays in the cache while every encoder reads it.
constexpr uint64_t shortestRun = 1 << 14;
constexpr uint64_t shortestPiece = 1 << 18;
/// The encoders take this many weights at once.
constexpr uint64_t batchWeights = 4096;
constexpr uint64_t longestRow = 1 << 22;
/// Every type but F32 and BF16 keeps its weights or its scales as halves.
constexpr float largestHalf = 65504;

quant::Unpack decoderOf(const quant::TypeInfo& type) {
    const cpu::FormatKernels* format = cpu::findFormat(analysis::kernels(), type.type);
    return format ? format->decode : type.decode;
}

double sumSquares(std::span<const float> weights) {
    return analysis::kernels()
        .sumPairs(weights.data(), weights.data(), static_cast<int>(weights.size()))
        .squaresA;
}

double sumSquaredErrors(std::span<const float> weights, const quant::TypeInfo& type, const uint8_t* blocks) {
    thread_local std::vector<float> decoded;
    decoded.resize(weights.size());
    decoderOf(type)(blocks, decoded.data(), weights.size());
    return analysis::kernels()
        .sumPairs(weights.data(), decoded.data(), static_cast<int>(weights.size()))
        .squaredErrors;
}

}  // namespace

Transcoder::Transcoder(const gguf::File& file, const gguf::Tensor& tensor,
                       const std::vector<Encoding>& encodings)
    : file_(file), tensor_(tensor), columns_(tensor.type->blockSize), matrixWeights_(tensor.elements()) {
    for (const auto& [type, importance] : encodings) {
        targets_.push_back({&quant::info(type), importance ? importance->means() : std::vector<float>()});
        if (type == tensor.type->type || tensor.elements() == 0) continue;
        // A copy needs no rows.
        columns_ = tensor.shape.at(0);
        matrixWeights_ = columns_ * tensor.shape.at(1);
    }
    if (columns_ > longestRow) {
        throw Error("The rows of the tensor {} hold {} weights, and at most {} can be quantized.",
                    tensor.name, columns_, longestRow);
    }
    const uint64_t wholeBatches = std::lcm(columns_, batchWeights);
    runWeights_ = roundUp(shortestRun, wholeBatches <= shortestPiece ? wholeBatches : columns_);
}

uint64_t Transcoder::pieceWeights() const {
    return roundUp(shortestPiece, runWeights_);
}

void Transcoder::checkRange(std::span<const float> weights, uint64_t first) const {
    // One quick sum clears nearly every run.
    const float squares =
        analysis::kernels().dot(weights.data(), weights.data(), static_cast<int>(weights.size()));
    if (squares <= largestHalf * largestHalf) return;
    const auto narrow = std::ranges::find_if(targets_, [&](const Target& target) {
        return target.type != tensor_.type && target.type->type != quant::Type::F32 &&
               target.type->type != quant::Type::BF16;
    });
    for (const auto [index, weight] : std::views::enumerate(weights)) {
        if (!std::isfinite(weight)) {
            throw Error("The tensor {} holds {} at weight {}. Download or convert the model again.",
                        tensor_.name, std::isnan(weight) ? "NaN" : "Inf", first + index);
        }
        if (narrow != targets_.end() && std::abs(weight) > largestHalf) {
            throw Error("The tensor {} holds {}, which is too large for {}. Override its type with BF16.",
                        tensor_.name, weight, narrow->type->name);
        }
    }
}

void Transcoder::encodeRun(const Target& target, std::span<const float> weights, uint64_t first,
                           uint8_t* blocks) const {
    std::span<const float> importance = target.importance;
    if (!importance.empty()) importance = importance.subspan(first / matrixWeights_ * columns_, columns_);
    encode::encodeRows(target.type->type, weights, columns_, importance, blocks);
}

void Transcoder::convert(Piece& piece) const {
    const quant::TypeInfo& own = *tensor_.type;
    std::span<const uint8_t> source =
        file_.data(tensor_).subspan(own.bytesFor(piece.first), own.bytesFor(piece.count));
    if (file_.bigEndian()) source = piece.swapped = file_.copyBlocks(tensor_, piece.first, piece.count);

    if (piece.results.size() < targets_.size()) piece.results.resize(targets_.size());
    for (const auto& [target, result] : std::views::zip(targets_, piece.results)) {
        const quant::TypeInfo& type = *target.type;
        const uint64_t bytes = &type == &own ? 0 : type.bytesFor(piece.count);
        if (result.buffer.size() < bytes) result.buffer.resize(bytes);
        result.bytes = &type == &own ? source : std::span(result.buffer).first(bytes);
        result.squaredErrors = 0;
    }

    piece.squares = 0;
    const quant::Unpack decode = decoderOf(own);
    thread_local std::vector<float> weights;
    for (uint64_t done = 0; done < piece.count; done += weights.size()) {
        const uint64_t first = piece.first + done;
        // Each expert has its own importance, so a run ends with its matrix.
        weights.resize(std::min({runWeights_, piece.count - done, matrixWeights_ - first % matrixWeights_}));
        decode(source.data() + own.bytesFor(done), weights.data(), weights.size());
        checkRange(weights, first);
        const double sampled = static_cast<double>(piece.count) / static_cast<double>(weights.size());
        if (done == 0) piece.squares = sampled * sumSquares(weights);
        for (const auto& [target, result] : std::views::zip(targets_, piece.results)) {
            if (target.type == &own) continue;
            uint8_t* blocks = result.buffer.data() + target.type->bytesFor(done);
            encodeRun(target, weights, first, blocks);
            if (done == 0) result.squaredErrors = sampled * sumSquaredErrors(weights, *target.type, blocks);
        }
    }
}

}  // namespace qs::quantize

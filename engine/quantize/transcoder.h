#pragma once

// One tensor into all the types that are wanted of it, a piece at a time.

#include "gguf/file.h"
#include "quantize/importance.h"

namespace qs::quantize {

struct Encoding {
    quant::Type type = quant::Type::F32;
    const InputSums* importance = nullptr;

    bool operator==(const Encoding&) const = default;
};

/// Some whole rows, and what became of them. Its buffers serve one piece after another.
struct Piece {
    struct Result {
        std::span<const uint8_t> bytes;  ///< In `buffer`, or in the source's mapping for a copy.
        std::vector<uint8_t> buffer;
        double squaredErrors = 0;  ///< Estimated from the piece's first rows, as `squares` is.
    };

    uint64_t first = 0;  ///< In weights.
    uint64_t count = 0;
    std::vector<Result> results;  ///< One for each encoding.
    double squares = 0;
    std::vector<uint8_t> swapped;
};

/// Immutable, so threads may share it.
class Transcoder {
public:
    /// An encoding with the tensor's own type is a copy.
    Transcoder(const gguf::File& file, const gguf::Tensor& tensor, const std::vector<Encoding>& encodings);

    /// The length of every piece but the last.
    uint64_t pieceWeights() const;
    /// Fills in the results. Throws for weights that are not finite, or too large for a type.
    void convert(Piece& piece) const;

private:
    struct Target {
        const quant::TypeInfo* type;
        std::vector<float> importance;
    };

    void checkRange(std::span<const float> weights, uint64_t first) const;
    void encodeRun(const Target& target, std::span<const float> weights, uint64_t first,
                   uint8_t* blocks) const;

    const gguf::File& file_;
    const gguf::Tensor& tensor_;
    std::vector<Target> targets_;
    uint64_t columns_;
    uint64_t matrixWeights_;
    uint64_t runWeights_;
};

}  // namespace qs::quantize

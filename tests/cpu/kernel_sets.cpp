// Compares every kernel of the vector sets with the scalar one. It uses only the standard library, so that it
// can be built for ARM as well.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <functional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "base/arithmetic.h"
#include "base/half.h"
#include "cpu/dispatch.h"
#include "quant/weight_formats.h"

using namespace qs;
using cpu::KernelSet;

namespace {

using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;

struct Case {
    std::string name;
    double tolerance;
    /// Every set gets a generator in the same state.
    std::function<Floats(const KernelSet& kernels, std::mt19937& random)> run;
};

struct alignas(64) Line {
    uint8_t bytes[64];
};

Floats randomFloats(size_t count, std::mt19937& random, float limit = 1) {
    Floats values(count);
    for (float& value : values) value = limit * (static_cast<float>(random() >> 8) * 0x1p-23F - 1);
    return values;
}

/// Random blocks of about the same size, so that none hides the errors of another.
Bytes randomBlocks(const quant::Layout& layout, quant::Unpack decode, size_t count, std::mt19937& random) {
    std::vector<Bytes> pool;
    for (Floats weights(layout.blockSize); pool.size() < 23;) {
        Bytes block(layout.blockBytes);
        for (uint8_t& byte : block) byte = static_cast<uint8_t>(random());
        decode(block.data(), weights.data(), weights.size());
        if (std::ranges::all_of(weights, [](float weight) { return std::abs(weight) < 16; }) &&
            std::ranges::any_of(weights, [](float weight) { return std::abs(weight) > 1; }))
            pool.push_back(block);
    }
    Bytes blocks;
    for (size_t at = 0; at < count; at += layout.blockSize) {
        const Bytes& block = pool[random() % pool.size()];
        blocks.insert(blocks.end(), block.begin(), block.end());
    }
    return blocks;
}

Floats multiply(const cpu::FormatKernels& format, const Bytes& weights, int rows, int columns, int tokens,
                std::mt19937& random) {
    const cpu::MatrixKernel& kernel = tokens <= cpu::smallBatch ? format.small : format.large;
    const size_t stride = static_cast<size_t>(tokens) * kernel.input->spanBytes;
    std::vector<Line> input(divideUp(divideUp(columns, kernel.input->spanColumns) * stride, sizeof(Line)));
    std::vector<Line> scratch(cpu::panelScratchBytes / sizeof(Line));
    auto* spans = reinterpret_cast<uint8_t*>(input.data());
    for (int token = 0; token < tokens; ++token)
        kernel.input->prepare(randomFloats(columns, random).data(), columns,
                              spans + token * kernel.input->spanBytes, stride);
    const size_t width = roundUp(rows, cpu::panelRows);
    Floats out(tokens * width);
    kernel.multiply({weights.data(), weights.data() + weights.size(), weights.size() / rows, rows, columns,
                     spans, tokens, out.data(), width, reinterpret_cast<uint8_t*>(scratch.data())});
    for (size_t at = 0; at < out.size(); ++at) out[at] = std::cmp_less(at % width, rows) ? out[at] : 0;
    return out;
}

void addFormat(const quant::Layout& layout, size_t index, std::vector<Case>& cases) {
    constexpr int rows = 35;
    // More spans than are unpacked ahead, and a short last one where the blocks allow it.
    const int columns = roundUp(2341, layout.blockSize);
    const auto weights = [=](std::mt19937& random) {
        return randomBlocks(layout, cpu::scalarKernels.formats[index].decode, rows * columns, random);
    };
    cases.push_back(
        {std::string("decoding ") + layout.name, 0, [=](const KernelSet& kernels, std::mt19937& random) {
             Floats out(columns);
             kernels.formats[index].decode(weights(random).data(), out.data(), out.size());
             return out;
         }});
    for (const int tokens : {1, 3, 12}) {
        cases.push_back({layout.name + (" times " + std::to_string(tokens)), 2e-5,
                         [=](const KernelSet& kernels, std::mt19937& random) {
                             return multiply(kernels.formats[index], weights(random), rows, columns, tokens,
                                             random);
                         }});
    }
}

template <class... Formats>
void addFormats(quant::FormatList<Formats...> /*formats*/, std::vector<Case>& cases) {
    size_t index = 0;
    (addFormat(Formats::layout, index++, cases), ...);
}

Floats attend(const KernelSet& kernels, int bits, int rows, std::mt19937& random) {
    constexpr int width = 96;
    constexpr int tiles = 3;
    const size_t codeBytes = cpu::keyTile * width * bits / 8;
    const size_t tileBytes = codeBytes + (bits < 16 ? 2 * cpu::keyTile * width / graph::cacheBlock : 0);
    std::vector<uint16_t> cache(tiles * tileBytes);
    for (size_t at = 0; at < cache.size(); ++at) {
        const bool isCodes = bits < 16 && 2 * at % tileBytes < codeBytes;
        cache[at] = isCodes ? random() : floatToHalf(randomFloats(1, random, bits == 8 ? 0.01F : 0.3F)[0]);
    }
    auto* bytes = reinterpret_cast<uint8_t*>(cache.data());
    const Floats queries = randomFloats(rows * width, random);
    std::vector<int> limits(rows);
    for (int& limit : limits) limit = 150 + static_cast<int>(random() % 42);
    Floats out(rows * (width + 2));
    Floats scratch(rows * 16);
    kernels.attend({queries.data(),
                    limits.data(),
                    rows,
                    140,
                    rows % 2 ? 0.0F : 5.0F,
                    nullptr,
                    0,
                    0,
                    {bytes, tileBytes, bits, width, tiles},
                    {bytes + tiles * tileBytes, tileBytes, bits, width, tiles},
                    0,
                    tiles * cpu::keyTile,
                    out.data(),
                    &out[rows * width],
                    &out[rows * (width + 1)],
                    scratch.data()});
    return out;
}

void addAttention(std::vector<Case>& cases) {
    for (const int bits : {16, 8, 4}) {
        for (const int rows : {1, 2, 3, 11}) {
            cases.push_back({"attention of " + std::to_string(rows) + " to bits of " + std::to_string(bits),
                             1e-5, [=](const KernelSet& kernels, std::mt19937& random) {
                                 return attend(kernels, bits, rows, random);
                             }});
        }
    }
    cases.push_back({"cache coding", 1e-5, [](const KernelSet& kernels, std::mt19937& random) {
                         const graph::CacheCoding coding = {8, 60, 64, 64, 120.8F, 0.5F};
                         Floats out = randomFloats(64, random);
                         int8_t codes[graph::cacheBlock];
                         uint16_t halves[32];
                         const float scale = kernels.quantizeBlock(out.data(), coding, codes);
                         kernels.toHalves(out.data(), halves, 32);
                         kernels.hadamard(out.data(), 60, 2, coding, out.data());
                         for (const int8_t code : codes) out.push_back(static_cast<float>(code) * scale);
                         for (const uint16_t half : halves) out.push_back(halfToFloat(half));
                         return out;
                     }});
}

/// `change` works on three rows of 100 random numbers.
void addRowOp(const std::string& name, std::vector<Case>& cases,
              const std::function<void(const KernelSet& kernels, float* a, float* b, float* c)>& change) {
    cases.push_back({name, 1e-5, [=](const KernelSet& kernels, std::mt19937& random) {
                         Floats rows = randomFloats(300, random, 9);
                         change(kernels, rows.data(), &rows[100], &rows[200]);
                         return rows;
                     }});
}

void addRowOps(std::vector<Case>& cases) {
    using enum graph::Activation;
    for (const graph::Activation activation : {Plain, Silu, Sigmoid, RootSigmoid, Gelu, ClampedSilu}) {
        addRowOp("finish " + std::to_string(static_cast<int>(activation)), cases,
                 [=](auto& kernels, float* a, float* b, float* c) {
                     kernels.finish(
                         a, {.bias = c, .gate = b, .activation = activation, .softCap = 30, .residual = c}, a,
                         99);
                 });
    }
    addRowOp("norm", cases, [](auto& kernels, float* a, float* b, float* c) {
        kernels.rmsNorm(a, {b, 1e-5F, 2, c}, a, 99);
    });
    addRowOp("rotation", cases, [](auto& kernels, float* a, float* b, float* c) {
        kernels.rotate(a, c, 50, true);
        kernels.rotate(b, c, 50, false);
    });
    addRowOp("convolution", cases, [](auto& kernels, float* a, float* b, float* c) {
        kernels.convolve({a, b, c, 33, 3, 1, nullptr, 33, true, a + 40});
    });
    addRowOp("delta rule", cases, [](auto& kernels, float* a, float* b, float* c) {
        kernels.applyDeltaRule({a, a + 2, a + 4, b, 2, 48, 0.9F, 0.5F, c});
    });
    addRowOp("sums", cases, [](auto& kernels, float* a, float* b, float* c) {
        c[0] = kernels.dot(a, b, 99);
        c[1] = kernels.sumExponentials(a, 99, 5);
        c[2] = static_cast<float>(kernels.sumPairs(a, b, 99).squaredErrors / 100);
        c[3] = static_cast<float>(kernels.sumSoftmaxes(a, b, 99).weightedGap);
        c[4] = static_cast<float>(kernels.measure(a, 99).squares / 100);
    });
}

double relativeError(const Floats& actual, const Floats& expected) {
    double errors = 0;
    double squares = 0;
    for (size_t at = 0; at < expected.size(); ++at) {
        errors += std::pow(actual.at(at) - expected[at], 2);
        squares += std::pow(expected[at], 2);
    }
    return std::sqrt(errors / squares);
}

}  // namespace

int main() try {
#if defined(__aarch64__)
    const std::vector sets = {&cpu::scalarKernels, &cpu::neonKernels};
#else
    const std::vector sets = cpu::usableKernelSets();
#endif
    std::vector<Case> cases;
    addFormats(quant::WeightFormats(), cases);
    addAttention(cases);
    addRowOps(cases);
    int failures = 0;
    for (const Case& each : cases) {
        const auto resultOf = [&](const KernelSet& kernels) {
            std::mt19937 random(1);
            return each.run(kernels, random);
        };
        const Floats expected = resultOf(*sets.front());
        for (const KernelSet* kernels : std::span(sets).subspan(1)) {
            const double error = relativeError(resultOf(*kernels), expected);
            if (error <= each.tolerance) continue;
            std::printf("%s, %s: an error of %g\n", kernels->name, each.name.c_str(), error);
            ++failures;
        }
    }
    std::printf("%zu cases up to %s, %d failures\n", cases.size(), sets.back()->name, failures);
    return failures > 0;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
}

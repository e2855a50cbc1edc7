#include "cpu/attention.h"

#include <cmath>

#include "base/half.h"
#include "cpu/dispatch.h"
#include "support/op_bench.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using Floats = std::vector<float>;

namespace {

/// Random queries, keys and values for a whole sequence. Keys and values are exact in f16.
struct Sequence {
    Sequence(graph::AttentionShape sizes, size_t tokens, std::mt19937& random)
        : shape(sizes),
          length(static_cast<int>(tokens)),
          queries(test::randomFloats(tokens * shape.heads * shape.keySize, random)),
          keys(test::randomFloats(tokens * shape.kvHeads * shape.keySize, random)),
          values(test::randomFloats(tokens * shape.kvHeads * shape.valueSize, random)) {
        for (Floats* cached : {&keys, &values}) {
            for (float& value : *cached) value = halfToFloat(floatToHalf(value));
        }
    }

    /// The plain definition, for the tokens from `first` on.
    Floats expected(int first) const {
        Floats out;
        for (int index = first * shape.heads; index < length * shape.heads; ++index) {
            const int kvHead = index % shape.heads / (shape.heads / shape.kvHeads);
            std::vector<double> mixed(shape.valueSize);
            double total = 0;
            for (int position = 0; position <= index / shape.heads; ++position) {
                const size_t slot = position * shape.kvHeads + kvHead;
                const float* query = &queries[index * shape.keySize];
                const double weight = std::exp(scale * std::inner_product(query, query + shape.keySize,
                                                                          &keys[slot * shape.keySize], 0.0));
                total += weight;
                for (int d = 0; d < shape.valueSize; ++d)
                    mixed[d] += weight * values[slot * shape.valueSize + d];
            }
            for (const double value : mixed) out.push_back(static_cast<float>(value / total));
        }
        return out;
    }

    /// Runs the tokens before `first` as one batch, and gives the results of the rest as another.
    Floats computed(const cpu::KernelSet& kernels, int first) const {
        const graph::Attention op = {0, 0, 0, shape, scale};
        const graph::Limits limits = {.context = length, .sequences = 2, .batch = length};
        Pages memory(cpu::KvCache(shape, limits).bytes());
        std::fill_n(memory.data(), memory.size(), 0xFF);  // What an abandoned reply may have left.
        test::OpBench bench(kernels, cpu::attentionScratch(op, limits));
        Floats out;
        for (const auto& [begin, end] : {std::pair(0, first), {first, length}}) {
            if (begin == end) continue;
            std::vector<graph::BatchToken> tokens;
            for (int position = begin; position < end; ++position) tokens.push_back({0, 1, position});
            out.resize(tokens.size() * shape.heads * shape.valueSize);
            const cpu::AttentionData data = {tokens,
                                             &queries[begin * shape.heads * shape.keySize],
                                             &keys[begin * shape.kvHeads * shape.keySize],
                                             &values[begin * shape.kvHeads * shape.valueSize],
                                             cpu::KvCache(shape, limits, memory.data()),
                                             out.data()};
            bench.team.run([&] { cpu::runAttention(op, data, bench.workspace); });
        }
        return out;
    }

    static constexpr float scale = 0.7F;
    graph::AttentionShape shape;
    int length;
    Floats queries;
    Floats keys;
    Floats values;
};

}  // namespace

class AttentionTest : public QObject {
    Q_OBJECT

private slots:
    void matchesDefinition() {
        std::mt19937 random(3);
        for (const graph::AttentionShape shape :
             {graph::AttentionShape{1, 1, 2, 1}, {7, 1, 64, 64}, {4, 2, 100, 36}, {2, 2, 24, 144}}) {
            // Across tile, block and segment boundaries, in small and large batches.
            for (const auto& [first, length] :
                 {std::pair(0, 1), {0, 9}, {61, 67}, {30, 131}, {509, 516}, {1100, 1101}}) {
                const Sequence sequence(shape, length, random);
                const Floats expected = sequence.expected(first);
                for (const auto* kernels : cpu::usableKernelSets()) {
                    QVERIFY2(
                        test::relativeError(sequence.computed(*kernels, first), expected) < 1e-5,
                        fmt::format("{}, key size {}, {} to {}", kernels->name, shape.keySize, first, length)
                            .c_str());
                }
            }
        }
    }

    void survivesHugeScores() {
        std::mt19937 random(4);
        Sequence sequence({2, 1, 16, 16}, 200, random);
        for (float& query : sequence.queries) query *= 100;
        for (const auto* kernels : cpu::usableKernelSets()) {
            QVERIFY2(test::relativeError(sequence.computed(*kernels, 100), sequence.expected(100)) < 1e-4,
                     kernels->name);
        }
    }
};

QTEST_GUILESS_MAIN(AttentionTest)
#include "attention_test.moc"

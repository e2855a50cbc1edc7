#include "support/attention_check.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/half.h"
#include "cpu/attention.h"
#include "support/op_bench.h"
#include "support/tiny_model.h"

namespace qs::test {

using graph::BatchToken;

AttentionRun attentionOnCpu(const graph::Attention& op, const graph::Limits& limits,
                            const cpu::KernelSet& kernels, int threads) {
    const auto memory = std::make_shared<Pages>(cpu::KvCache(op, limits).bytes());
    std::fill_n(memory->data(), memory->size(), 0xFF);  // What an abandoned reply may have left.
    const auto bench = std::make_shared<OpBench>(kernels, cpu::attentionScratch(op, limits), threads);
    return [=](const AttentionBatch& batch) {
        std::vector<float> out(batch.tokens.size() * op.shape.heads * op.shape.valueSize);
        const cpu::AttentionData data = {batch.tokens,
                                         batch.queries.data(),
                                         batch.keys.data(),
                                         batch.values.data(),
                                         cpu::KvCache(op, limits, memory->data()),
                                         out.data()};
        bench->team.run([&] { cpu::runAttention(op, data, bench->workspace); });
        return out;
    };
}

std::vector<BatchToken> withRun(std::vector<BatchToken> tokens, int sequence, int position, int count) {
    for (int index = 0; index < count; ++index) tokens.push_back({0, sequence, position + index});
    return tokens;
}

void AttentionCheck::appendExact(graph::CacheType type, int size, std::vector<float>& out) {
    if (type == graph::CacheType::F16) {
        for (const float value : randomFloats(size, random_)) out.push_back(halfToFloat(floatToHalf(value)));
        return;
    }
    // Whole codes times a scale, turned back. Codes that repeat turn into zeros after their period, as the
    // padding must.
    const graph::CacheCoding coding = graph::cacheCoding(type, size);
    const int limit = 1 << (coding.bits - 1);
    for (int first = 0; first < size; first += coding.rotation) {
        const int count = std::min(coding.rotation, size - first);
        const auto period = static_cast<int>(std::bit_floor<unsigned>(count));
        std::vector<double> turned(period);
        double scale = 0;
        for (int i = 0; i < period; ++i) {
            const bool isPeak = i % graph::cacheBlock == 0;
            if (isPeak)
                scale = (random_() % 2 ? 1.0 : -1.0) * static_cast<double>(8 + random_() % 8) / 16 / limit;
            turned[i] = scale * (isPeak ? -limit : static_cast<int>(random_() % (2 * limit - 1)) - limit + 1);
        }
        for (int i = 0; i < count; ++i) {
            double sum = 0;
            for (int j = 0; j < coding.rotation; ++j)
                sum += turned[j & (period - 1)] * (std::popcount<unsigned>(i & j) % 2 ? -1 : 1);
            out.push_back(static_cast<float>(sum / std::sqrt(coding.rotation)));
        }
    }
}

AttentionBatch AttentionCheck::exactBatch(std::vector<BatchToken> tokens) {
    const graph::AttentionShape& shape = op_.shape;
    AttentionBatch batch = {std::move(tokens)};
    batch.queries = randomFloats(batch.tokens.size() * shape.heads * shape.keySize, random_);
    for (size_t vector = 0; vector < batch.tokens.size() * shape.kvHeads; ++vector) {
        appendExact(types_.keys, shape.keySize, batch.keys);
        appendExact(types_.values, shape.valueSize, batch.values);
    }
    return batch;
}

AttentionBatch AttentionCheck::naturalBatch(std::vector<BatchToken> tokens) {
    AttentionBatch batch = exactBatch(std::move(tokens));
    for (std::vector<float>* numbers : {&batch.keys, &batch.values}) {
        for (float& number : *numbers) {
            const std::vector<float> terms = randomFloats(3, random_);
            number = terms[0] + terms[1] + terms[2];
        }
    }
    for (size_t at = 3; at < batch.keys.size(); at += op_.shape.keySize) batch.keys[at] += 10;
    return batch;
}

void AttentionCheck::appendExpected(const BatchToken& token, int head, const float* query,
                                    std::vector<float>& out) {
    const graph::AttentionShape& shape = op_.shape;
    const size_t kvHead = head / (shape.heads / shape.kvHeads);
    std::vector<double> mixed(shape.valueSize);
    double total = 0;
    const int first = op_.window > 0 ? std::max(token.position + 1 - op_.window, 0) : 0;
    int zeros = token.position + 1 - first;
    for (const auto& [position, cached] : cache_[token.sequence]) {
        if (position > token.position) break;
        if (position < first) continue;
        const double score =
            op_.scale * std::inner_product(query, query + shape.keySize, &cached.keys[kvHead * shape.keySize],
                                           0.0, std::plus(), std::multiplies<double>());
        const double weight =
            std::exp(op_.softCap > 0 ? op_.softCap * std::tanh(score / op_.softCap) : score);
        total += weight;
        --zeros;
        for (int i = 0; i < shape.valueSize; ++i)
            mixed[i] += weight * cached.values[kvHead * shape.valueSize + i];
    }
    for (const double value : mixed) out.push_back(static_cast<float>(value / (total + zeros)));
}

double AttentionCheck::errorOf(const AttentionBatch& batch) {
    const size_t count = batch.tokens.size();
    const auto rowOf = [&](const std::vector<float>& all, size_t token) {
        return std::vector(all.data() + all.size() / count * token,
                           all.data() + all.size() / count * (token + 1));
    };
    for (size_t index = 0; index < count; ++index) {
        const BatchToken& token = batch.tokens[index];
        cache_[token.sequence][token.position] = {rowOf(batch.keys, index), rowOf(batch.values, index)};
    }
    std::vector<float> expected;
    for (size_t row = 0; row < count * op_.shape.heads; ++row) {
        appendExpected(batch.tokens[row / op_.shape.heads], static_cast<int>(row % op_.shape.heads),
                       &batch.queries[row * op_.shape.keySize], expected);
    }
    const double error = relativeError(run_(batch), expected);
    return std::isnan(error) ? INFINITY : error;
}

double AttentionCheck::worstOfConversations() {
    double worst = 0;
    const auto check = [&](std::vector<BatchToken> tokens) {
        worst = std::max(worst, errorOf(exactBatch(std::move(tokens))));
    };
    check(withRun({}, 1, 0, 1));
    check(withRun({}, 1, 1, 130));
    check(withRun({}, 1, 131, 3));
    check(withRun(withRun(withRun({}, 2, 0, 5), 1, 134, 6), 0, 0, 1));

    AttentionBatch abandoned = exactBatch(withRun({}, 1, 61, 139));
    std::fill(abandoned.keys.begin(), abandoned.keys.end(), NAN);
    std::fill(abandoned.values.begin(), abandoned.values.end(), NAN);
    run_(abandoned);
    check(withRun({}, 1, 60, 1));
    check(withRun({}, 1, 61, 70));
    check(withRun(withRun({}, 1, 131, 1), 2, 3, 1));
    return worst;
}

double AttentionCheck::worstOfALongText() {
    double worst = 0;
    for (int position = 0; position < 1200;) {
        for (const int count : {100, 1, 93, 7, 100, 12}) {
            worst = std::max(worst, errorOf(exactBatch(withRun({}, 0, position, count))));
            position += count;
        }
    }
    return worst;
}

bool AttentionCheck::confinesNan(int tokens, int spoiled) {
    AttentionBatch batch = exactBatch(withRun({}, 0, 0, tokens));
    const size_t width = batch.values.size() / tokens;
    std::fill_n(&batch.values[spoiled * width], width, NAN);
    const std::vector<float> results = run_(batch);
    const float* split = &results[results.size() / tokens * spoiled];
    const auto isNan = [](float value) { return std::isnan(value); };
    return std::none_of(results.data(), split, isNan) &&
           std::all_of(split, results.data() + results.size(), isNan);
}

}  // namespace qs::test

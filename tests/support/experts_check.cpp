#include "support/experts_check.h"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace qs::test {
namespace {

using graph::Weight;

double rowTimes(const Weight& weight, size_t row, const float* input) {
    std::vector<float> values(weight.columns);
    weight.type->decode(weight.data + row * weight.rowBytes(), values.data(), values.size());
    return std::inner_product(values.begin(), values.end(), input, 0.0);
}

}  // namespace

ExpertsCheck::ExpertsCheck(const ExpertsCase& shape, bool roundsInput)
    : shape_(shape), roundsInput_(roundsInput) {
    // A row of the input is followed by its scores.
    const int all = shape.width + shape.count;
    const graph::Value given = graph_.hiddenInput(all);
    op_ = {graph_.add(graph::Columns{given, 0, shape.width, all}),
           graph_.add(
               graph::Route{graph_.add(graph::Columns{given, shape.width, shape.count, all}), shape.used}),
           shape.count,
           shape.size,
           {matrix(shape.upType, shape.width, shape.count * shape.size)},
           {matrix(shape.gateType, shape.width, shape.count * shape.size)},
           {matrix(shape.upType, shape.size, shape.count * shape.width)}};
    graph_.add(op_);
}

Weight ExpertsCheck::matrix(quant::Type type, int columns, int rows) {
    storage_.push_back(randomWeights(type, static_cast<size_t>(columns) * rows,
                                     1 / std::sqrt(static_cast<float>(columns)), random_));
    return {std::to_string(storage_.size()), &quant::info(type), columns, rows, storage_.back().data()};
}

std::vector<float> ExpertsCheck::inputFor(const Weight& weight, const float* row) const {
    std::vector<float> input(row, row + weight.columns);
    for (size_t first = 0; roundsInput_ && weight.type->coding && first < input.size(); first += 32) {
        const std::span run(&input[first], 32);
        const float peak = std::abs(std::ranges::max(run, {}, [](float value) { return std::abs(value); }));
        for (float& value : run) value = std::nearbyint(value * (127 / peak)) * (peak / 127);
    }
    return input;
}

std::vector<float> ExpertsCheck::expected(const float* row) const {
    const float* scores = row + shape_.width;
    std::vector<size_t> order(shape_.count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](size_t expert) { return scores[expert]; });
    order.resize(shape_.used);
    double total = 0;
    for (const size_t expert : order) total += std::exp(scores[expert]);

    std::vector<float> out(shape_.width);
    std::vector<float> inner(shape_.size);
    const std::vector<float> forUp = inputFor(op_.up.weight, row);
    const std::vector<float> forGate = inputFor(op_.gate.weight, row);
    for (const size_t expert : order) {
        for (size_t at = 0; at < inner.size(); ++at) {
            const double gate = rowTimes(op_.gate.weight, expert * inner.size() + at, forGate.data());
            inner[at] = static_cast<float>(rowTimes(op_.up.weight, expert * inner.size() + at, forUp.data()) *
                                           gate / (1 + std::exp(-gate)));
        }
        inner = inputFor(op_.down.weight, inner.data());
        for (size_t at = 0; at < out.size(); ++at)
            out[at] += static_cast<float>(std::exp(scores[expert]) / total *
                                          rowTimes(op_.down.weight, expert * out.size() + at, inner.data()));
    }
    return out;
}

std::string ExpertsCheck::fault(const graph::Backend& backend, int tokens, bool crowded) {
    constexpr size_t enoughForAMedian = 15;
    const size_t all = shape_.width + shape_.count;
    const auto executor = loadGraph(backend, graph_, {tokens, 1, tokens, tokens});
    std::vector<double> errors;
    while (errors.size() < enoughForAMedian) {
        std::vector<float> rows = randomFloats(tokens * all, random_);
        for (int token = 0; crowded && token < tokens; ++token)
            std::fill_n(&rows[token * all + shape_.width], shape_.count, 0);
        const std::span<float> results = executor->run({tokenRun(tokens), rows}, {});
        for (size_t token = 0; token < static_cast<size_t>(tokens); ++token) {
            const double error = relativeError(results.subspan(token * shape_.width, shape_.width),
                                               expected(&rows[token * all]));
            errors.push_back(std::isnan(error) ? INFINITY : error);
        }
    }
    std::ranges::sort(errors);
    // Now and then a value rightly rounds the other way, which moves one token by up to a step of a byte.
    const double worstAllowed = roundsInput_ && op_.up.weight.type->coding ? 1.0 / 127 : 1e-5;
    const double median = errors[errors.size() / 2];
    if (median < 1e-5 && errors.back() < worstAllowed) return {};
    return fmt::format("{} x {}: median {}, worst {}", shape_.width, tokens, median, errors.back());
}

}  // namespace qs::test

#pragma once

#include <deque>

#include "support/gpu.h"
#include "support/tiny_model.h"

namespace qs::test {

struct ExpertsCase {
    quant::Type upType;
    quant::Type gateType;
    int width;
    int size;
    int count;
    int used;
};

inline constexpr ExpertsCase expertsCases[] = {{quant::Type::F16, quant::Type::F32, 72, 50, 5, 2},
                                               {quant::Type::Q4_K, quant::Type::Q6_K, 256, 256, 3, 1},
                                               {quant::Type::MXFP4, quant::Type::MXFP4, 96, 32, 100, 8}};

/// Compares a backend's routing and experts with their definition in doubles.
class ExpertsCheck {
public:
    /// `roundsInput` says whether the backend rounds what it multiplies block formats by to bytes.
    ExpertsCheck(const ExpertsCase& shape, bool roundsInput);

    /// Empty if the results are right. With `crowded`, all tokens pick the same experts.
    std::string fault(const graph::Backend& backend, int tokens, bool crowded = false);

private:
    graph::Weight matrix(quant::Type type, int columns, int rows);
    std::vector<float> inputFor(const graph::Weight& weight, const float* row) const;
    std::vector<float> expected(const float* row) const;

    ExpertsCase shape_;
    bool roundsInput_;
    std::mt19937 random_{3};
    std::deque<std::vector<uint8_t>> storage_;
    graph::Experts op_ = {};
    graph::Graph graph_;
};

}  // namespace qs::test

// The picks are sorted into groups by expert, both products run over those groups, and then each token adds
// up its picks. Commands are recorded before any route is known, so they cover the most groups that there can
// be.

#include "vulkan/experts.h"

#include "base/arithmetic.h"
#include "graph/plan.h"
#include "vulkan/row_ops.h"

namespace qs::vulkan {
namespace {

using graph::Experts;
using graph::Stack;

/// As in shaders/group_picks.comp.
struct GroupingParameters {
    Address route;
    Address table;
    uint32_t picks;
    uint32_t used;
    uint32_t groups;
};

uint32_t mostGroups(uint32_t picks, uint32_t experts, uint32_t groupSize) {
    return std::min(picks, picks / groupSize + experts);
}

/// One of the two products.
struct Product {
    const Stack& stack;
    const Stack* gate;
    int rows;  ///< Of one expert.
    int picksPerInput;
    Slice input;
    Slice bias;
    Slice gateBias;
    Slice out;
};

class ExpertsRecorder {
public:
    ExpertsRecorder(Recorder& recorder, MatMulRecorder& products, const ExpertsCall& call)
        : recorder_(recorder),
          products_(products),
          call_(call),
          op_(call.op),
          picks_(call.tokens * call.used) {}

    void record() const {
        const ExpertsRoom room = expertsRoom(op_, call_.used, call_.tokens);
        const Slice scratch = call_.residence.workspace[call_.residence.layout.opScratch];
        const Slice inner = scratch.part(room.table, room.inner);
        const Slice results = scratch.part(room.table + room.inner, room.results);
        const int width = op_.up.weight.columns;
        const Routing routing = group(scratch.part(0, room.table));
        multiply(
            {op_.up, &op_.gate, op_.size, call_.used, call_.input, call_.biases[0], call_.biases[1], inner},
            routing);
        multiply({op_.down, nullptr, width, 1, inner, call_.biases[2], {}, results}, routing);
        recordFold(recorder_, {0, call_.used, op_.scale}, {call_.tokens, width, results, call_.out},
                   call_.route, call_.residual);
    }

private:
    Routing group(const Slice& table) const {
        const uint32_t size = call_.tokens <= mostVectorTokens ? 1 : fewestTileTokens;
        const uint32_t groups = mostGroups(picks_, op_.count, size);
        recorder_.dispatch(
            {"group_picks", {usualThreads(recorder_.features()), static_cast<uint32_t>(op_.count), size}},
            GroupingParameters{recorder_.read(call_.route), recorder_.write(table), picks_,
                               static_cast<uint32_t>(call_.used), groups},
            {});
        return {table, groups, size, 1, op_.caps};
    }

    /// How many experts from `first` on lie in one buffer.
    int expertsAtHand(const Stack& stack, int first) const {
        const int rows = op_.rowsPerExpert(stack);
        return call_.residence.layout.matrixOf(stack.weight).rowsFrom(first * rows) / rows;
    }

    Slice weightsOf(const Stack& stack, int first, int count) const {
        const int rows = op_.rowsPerExpert(stack);
        const Matrix& matrix = call_.residence.layout.matrixOf(stack.weight);
        return call_.residence
            .weights[matrix.spotOf(first * rows + stack.firstRow, count * rows - stack.firstRow)];
    }

    void multiply(const Product& product, Routing routing) const {
        const auto ofOneExpert = [&](const Stack& stack) {
            return graph::Linear{{stack.weight.name, stack.weight.type, stack.weight.columns, product.rows}};
        };
        const graph::MatMul each = {0,
                                    ofOneExpert(product.stack),
                                    product.gate ? std::optional(ofOneExpert(*product.gate)) : std::nullopt,
                                    {},
                                    op_.activation};
        const double picksPerExpert = static_cast<double>(picks_) / op_.count;
        const double workPerExpert =
            picksPerExpert * static_cast<double>(each.linear.weight.elements()) * (product.gate ? 2 : 1);
        const auto most = static_cast<int>(
            std::clamp<double>(recorder_.features().submissionWork / workPerExpert, 1, op_.count));
        routing.picksPerInput = product.picksPerInput;
        routing.expertRows = op_.rowsPerExpert(product.stack);
        for (int first = 0, count = 0; first < op_.count; first += count) {
            count = std::min({most, expertsAtHand(product.stack, first),
                              expertsAtHand(product.gate ? *product.gate : product.stack, first)});
            routing.firstExpert = first;
            routing.endExpert = first + count;
            routing.expectedPicks = picksPerExpert * count;
            products_.multiply({each,
                                static_cast<int>(picks_) / product.picksPerInput,
                                0,
                                product.rows,
                                weightsOf(product.stack, first, count),
                                product.gate ? weightsOf(*product.gate, first, count) : Slice(),
                                first > 0,
                                product.input,
                                product.bias,
                                product.gateBias,
                                {},
                                product.out,
                                &routing});
        }
    }

    Recorder& recorder_;
    MatMulRecorder& products_;
    const ExpertsCall& call_;
    const Experts& op_;
    uint32_t picks_;
};

}  // namespace

ExpertsRoom expertsRoom(const Experts& op, int used, int tokens) {
    const auto picks = static_cast<uint32_t>(tokens * used);
    const int width = op.up.weight.columns;
    const uint32_t groups = mostGroups(picks, op.count, fewestTileTokens);
    if (groups > maxGroups)
        throw Error("The GPU cannot take {} tokens through these experts at once. Choose a smaller batch.",
                    tokens);
    const auto words = [](size_t count) { return roundUp(sizeof(float) * count, graph::alignment); };
    return {words(std::max<size_t>(size_t{3} * picks, size_t{groups} * (fewestTileTokens + 2))),
            words(size_t{picks} * op.size), words(size_t{picks} * width),
            std::max(inputRoom(InputForm::Bytes, width, tokens).bytes(),
                     inputRoom(InputForm::Bytes, op.size, static_cast<int>(picks)).bytes())};
}

void recordExperts(Recorder& recorder, MatMulRecorder& products, const ExpertsCall& call) {
    ExpertsRecorder(recorder, products, call).record();
}

}  // namespace qs::vulkan

#pragma once

#include <type_traits>

#include "cpu/kernels/attention.h"
#include "cpu/kernels/cache_coding.h"
#include "cpu/kernels/differences.h"
#include "cpu/kernels/elementwise.h"
#include "cpu/kernels/float_product.h"
#include "cpu/kernels/integer_product.h"
#include "cpu/kernels/matrix.h"
#include "cpu/kernels/probes.h"
#include "cpu/kernels/recurrence.h"
#include "cpu/kernels/survey.h"
#include "quant/decode.h"
#include "quant/weight_formats.h"

namespace qs::cpu {

template <class V, class Format>
constexpr FormatKernels makeFormatKernels() {
    using P =
        std::conditional_t<quant::IsBlockFormat<Format>, IntegerProduct<V, Format>, FloatProduct<V, Format>>;
    return {Format::layout.type,
            {P::smallLayout, multiplySmall<V, P>},
            {P::largeLayout, multiplyLarge<V, P>},
            quant::decode<V, Format>};
}

template <class V, class Formats>
struct FormatTable;

template <class V, class... Formats>
struct FormatTable<V, quant::FormatList<Formats...>> {
    static constexpr size_t count = sizeof...(Formats);
    static constexpr FormatKernels all[] = {makeFormatKernels<V, Formats>()...};
};

template <class V>
constexpr KernelSet makeKernelSet(const char* name) {
    using Table = FormatTable<V, quant::WeightFormats>;
    return {name,
            Table::all,
            Table::count,
            attend<V>,
            finish<V>,
            rmsNorm<V>,
            dot<V>,
            convolve<V>,
            applyDeltaRule<V>,
            rotate<V>,
            sumExponentials<V>,
            toHalves<V>,
            hadamard<V>,
            quantizeBlock<V>,
            measure<V, float, double>,
            countBins<V, float, double>,
            keepLargest<V>,
            sumPairs<V>,
            sumSoftmaxes<V>,
            probeMemory<V>,
            probeArithmetic<V>,
            probeFloats<V>,
            probeChains<V> * vectorBytes};
}

}  // namespace qs::cpu

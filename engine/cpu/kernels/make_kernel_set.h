#pragma once

#include <type_traits>

#include "cpu/kernels/attention.h"
#include "cpu/kernels/elementwise.h"
#include "cpu/kernels/float_product.h"
#include "cpu/kernels/integer_product.h"
#include "cpu/kernels/matrix.h"
#include "cpu/kernels/probes.h"
#include "quant/weight_formats.h"

namespace qs::cpu {

template <class V, class Format>
constexpr MatrixKernel makeMatrixKernel() {
    using P =
        std::conditional_t<quant::IsBlockFormat<Format>, IntegerProduct<V, Format>, FloatProduct<V, Format>>;
    return {Format::layout.type, P::inputLayout, multiplySmall<V, P>, multiplyLarge<V, P>};
}

template <class V, class Formats>
struct MatrixKernels;

template <class V, class... Formats>
struct MatrixKernels<V, quant::FormatList<Formats...>> {
    static constexpr size_t count = sizeof...(Formats);
    static constexpr MatrixKernel all[] = {makeMatrixKernel<V, Formats>()...};
};

template <class V>
constexpr KernelSet makeKernelSet(const char* name) {
    using Matrices = MatrixKernels<V, quant::WeightFormats>;
    return {name,
            Matrices::all,
            Matrices::count,
            attend<V>,
            finishProduct<V>,
            rmsNorm<V>,
            rotate<V>,
            toHalves<V>,
            probeMemory<V>,
            probeArithmetic<V>,
            probeChains<V> * vectorBytes};
}

}  // namespace qs::cpu

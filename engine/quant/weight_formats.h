#pragma once

#include "quant/formats/floats.h"
#include "quant/formats/k_quants.h"
#include "quant/formats/lattice.h"
#include "quant/formats/linear.h"
#include "quant/formats/low_bit.h"
#include "quant/formats/nonlinear.h"

namespace qs::quant {

/// The formats that models store weights in. Listing one here gives it a type entry and all its CPU kernels.
using WeightFormats = FormatList<F32, F16, BF16, F8_E4M3, Q4_0, Q4_1, Q5_0, Q5_1, Q8_0, Q2_K, Q3_K, Q4_K,
                                 Q5_K, Q6_K, IQ1_S, IQ1_M, IQ2_XXS, IQ2_XS, IQ2_S, IQ3_XXS, IQ3_S, IQ4_NL,
                                 IQ4_XS, MXFP4, NVFP4, Q1_0, Q2_0, TQ1_0, TQ2_0>;

}  // namespace qs::quant

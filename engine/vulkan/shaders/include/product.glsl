// The parameters, input and result of every matrix kernel; see vulkan/matmul.cpp.

#include "common.glsl"
#include "activation.glsl"
#extension GL_KHR_shader_subgroup_shuffle : require

layout(buffer_reference, scalar, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Pairs { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 16) readonly buffer Quads { uvec4 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) writeonly buffer NewPairs { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 16) writeonly buffer NewQuads { uvec4 at[]; };

const uint noGate = 0;
const uint gateAlongside = 1;
const uint gateInResult = 2;

layout(push_constant, scalar) uniform Parameters {
    uvec2 weights;
    uvec2 gateWeights;
    uvec2 codebookSource;
    uvec2 source;
    uvec2 sourceFactors;
    uvec2 bias;
    uvec2 gateBias;
    uvec2 residual;
    uvec2 result;
    uvec2 partials;
    uvec2 groupTable;
    uint tokens;
    uint columns;
    uint firstRow;
    uint rows;
    uint allRows;
    uint rowBytes;
    uint blocks;
    uint gateBits;  // The gating, and 16 bits up the activation.
    uint shares;  // How many threads (vector kernels) or workgroups (tiles) divide a row among them.
    uint expertsAtHand;  // The first, and 16 bits up the one after the last.
};

#include "routing.glsl"

#define gating (gateBits & 0xFFFF)
#define THREAD gl_LocalInvocationID.x
#define THREADS gl_WorkGroupSize.x

uint flatGroup() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

// A run is 32 columns.
uint runsPerRow() {
    return (columns + 31) / 32;
}

// For inputs whose width is a multiple of four.
vec4 alignedInputQuad(uint token, uint quad) {
    return uintBitsToFloat(Quads(source).at[token * (columns / 4) + quad]);
}

// Zeros past the row's end.
vec4 inputQuad(uint token, uint quad) {
    if (columns % 32 == 0 && 4 * quad < columns) return alignedInputQuad(token, quad);
    const uvec4 wanted = 4 * quad + uvec4(0, 1, 2, 3);
    const uvec4 at = token * columns + min(wanted, columns - 1);
    Floats values = Floats(source);
    return mix(vec4(0), vec4(values.at[at.x], values.at[at.y], values.at[at.z], values.at[at.w]),
               lessThan(wanted, uvec4(columns)));
}

// The bits of the largest magnitude. Unlike max() of floats, that keeps a NaN.
uint largestBits(vec4 values) {
    const uvec4 bits = floatBitsToUint(values) & 0x7FFFFFFFu;
    return max(max(bits.x, bits.y), max(bits.z, bits.w));
}

// `sums` holds the row's product and, if that is computed alongside, its gate's.
void finish(uint token, uint row, vec2 sums) {
    const uint at = token * allRows + firstRow + row;
    const uint biasAt = groupExpert * allRows + firstRow + row;
    if (present(bias)) sums.x += Floats(bias).at[biasAt];
    if (gating != noGate) {
        if (gating == gateInResult) sums.y = Floats(result).at[at];
        if (present(gateBias)) sums.y += Floats(gateBias).at[biasAt];
        if (gateCap > 0) sums.x = softCapped(sums.x, valueCap) * softCapped(sums.y, gateCap);
        sums.x = gated(sums.x, sums.y, gateBits >> 16);
    }
    if (present(residual)) sums.x += Floats(residual).at[at];
    Floats(result).at[at] = sums.x;
}

// Where a share's sum waits for the others. Its gate's is `rows` further on.
uint partialAt(uint share, uint token, uint row) {
    return (share * tokens + token) * (gating == gateAlongside ? 2 * rows : rows) + row;
}

// Four instructions, where a sum and dot() take five.
float addDot(float sum, vec4 a, vec4 b) {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

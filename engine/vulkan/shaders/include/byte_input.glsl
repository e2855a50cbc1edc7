// Rounds the input to bytes with a scale for each run, as the CPU does.

// Half a run.
struct Rounded {
    uvec4 codes;
    vec2 factors;  // The run's scale, and the sum of this half's rounded values.
};

// Two neighbouring threads must ask for the halves of one run.
Rounded roundInput(uint token, uint halfRun) {
    vec4 values[4];
    uint bits = 0;
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        values[i] = alignedInputQuad(token, 4 * halfRun + i);
        bits = max(bits, largestBits(values[i]));
    }
    const float largest = uintBitsToFloat(max(bits, subgroupShuffleXor(bits, 1)));
    const float inverse = largest > 1e-35 ? 127 / largest : 0;
    Rounded rounded;
    vec4 sums = vec4(0);
    [[unroll]] for (uint i = 0; i < 4; ++i) {
        const vec4 levels = roundEven(values[i] * inverse);
        const uvec4 bytes = (uvec4(ivec4(levels)) & 255u) << uvec4(0, 8, 16, 24);
        rounded.codes[i] = bytes.x | bytes.y | bytes.z | bytes.w;
        sums += levels;
    }
    rounded.factors = largest / 127 * vec2(1, sums.x + sums.y + sums.z + sums.w);
    return rounded;
}

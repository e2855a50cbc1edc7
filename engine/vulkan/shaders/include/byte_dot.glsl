// Older compilers know OpSDot only by its number.

#extension GL_EXT_spirv_intrinsics : require

spirv_instruction(extensions = ["SPV_KHR_integer_dot_product"], capabilities = [6018, 6019], id = 4450)
int signedDot(uint a, uint b, spirv_literal int format);

// Of 16 signed bytes.
int byteDot(uvec4 a, uvec4 b) {
    return signedDot(a.x, b.x, 0) + signedDot(a.y, b.y, 0) + signedDot(a.z, b.z, 0) + signedDot(a.w, b.w, 0);
}

// `factors` holds the input's scale and the sums of its halves.
float addRun(float sum, Run run, bool withOffsets, uvec4 codes[2], vec3 factors) {
    const ivec2 dots = ivec2(byteDot(run.codes[0], codes[0]), byteDot(run.codes[1], codes[1]));
    if (group == 32) {
        sum = fma(run.scales.x * float(dots.x + dots.y), factors.x, sum);
        return withOffsets ? fma(run.offsets.x, factors.y + factors.z, sum) : sum;
    }
    sum = fma(fma(run.scales.x, float(dots.x), run.scales.y * float(dots.y)), factors.x, sum);
    return withOffsets ? fma(run.offsets.x, factors.y, fma(run.offsets.y, factors.z, sum)) : sum;
}

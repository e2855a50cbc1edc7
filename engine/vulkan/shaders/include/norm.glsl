#include "rows.glsl"

shared float subgroupSums[gl_WorkGroupSize.x];

float workgroupSum(float part) {
    part = subgroupAdd(part);
    if (subgroupElect()) subgroupSums[gl_SubgroupID] = part;
    barrier();
    float sum = 0;
    for (uint i = 0; i < gl_NumSubgroups; ++i) sum += subgroupSums[i];
    return sum;
}

// 1 over the root mean square of the workgroup's row, with `number` as epsilon.
float normFactor(Floats values, uint start) {
    float squares = 0;
    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        const float value = values.at[start + i];
        squares = fma(value, value, squares);
    }
    return inversesqrt(workgroupSum(squares) / width + number);
}

#version 460
#include "norm.glsl"

layout(constant_id = 1) const uint heads = 1;
layout(constant_id = 2) const uint pairs = 1;
layout(constant_id = 3) const bool adjacent = false;
layout(constant_id = 4) const bool normalises = false;

// Each row is one head.
void main() {
    if (rowOfGroup() >= rows) return;
    const uint start = rowOfGroup() * width;
    const uint anglesStart = rowOfGroup() / heads * 2 * pairs;
    Floats head = Floats(source);
    Floats angles = Floats(first);
    Floats gain = Floats(second);
    const float factor = normalises ? normFactor(head, start) : 1.0;

    for (uint i = gl_LocalInvocationID.x; i < width; i += gl_WorkGroupSize.x) {
        float value = head.at[start + i] * factor * (normalises ? gain.at[i] : 1.0);
        if (i < 2 * pairs) {
            const uint pair = adjacent ? i / 2 : i % pairs;
            const uint other = adjacent ? i ^ 1 : (i + pairs) % (2 * pairs);
            const float partner = head.at[start + other] * factor * (normalises ? gain.at[other] : 1.0);
            value = value * angles.at[anglesStart + pair] +
                    (i < other ? -partner : partner) * angles.at[anglesStart + pairs + pair];
        }
        result.at[start + i] = value;
    }
}

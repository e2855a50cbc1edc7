#version 460
// One workgroup sorts a batch's picks into groups that each have one expert; see include/routing.glsl.
#include "common.glsl"

layout(constant_id = 1) const uint experts = 1;
layout(constant_id = 2) const uint groupSize = 1;

layout(buffer_reference, scalar, buffer_reference_align = 4) writeonly buffer Table { uint at[]; };

layout(push_constant, scalar) uniform Parameters {
    Floats route;
    Table table;
    uint picks;
    uint used;
    uint groups;
};

const uint stride = groupSize + 2;
const uint threads = gl_WorkGroupSize.x;

// An expert's count of picks, and then the place of its next one among all groups' members.
shared uint places[experts];

uint expertOf(uint pick) {
    return min(uint(route.at[pick / used * used + pick]), experts - 1);
}

void main() {
    const uint thread = gl_LocalInvocationID.x;
    if (groupSize == 1) {
        for (uint pick = thread; pick < picks; pick += threads) {
            table.at[pick * stride] = expertOf(pick);
            table.at[pick * stride + 1] = 1;
            table.at[pick * stride + 2] = pick;
        }
        return;
    }
    for (uint expert = thread; expert < experts; expert += threads) places[expert] = 0;
    barrier();
    for (uint pick = thread; pick < picks; pick += threads) atomicAdd(places[expertOf(pick)], 1);
    barrier();
    if (thread == 0) {
        uint group = 0;
        for (uint expert = 0; expert < experts; ++expert) {
            const uint count = places[expert];
            places[expert] = group * groupSize;
            for (uint done = 0; done < count; done += groupSize, ++group) {
                table.at[group * stride] = expert;
                table.at[group * stride + 1] = min(groupSize, count - done);
            }
        }
        for (; group < groups; ++group) table.at[group * stride + 1] = 0;
    }
    barrier();
    // The order within a group varies, but no pick's result depends on it.
    for (uint pick = thread; pick < picks; pick += threads) {
        const uint place = atomicAdd(places[expertOf(pick)], 1);
        table.at[place / groupSize * stride + 2 + place % groupSize] = pick;
    }
}

// For ops with a workgroup per row; see vulkan/row_ops.cpp.

#include "common.glsl"

// Constants, as a driver may read a uniform address even in a branch that is not taken.
layout(constant_id = 5) const bool hasFirst = false;
layout(constant_id = 6) const bool hasSecond = false;
layout(constant_id = 7) const bool hasThird = false;

layout(push_constant, scalar) uniform Parameters {
    uvec2 source;
    Floats result;
    uvec2 first;
    uvec2 second;
    uvec2 third;
    uint rows;
    uint width;
    float number;
    float otherNumber;
    uvec4 counts;
};

uint rowOfGroup() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

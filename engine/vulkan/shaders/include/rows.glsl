// For ops with a workgroup per row; see vulkan/row_ops.cpp.

#include "common.glsl"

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

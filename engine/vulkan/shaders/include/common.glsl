// The start of every shader. Buffers are reached by address, so no binding limits their size.

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_basic : require

layout(local_size_x_id = 0) in;

// As in vulkan/batch.h.
struct TokenEntry {
    int token;
    int sequence;
    int position;
    int selected;
};

layout(buffer_reference, scalar, buffer_reference_align = 16) readonly buffer Entries { TokenEntry at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Floats { float at[]; };

bool present(uvec2 address) {
    return address != uvec2(0);
}

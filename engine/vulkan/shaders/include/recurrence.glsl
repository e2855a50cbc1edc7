// For the ops that go through a batch token by token, with their state in registers; see vulkan/recurrence.cpp.

#include "common.glsl"
#include "activation.glsl"

layout(push_constant, scalar) uniform Parameters {
    Entries entries;
    uvec2 inputs[4];
    uvec2 vectors[2];
    Floats states;
    Floats result;
    uint begin;  // This dispatch's tokens.
    uint end;
};

bool startsRun(uint token) {
    return token == begin || entries.at[token - 1].sequence != entries.at[token].sequence;
}

bool endsRun(uint token) {
    return token + 1 == end || entries.at[token + 1].sequence != entries.at[token].sequence;
}

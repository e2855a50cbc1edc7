#version 460
#include "rows.glsl"

layout(buffer_reference, scalar, buffer_reference_align = 8) readonly buffer Turns { uvec2 at[]; };

// number: the magnitude. otherNumber: its growth. counts: the short context, and the step.
void main() {
    const uint row = rowOfGroup();
    if (row >= rows) return;
    const uint position = Entries(source).at[row].position / counts.y * counts.y;
    const float magnitude = otherNumber > 0 ? number * (1 + otherNumber * log(float(position / counts.x + 1))) : number;
    for (uint pair = gl_LocalInvocationID.x; pair < width / 2; pair += gl_WorkGroupSize.x) {
        // Whole turns overflow away, which leaves the angle exact to 32 bits.
        const uvec2 turns = Turns(first).at[pair];
        uint carried, dropped;
        umulExtended(position, turns.x, carried, dropped);
        const float angle = float(int(position * turns.y + carried)) * (3.14159265358979 / 2147483648.0);
        result.at[row * width + pair] = cos(angle) * magnitude;
        result.at[row * width + width / 2 + pair] = sin(angle) * magnitude;
    }
}

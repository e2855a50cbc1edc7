#version 460
#include "product.glsl"
#include "weights.glsl"

// A thread decodes a run.
void main() {
    loadCodebook();
    const uint item = flatGroup() * THREADS + THREAD;
    const uint token = item / runsPerRow();
    const uint run = item % runsPerRow();
    if (token >= tokens) return;
    const uint row = Entries(source).at[token].token - firstRow;
    if (row >= rows) return;
    const LoadedRun loaded = loadRun(weightRow(row, false), run);
    float values[32];
    [[unroll]] for (uint i = 0; i < 32; ++i) values[i] = weightQuad(loaded, i / 4)[i % 4];
    for (uint i = 0; i < min(32, columns - 32 * run); ++i) {
        Floats(result).at[token * columns + 32 * run + i] = values[i];
    }
}

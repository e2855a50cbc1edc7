// For many tokens. A workgroup multiplies `slots` rows of weights by `tileTokens` tokens, over its share of
// the columns. Workgroups that follow each other take the same rows, and so find them in the cache.

layout(constant_id = 2) const uint tileTokens = 32;
const uint slots = THREADS / 2;

Row tileRow(uint slot) {
    return slotRow(gl_WorkGroupID.y, slots, slot);
}

// Tokens past the end repeat the last one.
uint tileToken(uint index) {
    return routed ? inputOf(index) : min(gl_WorkGroupID.x * tileTokens + index, tokens - 1);
}

// The first run of the workgroup's share, and the one after it. Shares start at even runs.
uvec2 ownRuns() {
    const uint each = (runsPerRow() + 2 * shares - 1) / (2 * shares) * 2;
    return min((gl_WorkGroupID.z + uvec2(0, 1)) * each, runsPerRow());
}

void emit(uint tokenIndex, uint slot, vec2 sums) {
    const uint token = routed ? resultOf(tokenIndex) : gl_WorkGroupID.x * tileTokens + tokenIndex;
    const uint row = gl_WorkGroupID.y * resultRows(slots) + slot;
    if ((routed ? tokenIndex >= members : token >= tokens) || row >= rows) return;
    if (shares == 1) {
        finish(token, row, sums);
        return;
    }
    const uint at = partialAt(gl_WorkGroupID.z, token, row);
    Floats(partials).at[at] = sums.x;
    if (gating == gateAlongside) Floats(partials).at[at + rows] = sums.y;
}

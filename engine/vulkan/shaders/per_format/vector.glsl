// For a few tokens. The workgroup keeps the input in shared memory, `stagedRuns` at a time, and `shares`
// neighbouring threads walk along the same rows, a run each. The kernel provides piecesPerRun, stage() and
// accumulate().

layout(constant_id = 2) const uint batch = 1;
layout(constant_id = 3) const uint stagedRuns = 1;
layout(constant_id = 4) const uint rowsPerThread = 2;
layout(constant_id = 5) const uint cluster = 4;  // Threads that add their sums by shuffles; at most 8.

const uint clusters = THREADS / cluster;
shared float clusterSums[batch * rowsPerThread * clusters];

Row ownRows[rowsPerThread];
float sums[batch][rowsPerThread];

// `token` is the place in the batch, and `staged` counts from the start of what is in shared memory.
void stage(uint token, uint piece, uint staged);
void accumulate(uint run, uint staged);

float slotSum(uint token, uint slot) {
    const uint count = shares / cluster;
    float sum = 0;
    for (uint i = 0; i < count; ++i) sum += clusterSums[token * rowsPerThread * clusters + slot * count + i];
    return sum;
}

void main() {
    if (!findGroup(gl_WorkGroupID.y)) return;
    loadCodebook();
    const uint teams = THREADS / shares;
    const uint slots = teams * rowsPerThread;
    [[unroll]] for (uint r = 0; r < rowsPerThread; ++r) {
        ownRows[r] = slotRow(gl_WorkGroupID.x, slots, r * teams + THREAD / shares);
        [[unroll]] for (uint t = 0; t < batch; ++t) sums[t][r] = 0;
    }
    for (uint first = 0; first < runsPerRow(); first += stagedRuns) {
        const uint runs = min(stagedRuns, runsPerRow() - first);
        if (first > 0) barrier();
        const uint room = stagedRuns * piecesPerRun;
        for (uint i = THREAD; i < (tokens - 1) * room + runs * piecesPerRun; i += THREADS) {
            if (i % room < runs * piecesPerRun) stage(i / room, first * piecesPerRun + i % room, i % room);
        }
        barrier();
        // A thread gets the same runs however many are staged, so the batch's size changes no bit.
        for (uint i = (THREAD - first) & (shares - 1); i < runs; i += shares) accumulate(first + i, i);
    }

    [[unroll]] for (uint i = 0; i < batch * rowsPerThread; ++i) {
        float sum = sums[i / rowsPerThread][i % rowsPerThread];
        [[unroll]] for (uint level = 0; level < 3; ++level) {
            if (1 << level < cluster) sum += subgroupShuffleXor(sum, 1 << level);
        }
        if (THREAD % cluster == 0) clusterSums[i * clusters + THREAD / cluster] = sum;
    }
    barrier();
    const uint count = resultRows(slots);
    for (uint i = THREAD; i < count * tokens; i += THREADS) {
        const uint token = i / count;
        const uint slot = i % count;
        const uint row = gl_WorkGroupID.x * count + slot;
        const float gate = count < slots ? slotSum(token, count + slot) : 0;
        if (row < rows) finish(resultOf(token), row, vec2(slotSum(token, slot), gate));
    }
}

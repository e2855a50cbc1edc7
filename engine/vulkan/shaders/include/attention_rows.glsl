// For the shaders that attend with a run of `rows` rows of one sequence: the heads that share a cached head,
// token after token.

#include "attention.glsl"

layout(constant_id = 16) const uint rows = 16;

uint kvHead;
uint runStart;
uint runLength;
uint runLimit;

// False if the workgroup has nothing to do.
bool findRun() {
    const uint runs = (tokens * group + rows - 1) / rows;
    if (taskOfGroup() >= runs * kvHeads) return false;
    kvHead = taskOfGroup() % kvHeads;
    // Later tokens see more, so they go first and the dispatch ends on short tasks.
    runStart = (runs - 1 - taskOfGroup() / kvHeads) * rows;
    runLength = min(rows, tokens * group - runStart);
    setOrigin(runStart / group);
    runLimit = 0;
    for (uint token = runStart / group; token * group < runStart + runLength; ++token) {
        runLimit = max(runLimit, sightOf(token).y);
    }
    return begin == 0 || begin + gl_WorkGroupID.z * tile < runLimit;
}

// Among all tokens' heads. The last row stands in for those past the run's end.
uint rowOf(uint inRun) {
    const uint index = runStart + min(inRun, runLength - 1);
    return index / group * heads + kvHead * group + index % group;
}

// Reads weights of the format that the kernel is built for.
//
// A block format says how a run of 32 weights unpacks into signed bytes:
//
//     weight = scale * (code - zero) + offset
//
// It provides `Run loadRun(Row row, uint run)` and the constants `group` (16 or 32 weights share a scale),
// `zero` and `hasOffsets`. A float format defines FLOAT_FORMAT and provides `FloatRun loadRun(...)` instead.
// Choose with mix(), never with ?: or if: behind a branch, each row's loads wait for the row before.
//
// A row is made of planes, each with the same piece of every block; vulkan/packing.cpp lists them. A plane is
// named by how many bytes of each block lie in the planes before it.

layout(constant_id = 1) const uint codebookWords = 1;
shared uint codebook[codebookWords];

void loadCodebook() {
    if (codebookWords == 1) return;
    for (uint i = THREAD; i < codebookWords / 4; i += THREADS) {
        const uvec4 words = Quads(codebookSource).at[i];
        [[unroll]] for (uint j = 0; j < 4; ++j) codebook[4 * i + j] = words[j];
    }
    barrier();
}

struct Row {
    uvec2 address;
    uint start;
};

// Rows past the end repeat the last one, which spares the loops a test.
Row weightRow(uint row, bool ofGate) {
    return Row(ofGate ? gateWeights : weights, expertStart() + min(row, rows - 1) * rowBytes);
}

// A workgroup takes `slots` rows of weights. With a gate alongside, those in the upper half are the gate's.
uint resultRows(uint slots) {
    return gating == gateAlongside ? slots / 2 : slots;
}

Row slotRow(uint groupIndex, uint slots, uint slot) {
    const uint count = resultRows(slots);
    return weightRow(groupIndex * count + (slot & (count - 1)), slot >= count);
}

uvec4 quadAt(Row row, uint plane, uint index) {
    return Quads(row.address).at[(row.start + plane * blocks) / 16 + index];
}

uvec2 pairAt(Row row, uint plane, uint index) {
    return Pairs(row.address).at[(row.start + plane * blocks) / 8 + index];
}

uint wordAt(Row row, uint plane, uint index) {
    return Words(row.address).at[(row.start + plane * blocks) / 4 + index];
}

// Devices need not be able to load less than a word.
uint narrowAt(Row row, uint plane, uint index, uint bytes) {
    const uint at = row.start + plane * blocks + index * bytes;
    return bitfieldExtract(Words(row.address).at[at / 4], int(at % 4 * 8), int(bytes * 8));
}

uint shortAt(Row row, uint plane, uint index) {
    return narrowAt(row, plane, index, 2);
}

uint byteAt(Row row, uint plane, uint index) {
    return narrowAt(row, plane, index, 1);
}

float halfAt(Row row, uint plane, uint index) {
    return unpackHalf2x16(shortAt(row, plane, index)).x;
}

const uint eachByte = 0x01010101u;

uvec4 bytesOf(uint word) {
    return uvec4(word) >> uvec4(0, 8, 16, 24) & 255u;
}

// Each member has an element for each half of the run.
struct Run {
    uvec4 codes[2];
    vec2 scales;
    vec2 offsets;
};

struct FloatRun {
    vec4 quads[8];
};

#include "format.glsl"

#ifdef FLOAT_FORMAT
#define LoadedRun FloatRun
#define WHOLE_RUNS (columns % 32 == 0)

vec4 weightQuad(FloatRun run, uint quad) {
    return run.quads[quad];
}
#else
#define LoadedRun Run
#define WHOLE_RUNS true

// Takes the zero off without a borrow between bytes.
uvec4 levelsOf(uvec4 codes) {
    return zero == 0 ? codes : (codes + (128 - zero) * eachByte) ^ 128 * eachByte;
}

vec4 weightQuad(Run run, uint quad) {
    const int word = int(levelsOf(run.codes[quad / 4])[quad % 4]);
    const vec4 scaled = vec4(ivec4(word) << ivec4(24, 16, 8, 0) >> 24) * run.scales[quad / 4];
    return hasOffsets ? scaled + run.offsets[quad / 4] : scaled;
}
#endif

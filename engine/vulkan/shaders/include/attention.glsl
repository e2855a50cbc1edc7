// What the steps of attention share; see vulkan/attention.cpp.
//
// A slot is one position of one cached head of one sequence. An octet is eight values of its vector. Values
// lie as [slot][octet]. Keys lie as [tile][octet][slot in tile], so that an invocation per position reads
// them coalesced. The scales of quantized blocks lie apart, in the same orders.
//
// With a window, a head's slots are a ring, and a workgroup counts positions from its `origin`, so that the same
// commands serve at any depth.
//
// Cached values are always finite, so a weight of 0 hides them. Scores are in powers of two.

#extension GL_EXT_shader_16bit_storage : require
#include "common.glsl"
#include "activation.glsl"

layout(constant_id = 1) const uint heads = 1;
layout(constant_id = 2) const uint kvHeads = 1;
layout(constant_id = 3) const uint keyBits = 16;
layout(constant_id = 4) const uint keySize = 32;
layout(constant_id = 5) const uint keyWidth = 32;
layout(constant_id = 6) const uint keyRotation = 1;
layout(constant_id = 7) const uint valueBits = 16;
layout(constant_id = 8) const uint valueSize = 32;
layout(constant_id = 9) const uint valueWidth = 32;
layout(constant_id = 10) const uint valueRotation = 1;
layout(constant_id = 11) const uint window = 0;
layout(constant_id = 12) const float softCap = 0;
layout(constant_id = 13) const uint biasCount = 0;
layout(constant_id = 14) const uint maskWidth = 0;
layout(constant_id = 15) const uint blockSize = 1;
// Each shader's own constants follow.

const uint threads = gl_WorkGroupSize.x;
const uint group = heads / kvHeads;
const uint tile = 64;
const uint block = 32;
const uint keyBlocks = (keyWidth + block - 1) / block;
const uint valueBlocks = (valueWidth + block - 1) / block;
const uint queryWidth = keyBlocks * block;

// Finite, so that a row which sees nothing gets weights of 0 and not NaN.
const float lowestScore = -1e38;
const float hiddenScore = -2e38;
const float largestHalf = 65504;

layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Quads { vec4 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 16) buffer Octets16 { uvec4 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Octets8 { uvec2 at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Octets4 { uint at[]; };
layout(buffer_reference, scalar, buffer_reference_align = 2) buffer Scales { float16_t at[]; };
// The highest score so far, and the sum of the weights relative to it.
layout(buffer_reference, scalar, buffer_reference_align = 8) buffer Softmaxes { vec2 at[]; };

layout(push_constant, scalar) uniform Parameters {
    Entries entries;
    uvec2 givenQueries;
    uvec2 givenKeys;    // Once those are cached, the biases.
    uvec2 givenValues;  // Likewise, the masks.
    uvec2 keyCodes;
    Scales keyScales;
    uvec2 valueCodes;
    Scales valueScales;
    uvec2 queries;        // [token][head][queryWidth], scaled and turned as the keys are.
    uvec2 sums;           // [split][token][head][valueWidth], not normalised.
    Softmaxes softmaxes;  // [split][token][head].
    Floats result;
    uvec2 sinks;
    uint tokens;
    uint positions;  // Slots of one head of one sequence.
    uint splits;
    uint begin;  // This dispatch's positions. Earlier ones are in the sums already.
    uint end;
    float scale;
};

uint taskOfGroup() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

uint firstSlot(uint token, uint kvHead) {
    return (entries.at[token].sequence * kvHeads + kvHead) * positions;
}

uint origin = 0;

uint firstSeenBy(uint token) {
    return window == 0 ? 0 : max(uint(entries.at[token].position) + 1, window) - window;
}

// For a workgroup whose earliest token this is.
void setOrigin(uint token) {
    origin = firstSeenBy(token) / tile * tile;
}

// Among a head's slots.
uint slotOf(uint position) {
    return window == 0 ? position : (origin + position) % positions;
}

// The first position that a token sees, and one past the last that it sees in this dispatch.
uvec2 sightOf(uint token) {
    return uvec2(firstSeenBy(token) - origin, min(uint(entries.at[token].position) + 1 - origin, end));
}

// `row` counts among all tokens' heads.
float seenScore(float score, uint row, uint position, uvec2 sight) {
    if ((window > 0 && position < sight.x) || position >= sight.y) return hiddenScore;
    if (maskWidth > 0) {
        const uint bit = (origin + position) / blockSize;
        if ((uint(Floats(givenValues).at[row / heads * maskWidth + bit / 16]) >> bit % 16 & 1) == 0) return hiddenScore;
    }
    if (biasCount > 0) {
        const uint back = entries.at[row / heads].position - origin - position;
        if (back < biasCount) score += Floats(givenKeys).at[row * biasCount + back] * log2(exp(1.0));
    }
    return softCap > 0 ? softCapped(score, softCap) : score;
}

// Of an octet or a scale, of which a vector has `parts`.
uint keyIndex(uint slot, uint part, uint parts) {
    return (slot / tile * parts + part) * tile + slot % tile;
}

vec4 signedFields(uint word, int first, int bits) {
    const int fields = int(word);
    return vec4(bitfieldExtract(fields, first, bits), bitfieldExtract(fields, first + bits, bits),
                bitfieldExtract(fields, first + 2 * bits, bits), bitfieldExtract(fields, first + 3 * bits, bits));
}

// Without its scale.
mat2x4 loadOctet(uvec2 codes, uint bits, uint index) {
    if (bits == 16) {
        const uvec4 words = Octets16(codes).at[index];
        return mat2x4(unpackHalf2x16(words.x), unpackHalf2x16(words.y), unpackHalf2x16(words.z),
                      unpackHalf2x16(words.w));
    }
    if (bits == 8) {
        const uvec2 words = Octets8(codes).at[index];
        return mat2x4(signedFields(words.x, 0, 8), signedFields(words.y, 0, 8));
    }
    const uint word = Octets4(codes).at[index];
    return mat2x4(signedFields(word, 0, 4), signedFields(word, 16, 4));
}

// Zeros past the vector's end.
mat2x4 keyOctet(uint slot, uint octet) {
    if (keyWidth % block != 0 && octet >= keyWidth / 8) return mat2x4(0);
    const mat2x4 codes = loadOctet(keyCodes, keyBits, keyIndex(slot, octet, keyWidth / 8));
    return keyBits == 16 ? codes : codes * float(keyScales.at[keyIndex(slot, octet / 4, keyBlocks)]);
}

mat2x4 valueOctet(uint slot, uint octet) {
    if (valueWidth % block != 0 && octet >= valueWidth / 8) return mat2x4(0);
    const mat2x4 codes = loadOctet(valueCodes, valueBits, slot * (valueWidth / 8) + octet);
    return valueBits == 16 ? codes : codes * float(valueScales.at[slot * valueBlocks + octet / 4]);
}

// A row is one head of one token. This is where the workgroup's split keeps its results for it.
uint partialOf(uint row) {
    return gl_WorkGroupID.z * tokens * heads + row;
}

vec2 earlierSoftmax(uint row) {
    return begin == 0 ? vec2(lowestScore, 0) : softmaxes.at[partialOf(row)];
}

vec4 earlierSums(uint row, uint quad) {
    return begin == 0 || quad >= valueWidth / 4 ? vec4(0) : Quads(sums).at[partialOf(row) * (valueWidth / 4) + quad];
}

void saveSums(uint row, uint quad, vec4 value) {
    if (quad < valueWidth / 4) Quads(sums).at[partialOf(row) * (valueWidth / 4) + quad] = value;
}

float addDot(vec4 a, vec4 b, float sum) {
    return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

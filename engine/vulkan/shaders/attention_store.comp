#version 460
// Caches the batch's keys and values, and readies its queries. See docs/kv-cache.md for the quantized types.
#include "attention_vector.glsl"

layout(constant_id = 16) const float keyFirstPeak = 0;
layout(constant_id = 17) const float keyPeakStep = 0;
layout(constant_id = 18) const float valueFirstPeak = 0;
layout(constant_id = 19) const float valuePeakStep = 0;

const uint trials = 16;

// What a trial multiplies by, the scale that undoes it, and how well that fits.
shared vec3 outcomes[mostBlocks * trials];
shared bool spoiled;

// On the bits, as a compiler may assume that there is no NaN.
bool fitsHalf(float value) {
    return (floatBitsToUint(value) & 0x7FFFFFFF) <= floatBitsToUint(largestHalf);
}

// To nearest, which a device's own conversion need not be.
float roundToHalf(float value) {
    if (abs(value) < 1.0 / 16384) return roundEven(value * 16777216.0) / 16777216.0;
    const uint bits = floatBitsToUint(value);
    return uintBitsToFloat((bits + 0xFFF + (bits >> 13 & 1)) & ~0x1FFFu);
}

// A number that f16 cannot hold becomes 0 if `cleans`, and spoils the vector.
void load(uvec2 given, uint index, uint size, uint width, bool cleans) {
    for (uint i = gl_LocalInvocationID.x; i < width; i += threads) {
        const float value = i < size ? Floats(given).at[index * size + i] : 0.0;
        const bool unfit = cleans && !fitsHalf(value);
        if (unfit) spoiled = true;
        vector[i] = unfit ? 0.0 : value;
    }
}

float codeOf(float value, uint bits) {
    const float limit = float(1 << (bits - 1));
    return clamp(roundEven(value), -limit, limit - 1);
}

void tryScales(uint blocks, uint bits, float firstPeak, float peakStep) {
    for (uint trial = gl_LocalInvocationID.x; trial < blocks * trials; trial += threads) {
        const uint first = trial / trials * block;
        float high = 0;
        float low = 0;
        for (uint i = first; i < first + block; ++i) {
            high = max(high, vector[i]);
            low = min(low, vector[i]);
        }
        const float peak = high > -low ? high : low;
        if (abs(peak) < 1e-12) {
            outcomes[trial] = vec3(0);
            continue;
        }
        const float factor = -(firstPeak + trial % trials * peakStep) / peak;
        // From the rounding errors, as sums of whole values would lose the small differences between trials.
        float squares = 0;
        float along = 0;
        float errors = 0;
        for (uint i = first; i < first + block; ++i) {
            const float scaled = vector[i] * factor;
            const float error = codeOf(scaled, bits) - scaled;
            squares = fma(scaled, scaled, squares);
            along = fma(error, scaled, along);
            errors = fma(error, error, errors);
        }
        const float gain = 1 + along / squares;
        outcomes[trial] = vec3(factor, 1 / (factor * gain), (errors - along * along / squares) / (squares * gain * gain));
    }
    barrier();
}

void storeOctet(uvec2 codes, Scales scales, uint bits, uint octet, uint index, uint scaleIndex, bool asNan) {
    const uint first = 8 * octet;
    if (bits == 16) {
        uvec4 words;
        [[unroll]] for (uint i = 0; i < 4; ++i) {
            words[i] = packHalf2x16(vec2(roundToHalf(vector[first + 2 * i]), roundToHalf(vector[first + 2 * i + 1])));
        }
        Octets16(codes).at[index] = asNan ? uvec4(0x7E007E00) : words;
        return;
    }
    vec3 best = outcomes[octet / 4 * trials];
    for (uint trial = 1; trial < trials; ++trial) {
        const vec3 outcome = outcomes[octet / 4 * trials + trial];
        if (outcome.z < best.z) best = outcome;
    }
    uvec2 words = uvec2(0);
    [[unroll]] for (uint i = 0; i < 8; ++i) {
        const uint code = uint(int(codeOf(vector[first + i] * best.x, bits))) & ((1 << bits) - 1);
        words[i * bits / 32 % 2] |= code << (i * bits % 32);
    }
    if (bits == 8) {
        Octets8(codes).at[index] = words;
    } else {
        Octets4(codes).at[index] = words.x;
    }
    const float rounded = roundToHalf(clamp(best.y, -largestHalf, largestHalf));
    if (octet % 4 == 0) scales.at[scaleIndex] = float16_t(asNan ? uintBitsToFloat(0x7FC00000) : rounded);
}

void readyQuery(uint row) {
    load(givenQueries, row, keySize, queryWidth, false);
    rotate(keyWidth, keyRotation);
    for (uint i = gl_LocalInvocationID.x; i < queryWidth; i += threads) {
        Floats(queries).at[row * queryWidth + i] = vector[i] * scale;
    }
}

// The key of a spoiled value is NaN, so just the tokens that see it get NaN.
void storeKey(uint index, uint slot) {
    if (gl_LocalInvocationID.x == 0) spoiled = false;
    barrier();
    for (uint i = gl_LocalInvocationID.x; i < valueSize; i += threads) {
        if (!fitsHalf(Floats(givenValues).at[index * valueSize + i])) spoiled = true;
    }
    load(givenKeys, index, keySize, keyWidth, true);
    rotate(keyWidth, keyRotation);
    if (keyBits < 16) tryScales(keyBlocks, keyBits, keyFirstPeak, keyPeakStep);
    for (uint octet = gl_LocalInvocationID.x; octet < keyWidth / 8; octet += threads) {
        storeOctet(keyCodes, keyScales, keyBits, octet, keyIndex(slot, octet, keyWidth / 8),
                   keyIndex(slot, octet / 4, keyBlocks), spoiled);
    }
}

void storeValue(uint index, uint slot) {
    load(givenValues, index, valueSize, valueWidth, true);
    rotate(valueWidth, valueRotation);
    if (valueBits < 16) tryScales(valueBlocks, valueBits, valueFirstPeak, valuePeakStep);
    for (uint octet = gl_LocalInvocationID.x; octet < valueWidth / 8; octet += threads) {
        storeOctet(valueCodes, valueScales, valueBits, octet, slot * (valueWidth / 8) + octet,
                   slot * valueBlocks + octet / 4, false);
    }
}

void main() {
    const uint task = taskOfGroup();
    const uint cached = present(givenKeys) ? tokens * kvHeads : 0;
    if (task >= 2 * cached) {
        if (task - 2 * cached < tokens * heads) readyQuery(task - 2 * cached);
        return;
    }
    const uint index = task % cached;
    const uint slot = firstSlot(index / kvHeads, index % kvHeads) + slotOf(entries.at[index / kvHeads].position);
    if (task < cached) {
        storeKey(index, slot);
    } else {
        storeValue(index, slot);
    }
}

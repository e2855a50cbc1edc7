#version 460
// Attention of many rows, as two matrix products per tile of positions. Operands pass through shared memory a
// block of dimensions at a time, so any head size fits. Eight invocations share each row.
#include "attention_rows.glsl"

const uint columns = 8;
const uint rowStep = threads / columns;
const uint ownRows = rows / rowStep;
const uint ownPositions = tile / columns;
const uint blockQuads = block / 4;
// Odd, which spreads rows over the banks.
const uint leftStride = tile / 4 + 1;

shared vec4 left[rows * leftStride];  // Queries, then weights.
shared vec4 right[tile * blockQuads];  // Keys as [quad][position], then values as [position][quad].
shared float byColumn[rows * columns];

uint column;
uint firstRow;
float maxima[ownRows];
float totals[ownRows];
float scores[ownRows][ownPositions];
vec4 mixed[ownRows][valueBlocks];

// Of the positions column, column + 8 and so on.
void score(uint slot) {
    [[unroll]] for (uint r = 0; r < ownRows; ++r) {
        [[unroll]] for (uint p = 0; p < ownPositions; ++p) scores[r][p] = 0;
    }
    for (uint part = 0; part < keyBlocks; ++part) {
        barrier();
        [[unroll]] for (uint r = 0; r < ownRows; ++r) {
            const uint row = firstRow + r * rowStep;
            left[row * leftStride + column] = Quads(queries).at[(rowOf(row) * keyBlocks + part) * blockQuads + column];
        }
        [[unroll]] for (uint first = 0; first < 4 * tile; first += threads) {
            const uint octet = (first + gl_LocalInvocationID.x) / tile;
            const uint position = gl_LocalInvocationID.x % tile;
            const mat2x4 key = keyOctet(slot + position, 4 * part + octet);
            right[2 * octet * tile + position] = key[0];
            right[(2 * octet + 1) * tile + position] = key[1];
        }
        barrier();
        [[dont_unroll]] for (uint quad = 0; quad < blockQuads; ++quad) {
            vec4 query[ownRows];
            [[unroll]] for (uint r = 0; r < ownRows; ++r) query[r] = left[(firstRow + r * rowStep) * leftStride + quad];
            [[unroll]] for (uint p = 0; p < ownPositions; ++p) {
                const vec4 key = right[quad * tile + p * columns + column];
                [[unroll]] for (uint r = 0; r < ownRows; ++r) scores[r][p] = addDot(query[r], key, scores[r][p]);
            }
        }
    }
}

void weigh(uint position, uvec2 sights[ownRows]) {
    [[unroll]] for (uint r = 0; r < ownRows; ++r) {
        float highest = maxima[r];
        [[unroll]] for (uint p = 0; p < ownPositions; ++p) {
            scores[r][p] = seenScore(scores[r][p], rowOf(firstRow + r * rowStep), position + p * columns + column, sights[r]);
            highest = max(highest, scores[r][p]);
        }
        byColumn[(firstRow + r * rowStep) * columns + column] = highest;
    }
    barrier();
    [[unroll]] for (uint r = 0; r < ownRows; ++r) {
        const uint row = firstRow + r * rowStep;
        float raised = lowestScore;
        [[unroll]] for (uint c = 0; c < columns; ++c) raised = max(raised, byColumn[row * columns + c]);
        const float keep = exp2(maxima[r] - raised);
        maxima[r] = raised;
        totals[r] *= keep;
        [[unroll]] for (uint part = 0; part < valueBlocks; ++part) mixed[r][part] *= keep;
        [[unroll]] for (uint p = 0; p < ownPositions; p += 4) {
            const vec4 weights = exp2(vec4(scores[r][p], scores[r][p + 1], scores[r][p + 2], scores[r][p + 3]) - raised);
            totals[r] += dot(weights, vec4(1));
            left[row * leftStride + p / 4 * columns + column] = weights;
        }
    }
}

void mixValues(uint slot) {
    [[unroll]] for (uint part = 0; part < valueBlocks; ++part) {
        if (part > 0) barrier();
        [[unroll]] for (uint first = 0; first < 4 * tile; first += threads) {
            const uint item = first + gl_LocalInvocationID.x;
            const mat2x4 value = valueOctet(slot + item / 4, 4 * part + item % 4);
            right[2 * item] = value[0];
            right[2 * item + 1] = value[1];
        }
        barrier();
        [[dont_unroll]] for (uint quad = 0; quad < tile / 4; ++quad) {
            const uint position = quad / columns * 4 * columns + quad % columns;
            vec4 value[4];
            [[unroll]] for (uint n = 0; n < 4; ++n) value[n] = right[(position + n * columns) * blockQuads + column];
            [[unroll]] for (uint r = 0; r < ownRows; ++r) {
                const vec4 weights = left[(firstRow + r * rowStep) * leftStride + quad];
                [[unroll]] for (uint n = 0; n < 4; ++n) mixed[r][part] = fma(value[n], vec4(weights[n]), mixed[r][part]);
            }
        }
    }
}

void save() {
    [[unroll]] for (uint r = 0; r < ownRows; ++r) byColumn[(firstRow + r * rowStep) * columns + column] = totals[r];
    barrier();
    [[unroll]] for (uint r = 0; r < ownRows; ++r) {
        const uint row = firstRow + r * rowStep;
        if (row < runLength) {
            [[unroll]] for (uint part = 0; part < valueBlocks; ++part) {
                saveSums(rowOf(row), part * blockQuads + column, mixed[r][part]);
            }
            float total = 0;
            [[unroll]] for (uint c = 0; c < columns; ++c) total += byColumn[row * columns + c];
            if (column == 0) softmaxes.at[partialOf(rowOf(row))] = vec2(maxima[r], total);
        }
    }
}

void main() {
    if (!findRun()) return;
    column = gl_LocalInvocationID.x % columns;
    firstRow = gl_LocalInvocationID.x / columns;
    uvec2 sights[ownRows];
    [[unroll]] for (uint r = 0; r < ownRows; ++r) {
        const uint row = rowOf(firstRow + r * rowStep);
        const vec2 earlier = earlierSoftmax(row);
        sights[r] = sightOf(row / heads);
        maxima[r] = earlier.x;
        totals[r] = column == 0 ? earlier.y : 0.0;
        [[unroll]] for (uint part = 0; part < valueBlocks; ++part) mixed[r][part] = earlierSums(row, part * blockQuads + column);
    }
    const uint slot = firstSlot(0, kvHead);
    for (uint position = begin + gl_WorkGroupID.z * tile; position < runLimit; position += splits * tile) {
        score(slot + slotOf(position));
        weigh(position, sights);
        mixValues(slot + slotOf(position));
    }
    save();
}

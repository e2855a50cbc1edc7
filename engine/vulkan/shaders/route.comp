#version 460
#include "rows.glsl"
#include "activation.glsl"

layout(constant_id = 1) const uint used = 1;

shared uint picked[used];

float scoreOf(uint expert) {
    return Floats(source).at[rowOfGroup() * counts.x + expert];
}

// Sorts as the floats do, and gives NaN a place too, so that the picks are always distinct experts.
uint meritOf(uint expert) {
    const float score = scoreOf(expert);
    const uint bits = floatBitsToUint(hasFirst ? sigmoid(score) + Floats(first).at[expert] : score);
    return bits >= 0x80000000u ? ~bits : bits | 0x80000000u;
}

float weightOf(uint rank) {
    return counts.y != 0 ? exp(scoreOf(picked[rank]) - scoreOf(picked[0])) : sigmoid(scoreOf(picked[rank]));
}

// A subgroup takes a token. first: the preferences. second: the factors. counts: the experts, and whether
// their shares are a softmax. number: epsilon.
void main() {
    if (rowOfGroup() >= rows) return;
    const uint none = 0xFFFFFFFFu;
    uint lastMerit = 0;
    uint lastExpert = 0;
    for (uint rank = 0; rank < used; ++rank) {
        uint bestMerit = 0;
        uint best = none;
        for (uint expert = gl_LocalInvocationID.x; expert < counts.x; expert += gl_WorkGroupSize.x) {
            const uint merit = meritOf(expert);
            const bool isLeft = rank == 0 || merit < lastMerit || (merit == lastMerit && expert > lastExpert);
            if (isLeft && (best == none || merit > bestMerit)) {
                bestMerit = merit;
                best = expert;
            }
        }
        lastMerit = subgroupMax(bestMerit);
        lastExpert = subgroupMin(bestMerit == lastMerit ? best : none);
        if (subgroupElect()) picked[rank] = lastExpert;
    }
    barrier();

    float total = number;
    for (uint rank = 0; rank < used; ++rank) total += weightOf(rank);
    for (uint rank = gl_LocalInvocationID.x; rank < used; rank += gl_WorkGroupSize.x) {
        const float factor = hasSecond ? Floats(second).at[picked[rank]] : 1.0;
        result.at[rowOfGroup() * width + rank] = float(picked[rank]);
        result.at[rowOfGroup() * width + used + rank] = weightOf(rank) * factor / total;
    }
}

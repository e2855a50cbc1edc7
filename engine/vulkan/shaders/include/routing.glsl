// Which tokens a workgroup of a matrix kernel takes, and with whose weights.
//
// A pick is one token's use of one expert, numbered token * used + rank. A table lists groups of picks: each has
// an expert, a count, and room for `groupSize` picks. A product of experts has a row of results for each pick.

layout(constant_id = 8) const uint expertRows = 0;  // From one expert's weights to the next's; 0 if there are none.
layout(constant_id = 9) const uint picksPerInput = 1;
layout(constant_id = 10) const uint groupSize = 1;
layout(constant_id = 11) const float valueCap = 0;
layout(constant_id = 12) const float gateCap = 0;

const bool routed = expertRows > 0;

uint groupStart = 0;
uint groupExpert = 0;
uint members = 0;

// False if the workgroup has nothing to do. The weights at hand are those of some experts only.
bool findGroup(uint index) {
    if (!routed) return true;
    groupStart = index * (groupSize + 2);
    groupExpert = Words(groupTable).at[groupStart];
    members = Words(groupTable).at[groupStart + 1];
    return members > 0 && groupExpert >= (expertsAtHand & 0xFFFF) && groupExpert < expertsAtHand >> 16;
}

uint expertStart() {
    return routed ? (groupExpert - (expertsAtHand & 0xFFFF)) * expertRows * rowBytes : 0;
}

// The rows of the result and of the input. Members past the end repeat the last one.
uint resultOf(uint member) {
    return routed ? Words(groupTable).at[groupStart + 2 + min(member, members - 1)] : member;
}

uint inputOf(uint member) {
    return resultOf(member) / picksPerInput;
}

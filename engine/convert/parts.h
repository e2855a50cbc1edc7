#pragma once

// What several families have in common.

#include "convert/blueprint.h"

namespace qs::convert {

struct AttentionStyle {
    /// The pairs that RoPE rotates become neighbours, instead of lying half a head apart.
    bool interleavesRope = false;
    bool qkvBias = false;
    bool outputBias = false;
    bool normalisesHeads = false;
    bool gatesBesideQueries = false;
    float queryFactor = 1;  ///< Goes into the queries' norm.
};

void addAttention(const Block& block, const AttentionStyle& style);
void addFeedForward(const Block& block, bool hasBias = false);
/// Attention between two norms: a Llama layer up to its feed-forward matrices.
void addNormedAttention(const Block& block, const AttentionStyle& style);

/// True for all but the last layer of every `period`.
std::vector<bool> allButEvery(uint32_t period, uint32_t layers);
/// Which layers are not of full attention, by layer_types or else by `period`.
std::vector<bool> readOtherLayers(const Blueprint& blueprint, uint32_t period);

/// Refuses the setting if it is switched on.
void requireOff(const Field& flag);
/// Refuses an activation that is stated and is not SiLU.
void requireSilu(const Field& activation);

}  // namespace qs::convert

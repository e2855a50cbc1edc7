#pragma once

#include "vulkan/batch.h"
#include "vulkan/commands.h"
#include "vulkan/residence.h"

namespace qs::vulkan {

/// How many rows of a product may go into one dispatch.
int rowsPerSubmission(const graph::MatMul& op, int tokens, const Features& features);

/// Records a forward pass, from the batch in the residence's host memory to the result there.
void recordPass(Commands& commands, const graph::Graph& graph, const graph::Limits& limits,
                const Residence& residence, const BatchShape& batch);

}  // namespace qs::vulkan

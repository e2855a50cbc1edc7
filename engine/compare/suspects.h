#pragma once

// What blame knows of each tensor that differs, and what it concludes without running anything.

#include "compare/blame.h"

namespace qs::compare {

struct Suspect : TensorEffect {
    std::string stack;  ///< "blk", or empty outside the layers.
    int layer = -1;
    std::string role;
    /// These two are weight errors against the reference, relative, and squared where the loss is a
    /// divergence.
    double error = 0;
    double donorError = 0;
    int64_t addedBytes = 0;  ///< If the donor's took its place.
};

/// The tensors whose values differ from the reference's, with no effects yet.
std::vector<Suspect> findSuspects(const gguf::File& reference, const gguf::File& variant,
                                  const gguf::File& donor, bool squared, const Progress& progress);

/// The suspects of a layer, or one outside the layers.
struct Group {
    std::vector<size_t> members;
    std::optional<double> effect = {};
};
std::vector<Group> groupsOf(const std::vector<Suspect>& suspects);

/// The suspects that are worth a swap of their own, and have not had one as a group.
std::vector<size_t> membersOfWorst(std::vector<Group> groups, bool ofAll);

/// Divides each group's effect among its unmeasured members, by their weight errors and by how much an error
/// in that role has cost where it was measured.
void shareOutEffects(const std::vector<Group>& groups, std::vector<Suspect>& suspects);

/// Sets of tensors in one role that promise about the same gain for a byte, best first, with no gains yet.
std::vector<Repair> proposeRepairs(const std::vector<Suspect>& suspects);

}  // namespace qs::compare

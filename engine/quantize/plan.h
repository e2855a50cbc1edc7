#pragma once

// What a quantized file will hold, from a header alone; see docs/quantize.md.

#include "gguf/file.h"
#include "quantize/importance.h"
#include "quantize/recipes.h"

namespace qs::quantize {

struct SourceTensor {
    std::string name;
    std::vector<uint64_t> shape;  ///< In file order.
    quant::Type type = quant::Type::F32;
};

/// A model's header. The model need not be on disk yet.
struct Source {
    gguf::Metadata metadata;
    std::vector<SourceTensor> tensors;
};

/// Throws for a file that has problems, or is no model.
Source sourceOf(const gguf::File& file);

/// `pattern` is a regular expression that is looked for in tensors' names.
struct Override {
    std::string pattern;
    quant::Type type = quant::Type::Q8_0;
};

struct PlanOptions {
    std::shared_ptr<const Importance> importance = {};
    std::filesystem::path importancePath = {};  ///< Its name is recorded, and it is never overwritten.
    /// For a preview: chooses the types as if there were a matrix. Plan again with the real one to write.
    bool importanceToCome = false;
    std::vector<Override> overrides = {};  ///< The first that matches a tensor counts.
};

enum class Reason {
    Kept,      ///< It is never quantized.
    Recipe,    ///< The recipe's own type.
    Mix,       ///< A rule of the recipe's mix.
    Fallback,  ///< The wanted type's blocks do not divide its rows.
    Override,
    Fit,
};

/// "mix rule" and so on, translated.
std::string reasonName(Reason reason);

struct PlannedTensor {
    std::string name;
    std::vector<uint64_t> shape;
    quant::Type sourceType = quant::Type::F32;
    quant::Type type = quant::Type::F32;
    Reason reason = Reason::Kept;
    bool hasImportance = false;  ///< Whether the matrix covers it.

    bool quantizable() const { return reason != Reason::Kept; }
    uint64_t weights() const;
    /// Without the padding after it.
    uint64_t bytes() const { return quant::info(type).bytesFor(weights()); }
    /// Whether it is of the kind that matrices cover, and is not covered.
    bool wantsImportance() const;
    /// Whether it could be written as `wanted` only with importance that it does not have.
    bool lacksImportanceFor(quant::Type wanted) const;
    /// The types that it can be written as, most bits first; only its own if it is not quantizable.
    std::vector<quant::Type> choices() const;
    /// Takes `wanted`, or its fallback if the rows call for that. Throws if it is not quantizable.
    void setType(quant::Type wanted, Reason why = Reason::Override);
};

/// A plain value: change tensors' types, and the figures follow.
struct Plan {
    std::string name;                    ///< For people: the recipe's name at first.
    gguf::Metadata metadata;             ///< The output's.
    std::vector<PlannedTensor> tensors;  ///< In the source's order.
    std::shared_ptr<const Importance> importance;
    std::filesystem::path importancePath;

    /// Exact. The types do not change the header's size, and each tensor is padded to the alignment.
    uint64_t fileBytes() const;
    double bitsPerWeight() const;
    /// An estimate of the share that a quantized source adds to the weight error; 0 for any other.
    double requantizingCost() const;
    /// What the user should know first: fallbacks, the cost of requantizing, gaps in the matrix.
    std::vector<std::string> notices() const;
    /// Why it cannot be written, which is for lack of importance; empty if it can.
    std::string problem() const;
};

/// Throws for a matrix of another model, and for an override that is malformed or matches nothing.
Plan makePlan(const Source& source, const Recipe& recipe, const PlanOptions& options = {});

/// Applies them to a plan from anywhere, with the same errors.
void applyOverrides(Plan& plan, const std::vector<Override>& overrides);

}  // namespace qs::quantize

#include "models/adapter.h"

#include <cmath>

#include "models/keys.h"

namespace qs::models {
namespace {

using graph::Weight;

constexpr std::string_view downSuffix = ".lora_a";
constexpr std::string_view upSuffix = ".lora_b";

void requireKind(const gguf::File& file, const gguf::File& base) {
    const gguf::Metadata& metadata = file.metadata();
    if (file.kind() != gguf::Kind::Adapter || metadata.label("adapter.type") != "lora")
        throw Error("{} is not a LoRA adapter.", file.fileName());
    if (!file.problems().empty())
        throw Error("The adapter {} cannot be used. {}", file.fileName(), file.problems().front());
    if (file.bigEndian())
        throw Error("The adapter {} is big-endian. Use a little-endian copy.", file.fileName());
    if (file.tensors().empty()) throw Error("The adapter {} holds no tensors.", file.fileName());
    const char* key = "general.architecture";
    if (metadata.label(key) != base.metadata().label(key)) {
        throw Error(
            "The adapter {} is for a {} model, and this is a {} model. Open the one that it was trained on.",
            file.fileName(), metadata.label(key), base.metadata().label(key));
    }
    if (metadata.find("adapter.alora.invocation_tokens")) {
        throw Unsupported(
            "The adapter {} starts at certain tokens (adapter.alora.invocation_tokens), which Quantscope "
            "cannot do.",
            file.fileName());
    }
}

}  // namespace

Adapter::Adapter(std::shared_ptr<const gguf::File> file, float scale, const gguf::File& base, int index)
    : file_(std::move(file)) {
    requireKind(*file_, base);
    const double alpha = file_->metadata().number("adapter.lora.alpha").value_or(0);
    if (!std::isfinite(scale * alpha))
        throw Error("The scale of the adapter {} is not a finite number.", file_->fileName());
    const WeightTable own = weightsOf(*file_);
    const WeightTable shapes = shapesOf(base);
    for (const auto& entry : own) {
        const std::string& name = entry.first;
        const bool isHalf = name.ends_with(downSuffix) || name.ends_with(upSuffix);
        const std::string target = name.substr(0, isHalf ? name.size() - upSuffix.size() : name.size());
        const auto down = own.find(target + std::string(downSuffix));
        const auto up = own.find(target + std::string(upSuffix));
        if (!isHalf || down == own.end() || up == own.end())
            throw Error("The tensor {} of the adapter {} is not one of a LoRA pair.", name,
                        file_->fileName());

        Pair pair = {down->second, up->second, scale};
        const int rank = pair.up.columns;
        // A table's rows are looked up, so its pair is stored the other way round.
        const bool isTable = target == "token_embd.weight";
        const Weight* matrix = shapes.contains(target) ? &shapes.at(target) : nullptr;
        if (matrix && base.find(target)->shape.size() > 2)
            throw Unsupported("The adapter {} changes experts ({}), which Quantscope cannot do.",
                              file_->fileName(), target);
        const bool fits =
            matrix && (isTable ? pair.down.columns == rank && pair.down.rows == matrix->rows &&
                                     pair.up.rows == matrix->columns
                               : pair.down.rows == rank && pair.down.columns == matrix->columns &&
                                     pair.up.rows == matrix->rows);
        if (!fits) {
            throw Error("The adapter {} does not fit this model at {}. Open the one that it was trained on.",
                        file_->fileName(), target);
        }
        if (alpha != 0) pair.scale *= static_cast<float>(alpha / rank);
        for (Weight* half : {&pair.down, &pair.up}) half->name += fmt::format(" of adapter {}", index + 1);
        pairs_.insert({target, pair});
    }
}

void Adapter::requireAllUsed(const graph::Graph& graph) const {
    const auto used = graph.weightNames();
    for (const auto& [target, pair] : pairs_) {
        if (used.contains(target) && !used.contains(pair.up.name))
            throw Unsupported("The adapter {} changes {}, which Quantscope cannot do.", file_->fileName(),
                              target);
    }
}

}  // namespace qs::models

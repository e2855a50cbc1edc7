#include "convert/convert.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/output_file.h"
#include "convert/encode_tensor.h"
#include "convert/vocabulary.h"

namespace qs::convert {
namespace {

namespace fs = std::filesystem;
using gguf::Value;
using quant::Type;

struct Recipe {
    Type matrices;
    Type outputHead;    ///< Its errors go straight into the logits, so it gets 8 bits at least.
    uint32_t fileType;  ///< For general.file_type, which has its own numbering.
};

constexpr std::array recipes = {
    Recipe{Type::F32, Type::F32, 0},   Recipe{Type::F16, Type::F16, 1},   Recipe{Type::BF16, Type::BF16, 32},
    Recipe{Type::Q8_0, Type::Q8_0, 7}, Recipe{Type::Q4_0, Type::Q8_0, 2},
};

const Recipe& recipeFor(Type type) {
    for (const Recipe& recipe : recipes) {
        if (recipe.matrices == type) return recipe;
    }
    throw Error("Models cannot be converted straight to {}.", quant::info(type).name);
}

Type storedType(const Recipe& recipe, const TensorRule& rule, bool isOutputHead) {
    if (rule.shape.size() == 1) return Type::F32;
    const Type wanted = isOutputHead ? recipe.outputHead : recipe.matrices;
    return rule.shape.back() % quant::info(wanted).blockSize == 0 ? wanted : Type::F16;
}

void checkPaths(const fs::path& folder, const fs::path& output) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) {
        throw Error("{} is not a folder. Give the folder that holds the model's config.json.",
                    folder.string());
    }
    for (const char* name : {"config.json", "tokenizer.json"}) {
        if (!fs::is_regular_file(folder / name, ignored)) {
            throw Error("{} has no {}. Give the folder of a whole Hugging Face model.", folder.string(),
                        name);
        }
    }
    for (const auto& entry : fs::directory_iterator(folder, ignored)) {
        if (entry.path().extension() != ".gguf") refuseToOverwrite(entry.path(), output);
    }
}

/// The folder's name or, for a snapshot in the Hugging Face cache, its repository's.
std::string modelName(const fs::path& folder) {
    const fs::path full = fs::canonical(folder);
    const std::string repository = full.parent_path().parent_path().filename();
    if (full.parent_path().filename() != "snapshots" || !repository.starts_with("models--"))
        return full.filename();
    return repository.substr(repository.rfind("--") + 2);
}

void addSamplingDefaults(gguf::Metadata& metadata, const Field& generation) {
    using Names = std::pair<const char*, std::string>;
    for (const auto& [source, key] :
         {Names{"temperature", "temp"}, Names{"top_p", "top_p"}, Names{"min_p", "min_p"},
          Names{"repetition_penalty", "penalty_repeat"}}) {
        const Field field = generation[source];
        if (field.present()) metadata.set("general.sampling." + key, Value::scalar<float>(field.number()));
    }
    if (const Field topK = generation["top_k"]; topK.present()) {
        // Some files switch it off with -1.
        metadata.set("general.sampling.top_k",
                     Value::scalar<int32_t>(topK.number() < 0 ? 0 : topK.integer(0, INT32_MAX)));
    }
}

gguf::Metadata makeMetadata(const fs::path& folder, const Field& config, const Blueprint& blueprint,
                            const Recipe& recipe) {
    const Field generation = Field::loadIfPresent(folder / "generation_config.json");
    gguf::Metadata metadata;
    metadata.set("general.architecture", Value::scalar(blueprint.architecture));
    metadata.set("general.type", Value::scalar<std::string>("model"));
    metadata.set("general.name", Value::scalar(modelName(folder)));
    metadata.set("general.file_type", Value::scalar(recipe.fileType));
    metadata.set("general.quantization_version", Value::scalar<uint32_t>(2));
    addSamplingDefaults(metadata, generation);
    for (const auto& [key, value] : blueprint.hyperparameters.entries()) {
        metadata.set(blueprint.architecture + "." + key, value);
    }
    addVocabulary(metadata, folder, blueprint.vocabularySize, config, generation);
    return metadata;
}

struct Match {
    TensorRule rule;
    SourceTensor source;
};

/// Pairs each rule with its tensor. A tensor that is missing, misshapen or left over is an error.
std::vector<Match> matchTensors(const Blueprint& blueprint, SourceTensors tensors) {
    std::vector<Match> matches;
    for (const TensorRule& rule : blueprint.tensors) {
        auto found = tensors.extract(rule.source);
        if (!found && rule.optional) continue;
        if (!found) throw Error("The weights lack the tensor {}, which config.json calls for.", rule.source);
        if (found.mapped().shape != rule.shape) {
            throw Error("The tensor {} has the shape [{}], but config.json calls for [{}].", rule.source,
                        fmt::to_string(fmt::join(found.mapped().shape, ", ")),
                        fmt::to_string(fmt::join(rule.shape, ", ")));
        }
        matches.push_back({rule, std::move(found.mapped())});
    }
    for (const auto& [name, tensor] : tensors) {
        // Older checkpoints store these, though they follow from the configuration.
        if (name.ends_with(".rotary_emb.inv_freq")) continue;
        throw Error("The tensor {} has no place in the {} model that config.json describes.", name,
                    blueprint.architecture);
    }
    return matches;
}

}  // namespace

std::vector<Type> outputTypes() {
    std::vector<Type> types;
    types.reserve(recipes.size());
    for (const Recipe& recipe : recipes) types.push_back(recipe.matrices);
    return types;
}

Result convertFolder(const fs::path& folder, const fs::path& output, Type type, const Progress& progress,
                     const gguf::Metadata& extraKeys) {
    const Recipe& recipe = recipeFor(type);
    checkPaths(folder, output);
    progress.update(message("Reading the model"), 0, 0);
    const Field config = Field::load(folder / "config.json");
    const Blueprint blueprint = makeBlueprint(config);
    const std::vector<Match> matches = matchTensors(blueprint, readSafetensors(folder));

    gguf::Metadata metadata = makeMetadata(folder, config, blueprint, recipe);
    for (const auto& [key, value] : extraKeys.entries()) metadata.set(key, value);
    gguf::Writer writer(std::move(metadata));
    for (const ComputedTensor& tensor : blueprint.computed) {
        writer.addTensor(tensor.name, {tensor.values.size()}, Type::F32, [&](const gguf::Writer::Sink& sink) {
            sink({reinterpret_cast<const uint8_t*>(tensor.values.data()),
                  tensor.values.size() * sizeof(float)});
        });
    }
    const auto isHead = [](const Match& match) { return match.rule.target == "output.weight"; };
    const bool tied = std::none_of(matches.begin(), matches.end(), isHead);
    for (const Match& match : matches) {
        const TensorRule& rule = match.rule;
        const Type stored =
            storedType(recipe, rule, tied ? rule.target == "token_embd.weight" : isHead(match));
        writer.addTensor(
            rule.target, {rule.shape.rbegin(), rule.shape.rend()}, stored,
            [&match, stored](const auto& sink) { encodeTensor(match.rule, match.source, stored, sink); });
    }
    writer.write(output, progress);
    return {blueprint.architecture, blueprint.computed.size() + matches.size(), writer.fileBytes()};
}

}  // namespace qs::convert

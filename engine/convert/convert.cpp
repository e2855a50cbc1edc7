#include "convert/convert.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include "base/arithmetic.h"
#include "base/output_file.h"
#include "convert/encode_tensor.h"
#include "convert/family.h"
#include "convert/vocabulary.h"
#include "gguf/layout.h"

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
    if (rule.shape.size() == 1 || rule.needsF32) return Type::F32;
    const Type wanted = isOutputHead ? recipe.outputHead : recipe.matrices;
    return rule.shape.back() % quant::info(wanted).blockSize == 0 ? wanted : Type::F16;
}

void requireConfig(const fs::path& folder) {
    std::error_code ignored;
    if (!fs::is_directory(folder, ignored)) {
        throw Error("{} is not a folder. Give the folder that holds the model's config.json.",
                    folder.string());
    }
    if (!fs::is_regular_file(folder / "config.json", ignored)) {
        throw Error("{} has no config.json. Give the folder of a whole Hugging Face model.", folder.string());
    }
}

void refuseToOverwriteInputs(const fs::path& folder, const fs::path& output) {
    for (const fs::path& place : {folder, folder / "additional_chat_templates"}) {
        std::error_code absent;
        for (const auto& entry : fs::directory_iterator(place, absent)) {
            if (entry.path().extension() != ".gguf") refuseToOverwrite(entry.path(), output);
        }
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

gguf::Metadata makeMetadata(const fs::path& folder, const Blueprint& blueprint, const Field& generation,
                            const Recipe& recipe) {
    gguf::Metadata metadata;
    metadata.set("general.architecture", Value::scalar(blueprint.architecture));
    metadata.set("general.type", Value::scalar<std::string>("model"));
    metadata.set("general.name", Value::scalar(modelName(folder)));
    metadata.set("general.file_type", Value::scalar(recipe.fileType));
    metadata.set("general.quantization_version", Value::scalar<uint32_t>(2));
    addSamplingDefaults(metadata, generation);
    for (const auto& [key, value] : blueprint.hyperparameters.entries()) metadata.set(key, value);
    return metadata;
}

Type commonestSourceType(const std::vector<TensorRule>& rules) {
    std::map<Type, uint64_t> weights;
    for (const TensorRule& rule : rules) {
        for (const Piece& piece : rule.pieces)
            weights[piece.source.type->type] += piece.rows * rule.columns();
    }
    return std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
}

/// A plan, and the writer that carries it out.
struct Conversion {
    Plan plan;
    gguf::Writer writer;

    void add(const std::string& name, const Shape& shape, Type type, gguf::Writer::Producer producer) {
        const quant::TypeInfo& info = quant::info(type);
        gguf::Tensor tensor;
        tensor.name = name;
        tensor.shape.assign(shape.rbegin(), shape.rend());
        tensor.typeId = std::to_underlying(type);
        tensor.type = &info;
        tensor.typeName = info.name;
        tensor.bytes = info.bytesFor(tensor.elements());
        if (!plan.tensors.empty()) {
            const gguf::Tensor& last = plan.tensors.back();
            tensor.offset = roundUp(last.offset + last.bytes, gguf::alignmentOf(plan.metadata));
        }
        writer.addTensor(name, tensor.shape, type, std::move(producer));
        plan.tensors.push_back(std::move(tensor));
    }
};

void addTensors(Conversion& conversion, const Blueprint& blueprint, const Recipe& recipe) {
    for (const ComputedTensor& tensor : blueprint.computed) {
        conversion.add(
            tensor.name, {tensor.values.size()}, Type::F32, [values = tensor.values](const auto& sink) {
                sink({reinterpret_cast<const uint8_t*>(values.data()), values.size() * sizeof(float)});
            });
    }
    const bool tied = !std::ranges::contains(blueprint.tensors, "output.weight", &TensorRule::name);
    for (const TensorRule& rule : blueprint.tensors) {
        const Type type =
            storedType(recipe, rule, rule.name == (tied ? "token_embd.weight" : "output.weight"));
        conversion.add(rule.name, rule.shape, type,
                       [rule, type](const auto& sink) { encodeTensor(rule, type, sink); });
    }
}

Conversion prepare(const fs::path& folder, Type type, const Progress& progress,
                   const gguf::Metadata& extraKeys) {
    const Recipe& recipe = recipeFor(type);
    requireConfig(folder);
    progress.update(message("Reading the model"), 0, 0);
    const Field config = Field::load(folder / "config.json");
    const Blueprint blueprint = makeBlueprint(folder, config);
    const Field generation = Field::loadIfPresent(folder / "generation_config.json");

    Plan plan{.metadata = makeMetadata(folder, blueprint, generation, recipe),
              .tensors = {},
              .sourceType = commonestSourceType(blueprint.tensors),
              .notes = blueprint.notes};
    progress.update(message("Reading the tokenizer"), 0, 0);
    addVocabulary(plan.metadata, plan.notes, folder, blueprint.sizes.vocabulary, config, generation);
    for (const auto& [key, value] : extraKeys.entries()) plan.metadata.set(key, value);

    Conversion conversion{plan, gguf::Writer(plan.metadata)};
    addTensors(conversion, blueprint, recipe);
    conversion.plan.bytes = conversion.writer.fileBytes();
    progress.throwIfCancelled();
    return conversion;
}

}  // namespace

std::vector<Type> outputTypes() {
    return recipes | std::views::transform(&Recipe::matrices) | std::ranges::to<std::vector>();
}

Plan planFolder(const fs::path& folder, Type type, const Progress& progress) {
    return prepare(folder, type, progress, {}).plan;
}

Plan convertFolder(const fs::path& folder, const fs::path& output, Type type, const Progress& progress,
                   const gguf::Metadata& extraKeys) {
    refuseToOverwriteInputs(folder, output);
    const Conversion conversion = prepare(folder, type, progress, extraKeys);
    conversion.writer.write(output, progress);
    return conversion.plan;
}

}  // namespace qs::convert

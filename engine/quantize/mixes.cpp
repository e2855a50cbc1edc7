#include "quantize/mixes.h"

#include <array>
#include <map>

#include "gguf/tensor_names.h"
#include "quantize/roles.h"
#include "quantize/words.h"

namespace qs::quantize {
namespace {

using enum quant::Type;

/// What may be true of a tensor and its model. A rule needs all of those that it names.
enum Trait : uint32_t {
    Always = 0,
    Calibrated = 1 << 0,
    Uncalibrated = 1 << 1,
    SharedHeads = 1 << 2,  ///< Four query heads or more read each cached head, so its matrices are small.
    FourExperts = 1 << 3,  ///< Or more.
    EightExperts = 1 << 4,
    Size70B = 1 << 5,
    Falcon = 1 << 6,
    AwkwardRows = 1 << 7,
    // By its place in the depth of the model.
    FirstTwo = 1 << 8,
    FirstFour = 1 << 9,
    FirstSixteenth = 1 << 10,
    FirstEighth = 1 << 11,
    Middle = 1 << 12,    ///< Neither the first eighth nor the last.
    Favoured = 1 << 13,  ///< Those two eighths, and every third between.
    /// The first eighth by counting tensors, which differs where a layer has shared experts too.
    EarlyByCount = 1 << 14,
};

struct Rule {
    Role role;
    std::string_view recipes;  ///< Empty for all.
    uint32_t when;
    quant::Type type;
};

constexpr std::string_view twoBits = "IQ2_XXS IQ2_XS IQ2_S IQ2_M";

/// The first rule that fits counts.
constexpr auto rules = std::to_array<Rule>({
    {Role::Head, "Q8_0", Always, Q8_0},
    {Role::Head, "", Falcon, Q8_0},
    {Role::Head, "", AwkwardRows, Q8_0},
    {Role::Head, "IQ2_XXS IQ2_XS IQ2_S IQ2_M IQ3_XXS", Always, Q5_K},
    {Role::Head, "", Always, Q6_K},

    {Role::Embedding, "IQ2_XXS IQ2_XS", Always, Q2_K},
    {Role::Embedding, "IQ2_S IQ2_M IQ3_XXS", Always, IQ3_S},

    {Role::Query, "IQ3_XXS", Always, IQ2_S},
    {Role::Query, "IQ3_XS", Always, IQ3_XXS},

    {Role::Key, twoBits, EightExperts, Q4_K},
    {Role::Key, "", EightExperts, Q8_0},
    {Role::Key, "IQ3_XXS", Always, IQ2_S},
    {Role::Key, "IQ3_XS", Always, IQ3_XXS},

    {Role::Value, twoBits, SharedHeads, Q4_K},
    {Role::Value, twoBits, FourExperts, Q4_K},
    {Role::Value, "IQ2_XXS IQ2_XS", Always, Q2_K},
    {Role::Value, "IQ2_S IQ2_M", Always, IQ3_S},
    {Role::Value, "", EightExperts, Q8_0},
    {Role::Value, "Q4_K_M Q5_K_M", Favoured, Q6_K},
    {Role::Value, "Q2_K IQ3_M Q3_K_S Q3_K_M Q4_K_S Q4_K_M", Size70B, Q5_K},
    {Role::Value, "IQ3_XXS IQ3_XS IQ3_S", Size70B | SharedHeads, Q5_K},
    {Role::Value, "Q2_K IQ3_XXS IQ3_XS IQ3_S", SharedHeads, Q4_K},
    {Role::Value, "IQ4_XS IQ4_NL", SharedHeads, Q5_K},
    {Role::Value, "Q3_K_M", FirstTwo, Q5_K},
    {Role::Value, "Q4_K_S", FirstFour, Q5_K},
    {Role::Value, "IQ3_XXS", Uncalibrated, IQ3_S},
    {Role::Value, "Q2_K", Always, Q3_K},
    {Role::Value, "IQ3_M Q3_K_M", Always, Q4_K},
    {Role::Value, "Q3_K_L", Always, Q5_K},

    {Role::AttentionOutput, twoBits, EightExperts, Q5_K},
    {Role::AttentionOutput, "Q2_K", Falcon, Q2_K},
    {Role::AttentionOutput, "IQ3_XXS", Falcon, IQ3_XXS},
    {Role::AttentionOutput, "IQ3_M", Falcon, IQ3_S},
    {Role::AttentionOutput, "Q3_K_M", Falcon, Q3_K},
    {Role::AttentionOutput, "Q3_K_L", Falcon, Q4_K},
    {Role::AttentionOutput, "Q2_K IQ3_XXS IQ3_XS IQ3_S IQ3_M Q3_K_S Q3_K_M", EightExperts, Q5_K},
    {Role::AttentionOutput, "IQ4_XS IQ4_NL Q4_K_S Q4_K_M", EightExperts, Q5_K},
    {Role::AttentionOutput, "Q3_K_L", EightExperts, Q3_K},
    {Role::AttentionOutput, "IQ2_S IQ2_M IQ3_XXS", Always, IQ3_S},
    {Role::AttentionOutput, "Q2_K", Always, Q3_K},
    {Role::AttentionOutput, "IQ3_M Q3_K_M", Always, Q4_K},
    {Role::AttentionOutput, "Q3_K_L", Always, Q5_K},

    {Role::Gate, "IQ3_XS", Middle, IQ3_XXS},
    {Role::Up, "IQ3_XS", Middle, IQ3_XXS},

    {Role::Down, "IQ2_XXS IQ2_XS", EarlyByCount, Q2_K},
    {Role::Down, "IQ2_S IQ2_M", EarlyByCount, IQ3_S},
    {Role::Down, "Q2_K", Always, Q3_K},
    {Role::Down, "IQ3_XXS", Uncalibrated | FirstEighth, Q4_K},
    {Role::Down, "IQ3_XXS", Uncalibrated, Q3_K},
    {Role::Down, "IQ3_M", FirstEighth, Q4_K},
    {Role::Down, "IQ3_M", EightExperts | Favoured, Q4_K},
    {Role::Down, "Q3_K_M", FirstSixteenth, Q5_K},
    {Role::Down, "Q3_K_M", Favoured, Q4_K},
    {Role::Down, "Q3_K_M", Falcon, Q3_K},
    {Role::Down, "Q3_K_M", Always, Q4_K},
    {Role::Down, "Q3_K_L Q4_K_S", Falcon, Q4_K},
    {Role::Down, "Q3_K_L", Always, Q5_K},
    {Role::Down, "IQ4_XS IQ4_NL", Uncalibrated | FirstEighth, Q5_K},
    {Role::Down, "Q4_K_S", FirstEighth, Q5_K},
    {Role::Down, "Q4_K_M", FirstSixteenth, Q6_K},
    {Role::Down, "Q4_K_M", Falcon | Favoured, Q5_K},
    {Role::Down, "Q4_K_M Q5_K_M", Favoured, Q6_K},
    {Role::Down, "Q4_0", Calibrated | FirstEighth, Q4_1},
    {Role::Down, "Q5_0", Calibrated | FirstEighth, Q5_1},
});

uint32_t traitIf(bool holds, Trait trait) {
    return holds ? trait : Always;
}

uint32_t depthTraits(int64_t place, int64_t count) {
    const bool middle = place >= count / 8 && place < 7 * count / 8;
    return traitIf(place < 2, FirstTwo) | traitIf(place < 4, FirstFour) |
           traitIf(place < count / 16, FirstSixteenth) | traitIf(place < count / 8, FirstEighth) |
           traitIf(middle, Middle) | traitIf(!middle || (place - count / 8) % 3 == 2, Favoured);
}

/// The model's side of the rules. Of a key with a value per layer, the first counts.
struct Model {
    explicit Model(const gguf::Metadata& source) : metadata(source) {}

    int64_t count(const char* key, int64_t fallback = 0) const {
        const gguf::Value* value = metadata.find(architecture + key);
        if (!value || !value->holdsIntegers() || value->size() == 0) return fallback;
        return static_cast<int64_t>(std::clamp<double>(value->number(), 0, INT32_MAX));
    }

    uint32_t traits() const {
        const int64_t heads = count(".attention.head_count");
        const int64_t cachedHeads = count(".attention.head_count_kv", heads);
        const bool isLlama = hasWord("llama llama-embed", architecture) && heads != cachedHeads;
        const bool is70B = architecture == "jais2"
                               ? layers == 68
                               : layers == 80 && (isLlama || hasWord("qwen2 deci olmo", architecture));
        return traitIf(cachedHeads > 0 && heads / cachedHeads >= 4, SharedHeads) |
               traitIf(experts >= 4, FourExperts) | traitIf(experts == 8, EightExperts) |
               traitIf(is70B, Size70B) | traitIf(architecture == "falcon", Falcon);
    }

    const gguf::Metadata& metadata;
    std::string architecture = metadata.label("general.architecture");
    int64_t layers = count(".block_count");
    int64_t experts = count(".expert_count");
};

/// -1 outside the text model's layers.
int layerOf(std::string_view name) {
    const auto split = gguf::splitAtLayer(name);
    return split && split->stack == "blk" ? split->layer : -1;
}

/// The rules count tensors by layer and then by name, whatever their order in the file.
std::vector<size_t> countingOrder(const std::vector<SourceTensor>& tensors) {
    auto order = std::views::iota(0UZ, tensors.size()) | std::ranges::to<std::vector>();
    std::ranges::sort(order, {}, [&](size_t index) {
        return std::pair(layerOf(tensors[index].name), std::string_view(tensors[index].name));
    });
    return order;
}

quant::Type typeByRules(const Recipe& recipe, Role role, uint32_t traits) {
    const auto rule = std::ranges::find_if(rules, [&](const Rule& one) {
        return one.role == role && (one.when & ~traits) == 0 &&
               (one.recipes.empty() || hasWord(one.recipes, recipe.name));
    });
    return rule == rules.end() ? recipe.type : rule->type;
}

}  // namespace

std::vector<std::optional<quant::Type>> mixTypes(const Source& source, const Recipe& recipe,
                                                 bool calibrated) {
    const Model model(source.metadata);
    const uint32_t common = model.traits() | (calibrated ? Calibrated : Uncalibrated);
    std::map<Role, int64_t> totals;
    for (const SourceTensor& tensor : source.tensors) ++totals[roleOf(tensor.name)];

    std::vector<std::optional<quant::Type>> types(source.tensors.size());
    std::map<Role, int64_t> seen;
    for (const size_t index : countingOrder(source.tensors)) {
        const SourceTensor& tensor = source.tensors[index];
        if (!isQuantizable(tensor, model.architecture)) continue;
        Role role = roleOf(tensor.name);
        if (role == Role::Embedding && totals[Role::Head] == 0) role = Role::Head;
        const int64_t rank = seen[role]++;
        const int64_t layer = model.experts > 1 ? layerOf(tensor.name) : rank;
        const uint32_t traits =
            common | traitIf(tensor.shape[0] % quant::info(Q6_K).blockSize != 0, AwkwardRows) |
            traitIf(rank < model.layers / 8, EarlyByCount) |
            (role == Role::Value ? depthTraits(rank, totals[role]) : depthTraits(layer, model.layers));
        if (quant::info(recipe.type).blockSize == 1) {
            types[index] = recipe.type;
        } else {
            types[index] =
                keepsEightBits(tensor.name, model.architecture) ? Q8_0 : typeByRules(recipe, role, traits);
        }
    }
    return types;
}

}  // namespace qs::quantize

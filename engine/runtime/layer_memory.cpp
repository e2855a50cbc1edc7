#include "runtime/layer_memory.h"

#include <algorithm>
#include <array>

namespace qs::runtime {
namespace {

/// One layer in `period` sees the whole context and the others a window: the last of each run, or the first.
struct WindowHabit {
    std::string_view architecture;
    int period = 1;
    bool fullFirst = false;
    double window = 0;  ///< Where the file states none.
};

/// Files of these architectures need not state their pattern.
constexpr auto windowHabits = std::to_array<WindowHabit>({
    {"afmoe", 4},
    {"cohere2", 4},
    {"cohere2moe", 4, true},
    {"exaone-moe", 4},
    {"exaone4", 4},
    {"gemma2", 2, false, 4096},
    {"gemma3", 6},
    {"gemma3n", 5},
    {"gpt-oss", 2},
    {"llama4", 4, false, 8192},
    {"olmo2", 4},
    {"plamo3", 8},
    {"smallthinker", 4, true},
});

struct LayerTensors {
    bool recurrent = false;
    bool keys = false;
};

class Reader {
public:
    Reader(const gguf::File& file, const gguf::Structure& structure, int layers)
        : metadata_(file.metadata()),
          architecture_(metadata_.label("general.architecture")),
          layers_(layers),
          tensors_(layers) {
        for (const WindowHabit& habit : windowHabits) {
            if (habit.architecture == architecture_) habit_ = habit;
        }
        for (const gguf::Place& place : structure.places) {
            if (place.stack != 0 || place.layer >= layers) continue;
            tensors_[place.layer].recurrent |= place.part == gguf::Part::Recurrent;
            tensors_[place.layer].keys |= place.role == "attn_k";
            namesRecurrence_ |= place.part == gguf::Part::Recurrent;
        }
    }

    LayerMemory read(int layer) {
        layer_ = layer;
        LayerMemory memory;
        // Encoders keep nothing, and layers that draft further tokens do not run.
        if (find("attention.causal") == 0 || layer >= layers_ - count("nextn_predict_layers")) return memory;

        const double kvHeads = find("attention.head_count_kv").value_or(heads());
        const int interval = static_cast<int>(count("full_attention_interval"));
        const bool onlyRecurrent = count("attention.recurrent_layers") > 0 ||
                                   (interval > 0 && (layer + 1) % interval != 0) ||
                                   (tensors_[layer].recurrent && !tensors_[layer].keys);
        if (onlyRecurrent || tensors_[layer].recurrent || (kvHeads == 0 && !namesRecurrence_))
            memory.state = state();
        if (!onlyRecurrent && layer < layers_ - count("attention.shared_kv_layers")) attend(kvHeads, memory);
        return memory;
    }

private:
    std::optional<double> find(const std::string& key) const {
        return statedCount(metadata_, architecture_ + "." + key, layer_);
    }
    double count(const std::string& key) const { return find(key).value_or(0); }
    double heads() const { return count("attention.head_count"); }

    double window() const {
        const char* key = "attention.sliding_window_pattern";
        const gguf::Value* pattern = metadata_.find(architecture_ + "." + key);
        bool slides = count(key) > 0;
        if (!pattern || !pattern->isArray()) {
            const int period = static_cast<int>(find(key).value_or(habit_.period));
            slides = period == 0 || layer_ % period != (habit_.fullFirst ? 0 : period - 1);
        }
        return slides ? find("attention.sliding_window").value_or(habit_.window) : 0;
    }

    void attend(double kvHeads, LayerMemory& memory) const {
        memory.window = window();
        if (const double latent = count("attention.kv_lora_rank"); latent > 0 && kvHeads > 0 && isLatent()) {
            memory.keys = latent + count("rope.dimension_count");
            return;
        }
        const auto headSize = [&](const std::string& key) {
            if (memory.window > 0 && count(key + "_swa") > 0) return count(key + "_swa");
            return count(key) > 0 ? count(key)
                                  : count("embedding_length") / std::max({heads(), kvHeads, 1.0});
        };
        memory.keys = kvHeads * headSize("attention.key_length");
        memory.values = kvHeads * headSize("attention.value_length");
    }

    /// Older files of the same models have only the weights for whole heads.
    bool isLatent() const { return count("attention.key_length_mla") > 0; }

    double state() const {
        const double width = count("embedding_length");
        const double history = std::max(0.0, find("ssm.conv_kernel").value_or(4) - 1);
        if (const double head = count("wkv.head_size"); head > 0)
            return width * (find("token_shift_count").value_or(2) + head);
        if (const double taps = count("shortconv.l_cache"); taps > 0) return width * (taps - 1);
        if (const double head = count("kda.head_dim"); head > 0) return heads() * head * (3 * history + head);
        const double inner = count("ssm.inner_size");
        const double size = count("ssm.state_size");
        return history * (inner + 2 * count("ssm.group_count") * size) + inner * size;
    }

    const gguf::Metadata& metadata_;
    std::string architecture_;
    int layers_;
    int layer_ = 0;
    WindowHabit habit_;
    std::vector<LayerTensors> tensors_;
    bool namesRecurrence_ = false;
};

}  // namespace

std::optional<double> statedCount(const gguf::Metadata& metadata, const std::string& key, size_t layer) {
    const gguf::Value* value = metadata.find(key);
    if (!value || value->size() == 0) return std::nullopt;
    const size_t index = std::min(layer, value->size() - 1);
    if (value->elementType() == gguf::ValueType::Bool) return value->boolean(index) ? 1 : 0;
    if (!value->holdsIntegers()) return std::nullopt;
    const double count = value->number(index);
    return count >= 0 && count <= 1 << 24 ? std::optional(count) : std::nullopt;
}

std::vector<LayerMemory> readLayerMemory(const gguf::File& file, const gguf::Structure& structure,
                                         int layers) {
    Reader reader(file, structure, layers);
    std::vector<LayerMemory> memories(layers);
    for (int layer = 0; layer < layers; ++layer) memories[layer] = reader.read(layer);
    return memories;
}

}  // namespace qs::runtime

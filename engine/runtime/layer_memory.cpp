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
    bool indexer = false;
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
            LayerTensors& tensors = tensors_[place.layer];
            tensors.recurrent |= place.part == gguf::Part::Recurrent;
            tensors.keys |= place.role == "attn_k";
            tensors.indexer |= place.role.starts_with("indexer.");
            namesRecurrence_ |= tensors.recurrent;
        }
    }

    std::vector<LayerMemory> readAll() {
        std::vector<LayerMemory> memories(layers_);
        // An encoder keeps nothing.
        if (find("attention.causal") == 0) return memories;
        // The last layers may only draft further tokens, and then do not run.
        const double running = layers_ - count("nextn_predict_layers");
        bool any = false;
        for (layer_ = 0; layer_ < running; ++layer_) {
            const LayerMemory& memory = memories[layer_] = read();
            any |= memory.keys + memory.state > 0;
        }
        // With no usable counts, err on the large side: plain attention over the whole width.
        const double width = count("embedding_length");
        if (!any) std::fill(memories.begin(), memories.end(), LayerMemory{width, width});
        return memories;
    }

private:
    LayerMemory read() const {
        const LayerTensors& tensors = tensors_[layer_];
        const double kvHeads = find("attention.head_count_kv").value_or(heads());
        const int interval = static_cast<int>(count("full_attention_interval"));
        const bool statedRecurrent =
            count("attention.recurrent_layers") > 0 || (interval > 0 && (layer_ + 1) % interval != 0);
        // Some layers do both, side by side.
        const bool attends = kvHeads > 0 && (tensors.recurrent ? tensors.keys : !statedRecurrent);
        LayerMemory memory;
        if (namesRecurrence_ ? tensors.recurrent : !attends) memory.state = state();
        if (attends && layer_ < layers_ - count("attention.shared_kv_layers")) attend(kvHeads, memory);
        return memory;
    }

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
        if (tensors_[layer_].indexer) memory.keys = count("attention.indexer.key_length");
        // Older files of models with latent attention lack this key, and have weights only for whole heads.
        if (count("attention.key_length_mla") > 0 && count("attention.kv_lora_rank") > 0) {
            memory.keys += count("attention.kv_lora_rank") + count("rope.dimension_count");
            return;
        }
        const auto headSize = [&](const std::string& key) {
            if (memory.window > 0 && count(key + "_swa") > 0) return count(key + "_swa");
            return count(key) > 0 ? count(key)
                                  : count("embedding_length") / std::max({heads(), kvHeads, 1.0});
        };
        memory.keys += kvHeads * headSize("attention.key_length");
        memory.values = kvHeads * headSize("attention.value_length");
    }

    double state() const {
        const double width = count("embedding_length");
        const double history = std::max(0.0, find("ssm.conv_kernel").value_or(4) - 1);
        if (const double head = count("wkv.head_size"); head > 0)
            return width * (find("token_shift_count").value_or(2) + head);
        if (const double taps = count("shortconv.l_cache"); taps > 0) return width * (taps - 1);
        if (const double head = count("kda.head_dim"); head > 0) {
            const auto firstHeads = statedCount(metadata_, architecture_ + ".attention.head_count");
            return std::max(heads(), firstHeads.value_or(0)) * head * (3 * history + head);
        }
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
    return Reader(file, structure, layers).readAll();
}

}  // namespace qs::runtime

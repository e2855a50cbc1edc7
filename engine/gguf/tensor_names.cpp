#include "gguf/tensor_names.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/strings.h"

namespace qs::gguf {
namespace {

using Words = std::initializer_list<std::string_view>;

bool hasAny(std::string_view text, Words words) {
    return std::any_of(words.begin(), words.end(),
                       [&](std::string_view word) { return text.find(word) != std::string_view::npos; });
}

bool startsWithAny(std::string_view text, Words words) {
    return std::any_of(words.begin(), words.end(), [&](auto word) { return text.starts_with(word); });
}

bool endsWithAny(std::string_view text, Words words) {
    return std::any_of(words.begin(), words.end(), [&](auto word) { return text.ends_with(word); });
}

std::optional<int> asIndex(std::string_view text) {
    int index = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), index);
    if (error != std::errc() || end != text.data() + text.size() || text[0] == '-') return std::nullopt;
    return index;
}

bool numbersExperts(std::string_view before) {
    return endsWithAny(before, {"experts", "expert", "ffn_gate", "ffn_up", "ffn_down"}) &&
           !endsWithAny(before, {"shared_experts", "shared_expert"});
}

/// `name` is in lower case, with a dot at each end.
Part partByWords(std::string_view name, bool inLayer) {
    if (hasAny(name, {"norm", ".ln.", ".ln1.", ".ln2.", ".ln_", "_ln."})) return Part::Norms;
    if (hasAny(name, {"exps.", "experts."}) && !hasAny(name, {"shared"})) return Part::Experts;
    if (hasAny(name, {"ssm_", ".ssm.", "time_mix", "shortconv", "mamba", "linear_attn"}))
        return Part::Recurrent;
    if (hasAny(name, {"attn", "attention", ".indexer."})) return Part::Attention;
    if (hasAny(name, {"embd", "embed", ".wte.", ".wpe.", "token_types"})) return Part::Embedding;
    if (hasAny(name, {"ffn", "mlp", "channel_mix", "feed_forward", ".ff.", "exp_probs", "moe", "dense"})) {
        return Part::FeedForward;
    }
    const bool last = hasAny(name, {".output.", ".lm_head.", ".cls.", ".final_layer.", ".out."});
    return last && !inLayer ? Part::Output : Part::Other;
}

}  // namespace

std::optional<LayeredName> splitAtLayer(std::string_view name) {
    for (size_t end = name.find_first_of("._/"); end != std::string_view::npos;) {
        const std::string_view stack = name.substr(0, end);
        const size_t start = end + 1;
        const bool underscore = name[end] == '_';
        end = name.find_first_of("._/", start);
        const std::optional<int> layer = asIndex(name.substr(start, end - start));
        if (!layer || numbersExperts(stack)) continue;
        // "attn_norm_2" numbers no layer, but "layer_2" does.
        if (underscore && !endsWithAny(stack, {"layer", "layers", "block", "blocks", "blk"})) continue;
        return LayeredName{stack, *layer, end == std::string_view::npos ? "" : name.substr(end + 1)};
    }
    return std::nullopt;
}

Place placeByName(const Tensor& tensor, std::string_view rest) {
    Place place;
    for (size_t start = 0; start < rest.size();) {
        const size_t end = std::min(rest.find('.', start), rest.size());
        std::string_view word = rest.substr(start, end - start);
        start = end + 1;
        if (word == "weight" && !place.role.empty()) continue;
        if (const auto expert = asIndex(word); expert && numbersExperts(place.role)) {
            place.expert = *expert;
            word = "*";
        }
        place.role.append(place.role.empty() ? "" : ".").append(word);
    }
    const bool inLayer = rest.size() < tensor.name.size();
    place.part = partByWords('.' + lowerCase(place.role) + '.', inLayer);
    if (place.expert >= 0) {
        place.part = Part::Experts;
    } else if (place.part == Part::Experts && tensor.shape.size() > 1) {
        place.experts = tensor.shape.back();
    }
    return place;
}

bool isMedia(std::string_view name) {
    return startsWithAny(name, {"v.", "a.", "mm.", "resampler."}) ||
           hasAny(name, {"vision", "visual", "audio_", "multi_modal"});
}

size_t rankOfRole(std::string_view role) {
    // clang-format off
    static constexpr auto order = std::to_array<std::string_view>({
        "attn_norm", "ln1", "input_layernorm", "attn_qkv", "attn_q", "attn_k", "attn_v", "attn_", "self_attn",
        "attn_out", "attn_o", "ssm_", "time_mix", "shortconv", "cross_attn", "post_attention", "ffn_norm", "ln2",
        "ffn_gate_inp", "exp_probs", "ffn_gate", "ffn_up", "ffn_down", "ffn_", "mlp", "channel_mix", "post_ffw",
    });
    // clang-format on
    size_t best = order.size();
    for (size_t rank = 0; rank < order.size(); ++rank) {
        const bool closer = best == order.size() || order[rank].size() > order[best].size();
        if (closer && role.starts_with(order[rank])) best = rank;
    }
    return best;
}

}  // namespace qs::gguf

#include "quantize/roles.h"

#include <algorithm>
#include <array>

#include "quantize/words.h"

namespace qs::quantize {
namespace {

/// Some tensors of some architectures, or of all if none is named. A mark is any part of a name, or
/// with "^" its start.
struct Selection {
    std::string_view architectures;
    std::string_view marks;
};

constexpr auto neverQuantized = std::to_array<Selection>({
    // Norms, routers and gates.
    {"", "_norm.weight ffn_gate_inp.weight ffn_gate_tid2eid.weight engram_gate.weight"},
    {"", "indexer.k_proj.weight indexer.q_proj.weight altup laurel per_layer_model_proj"},
    // Positions.
    {"", "^position_embd.weight ^token_types.weight .position_embd attn_rel_b.weight .rel_pos sam.pos_embd"},
    // Convolutions and codebooks.
    {"", "ssm_conv1d shortconv.conv.weight conv2d_spatial.weight conv_dw ^a.conv1d. sam.neck. sam.net_"},
    {"", ".patch_embd .patch_merger ^a.gen.wav.quant. a.rvq.codebook mm.a.code_embd"},
    // RWKV's low-rank mixers.
    {"", "time_mix_first. time_mix_lerp_fused. time_mix_decay_w time_mix_w0. time_mix_w1. time_mix_w2."},
    {"", "time_mix_v0. time_mix_v1. time_mix_v2. time_mix_a0. time_mix_a1. time_mix_a2."},
    {"", "time_mix_g1. time_mix_g2."},
    {"inkling2 inkling2_loop", "_conv.weight _clip.weight _res_query.weight attn_rel_bias.weight .loop_"},
    {"glm5-next kimi-k31", "indexer.attn_q_b indexer.attn_k indexer.proj"},
    {"glm5-next", "indexer_compressor_gate indexer_compressor_ape attn_kv_a_mqa. attn_k_b. attn_v_b."},
    {"glm5-next", "ssm_f_a. ssm_f_b. ssm_g_a. ssm_g_b. ssm_beta."},
    {"glm5-next metis16 xing4_0", "hc_"},
    {"metis16", "^depth_mem_ ^cont_ stream_embd attn_pass_lora ffn_exp_embd"},
    {"limite", "attn_gate.weight attn_ve_gate.weight mudd_"},
    {"zaya1", "ffn_router_ cca_conv_grp"},
    {"vllm-decision2", "^decision."},
});

constexpr auto eightBits = std::to_array<Selection>({
    {"glm5-next", "attn_q_a attn_q_b nextn.eh_proj"},
    {"muse-spark", "ffn_latent attn_gate.weight"},
});

constexpr auto roleMarks = std::to_array<std::pair<Role, std::string_view>>({
    {Role::Head, "^output.weight"},
    {Role::Embedding, "^token_embd.weight ^per_layer_token_embd.weight"},
    {Role::Value, "attn_v.weight attn_qkv.weight attn_qkv_gate.weight attn_kv_b.weight"},
    {Role::Key, "attn_k.weight"},
    {Role::Query, "attn_q.weight"},
    {Role::AttentionOutput, "attn_output.weight"},
    {Role::Up, "ffn_up"},
    {Role::Gate, "ffn_gate"},
    {Role::Down, "ffn_down"},
});

bool bearsMark(std::string_view name, std::string_view marks) {
    return std::ranges::any_of(wordsOf(marks), [&](std::string_view mark) {
        return mark.starts_with('^') ? name.starts_with(mark.substr(1)) : name.contains(mark);
    });
}

bool isSelected(std::span<const Selection> selections, std::string_view name, std::string_view architecture) {
    return std::ranges::any_of(selections, [&](const Selection& selection) {
        return (selection.architectures.empty() || hasWord(selection.architectures, architecture)) &&
               bearsMark(name, selection.marks);
    });
}

}  // namespace

Role roleOf(std::string_view name) {
    for (const auto& [role, marks] : roleMarks) {
        if (bearsMark(name, marks)) return role;
    }
    return Role::Other;
}

bool isQuantizable(const SourceTensor& tensor, std::string_view architecture) {
    using enum quant::Type;
    const bool isMatrix =
        std::ranges::any_of(tensor.shape | std::views::drop(1), [](uint64_t size) { return size > 1; });
    const bool isWhole = std::ranges::contains(std::array{I8, I16, I32, I64}, tensor.type);
    return isMatrix && !isWhole && tensor.name.ends_with("weight") &&
           !isSelected(neverQuantized, tensor.name, architecture);
}

bool keepsEightBits(std::string_view name, std::string_view architecture) {
    return isSelected(eightBits, name, architecture);
}

}  // namespace qs::quantize

#include "gguf/structure.h"

#include "gguf/summary.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using gguf::Part;
using test::RawGguf;

namespace {

using Names = std::vector<std::string>;

std::shared_ptr<const gguf::File> open(const RawGguf& raw) {
    const test::Scratch scratch;
    return gguf::File::open(scratch.write("model.gguf", raw.bytes()));
}

void addZeros(RawGguf& raw, const std::string& name, const std::vector<uint64_t>& shape) {
    size_t bytes = sizeof(float);
    for (const uint64_t size : shape) bytes *= size;
    raw.tensor(name, shape, 0, std::string(bytes, '\0'));
}

gguf::Structure structureOf(const Names& names, RawGguf raw = {}) {
    for (const std::string& name : names) addZeros(raw, name, {8});
    return gguf::structureOf(*open(raw));
}

RawGguf stating(std::initializer_list<std::pair<const char*, uint32_t>> counts) {
    RawGguf raw;
    raw.label("general.architecture", "moe");
    for (const auto& [key, count] : counts) raw.pair(std::string("moe.") + key, 4, raw.number(count));
    return raw;
}

}  // namespace

class StructureTest : public QObject {
    Q_OBJECT
private slots:
    void readsNames() {
        struct Case {
            std::string name;
            std::string stack;
            int layer;
            std::string role;
            Part part;
        };
        using enum Part;
        // clang-format off
        const std::vector<Case> cases{
            {"token_embd.weight", "", -1, "token_embd", Embedding},
            {"output.weight", "", -1, "output", Output},
            {"output_norm.weight", "", -1, "output_norm", Norms},
            {"blk.12.attn_q.bias", "blk", 12, "attn_q.bias", Attention},
            {"blk.0.attn_output.weight", "blk", 0, "attn_output", Attention},
            {"blk.0.attn_norm_2.weight", "blk", 0, "attn_norm_2", Norms},
            {"blk.3.ssm_a", "blk", 3, "ssm_a", Recurrent},
            {"blk.3.ffn_up_exps.weight", "blk", 3, "ffn_up_exps", Experts},
            {"blk.3.ffn_up_shexp.weight", "blk", 3, "ffn_up_shexp", FeedForward},
            {"blk.0.ffn_up.3.weight", "blk", 0, "ffn_up.*", Experts},
            {"model.layers.5.mlp.experts.12.up.weight", "model.layers", 5, "mlp.experts.*.up", Experts},
            {"model.layers.5.mlp.shared_experts.up.weight", "model.layers", 5, "mlp.shared_experts.up", FeedForward},
            {"v.blk.2.attn_k.weight", "v.blk", 2, "attn_k", Media},
            {"mm.2.weight", "", -1, "mm.2", Media},
            {"dec.blk.1.cross_attn_k.weight", "dec.blk", 1, "cross_attn_k", Attention},
            {"double_blocks.7.img_mlp.0.weight", "double_blocks", 7, "img_mlp.0", FeedForward},
            {"input_blocks.4.1.proj_in.bias", "input_blocks", 4, "1.proj_in.bias", Other},
            {"encoder/layer_9/kernel", "encoder/layer", 9, "kernel", Other},
            {"blk.1.attn_v.weight.lora_a", "blk", 1, "attn_v.lora_a", Attention},
            {"blk.1.ffn_up.weight.in_sum2", "blk", 1, "ffn_up.in_sum2", FeedForward},
            {"direction.4", "direction", 4, "direction", Other},
            {"blk.99999999999.x", "", -1, "blk.99999999999.x", Other},
            {"blk.-1.x", "", -1, "blk.-1.x", Other},
            {"dense_2.weight", "", -1, "dense_2", FeedForward},
            {"weight", "", -1, "weight", Other},
            {"..", "", -1, "", Other},
        };
        // clang-format on
        for (const Case& expected : cases) {
            const gguf::Structure structure = structureOf({expected.name});
            const gguf::Place& place = structure.places[0];
            QCOMPARE(place.role, expected.role);
            QCOMPARE(place.stack < 0 ? "" : structure.stacks[place.stack].name, expected.stack);
            QVERIFY2(place.layer == expected.layer && place.part == expected.part, expected.name.c_str());
        }
    }

    void ordersIrregularLayers() {
        const gguf::Structure structure =
            structureOf({"v.blk.0.ln1.weight", "blk.2000000000.ffn_down.weight", "blk.10.ssm_in.weight",
                         "blk.2.ffn_up.weight", "blk.2.attn_k.weight", "blk.2.attn_q.bias",
                         "blk.2.attn_q.weight", "blk.2.novel.weight", "blk.2.attn_norm.weight"});
        QCOMPARE(structure.stacks.size(), 2U);
        const gguf::Stack& stack = structure.stacks[0];
        QCOMPARE(stack.layers, (std::vector{2, 10, 2'000'000'000}));
        QCOMPARE(stack.roles, (Names{"attn_norm", "attn_q", "attn_q.bias", "attn_k", "ssm_in", "ffn_up",
                                     "ffn_down", "novel"}));
        for (const gguf::Place& place : structure.places) {
            QCOMPARE(structure.stacks[place.stack].roles[place.row], place.role);
            QCOMPARE(structure.stacks[place.stack].layers[place.column], place.layer);
        }
    }

    void dividesAProjectorIntoFinerParts() {
        const RawGguf projector = RawGguf().label("general.architecture", "clip");
        QCOMPARE(structureOf({"v.blk.0.attn_k.weight"}, projector).places[0].part, Part::Attention);
    }

    void countsActiveWeights() {
        RawGguf raw = stating({{"expert_count", 4}, {"expert_used_count", 1}, {"context_length", 512}});
        addZeros(raw, "token_embd.weight", {8, 10});
        addZeros(raw, "blk.0.ffn_up_exps.weight", {8, 2, 4});
        addZeros(raw, "blk.0.ffn_up_exps.bias", {2, 4});
        addZeros(raw, "blk.0.ffn_up_shexp.weight", {8, 3});
        for (const char* expert : {"0", "1", "2", "3"})
            addZeros(raw, std::string("blk.1.ffn_up.") + expert, {8, 5});
        const auto file = open(raw);
        QCOMPARE(gguf::structureOf(*file).places[1].experts, 4U);
        const gguf::Summary summary = gguf::summarize(*file);
        QCOMPARE(summary.weights, 80U + 64 + 8 + 24 + 160);
        QCOMPARE(summary.activeWeights, 80U + 16 + 2 + 24 + 40);
        QCOMPARE(summary.layers, 2U);
        QCOMPARE(summary.context, 512U);
        QCOMPARE(summary.byPart.size(), 3U);
        QCOMPARE(summary.byPart[0].name, "Experts");
        QCOMPARE(summary.byPart[0].bytes, 4U * (64 + 8 + 160));
        QCOMPARE(summary.byType[0].tensors, 8U);
    }

    void claimsNothingFromOddMetadata() {
        RawGguf raw = stating({});
        raw.label("moe.block_count", "many").pair("moe.context_length", 5, raw.number(-1));
        raw.pair("moe.expert_count", 10, raw.number(UINT64_MAX))
            .pair("moe.expert_used_count", 9, raw.arrayHead(4, 0));
        addZeros(raw, "blk.0.ffn_up_exps.weight", {8, 2, 4});
        const gguf::Summary summary = gguf::summarize(*open(raw));
        QCOMPARE(summary.layers, 1U);
        QCOMPARE(summary.context, 0U);
        QCOMPARE(summary.experts, 4U);
        QCOMPARE(summary.activeWeights, 0U);
    }

    void measuresUnknownTypesByTheirRoom() {
        RawGguf raw;
        raw.tensor("fork", {256}, 139, std::string(128, '\0'));
        addZeros(raw, "norm", {8});
        QCOMPARE(gguf::summarize(*open(raw)).bitsPerWeight, 8.0 * 160 / 264);
        // Cut off before it starts, this one has no size that could be told.
        raw.entry("lost", {4096}, 139, 160);
        QCOMPARE(gguf::summarize(*open(raw)).bitsPerWeight, 8.0 * 160 / 264);
    }
};

QTEST_GUILESS_MAIN(StructureTest)
#include "structure_test.moc"

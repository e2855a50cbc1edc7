#include "base/strings.h"
#include "compare/headers.h"
#include "runtime/model.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;
using gguf::Value;
using quant::Type;
using Names = std::vector<std::string>;
using Values = std::vector<std::optional<std::string>>;

class VariantTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    const TinyModel model_{{.type = Type::F16}};
    const graph::CacheTypes coarse_ = {graph::CacheType::Q4_0, graph::CacheType::Q4_0};
    Variant f16_;
    Variant q4_;

    TinyModel withKey(const std::string& key, const std::string& value) const {
        TinyModel model = model_;
        model.metadata.set(key, Value::scalar(value));
        return model;
    }

    static void writeShards(const TinyModel& model, const Scratch& folder) {
        for (const uint16_t number : {0, 1}) {
            TinyModel shard = model;
            shard.metadata.set("split.no", Value::scalar(number));
            shard.metadata.set("split.count", Value::scalar<uint16_t>(2));
            std::erase_if(shard.tensors,
                          [&](const TinyTensor& one) { return one.name.starts_with("blk.1") != number; });
            shard.write(folder / fmt::format("split-0000{}-of-00002.gguf", number + 1));
        }
    }

private slots:
    void initTestCase() {
        f16_ = variantOf(model_, scratch_ / "f16.gguf");
        q4_ = variantOf(quantized(model_, Type::Q4_0), scratch_ / "q4.gguf");
    }

    void siblingsAreTheSameModelOnceEachAndMostPreciseFirst() {
        const Scratch folder;
        const Variant own = variantOf(quantized(model_, Type::Q4_0), folder / "own.gguf");
        withKey("general.name", "tiny-LLAMA").write(folder / "z-precise.GGUF");
        writeShards(quantized(model_, Type::Q8_0), folder);
        std::filesystem::create_symlink(folder / "own.gguf", folder / "link.gguf");
        for (const char* kind : {"mmproj", "adapter", "imatrix"})
            withKey("general.type", kind).write(folder / fmt::format("{}.gguf", kind));
        withKey("general.name", "Another").write(folder / "named.gguf");
        withScaled(model_, "output_norm.weight", 1.01F).write(folder / "tuned.gguf");
        TinyModel({.layers = 3}).write(folder / "deeper.gguf");
        std::filesystem::resize_file(model_.write(folder / "cut.gguf"), 100'000);
        folder.write("page.gguf", "<html>");

        QCOMPARE(
            joinNames(findSiblings(*own.file), [](auto& file) { return file->path().filename().string(); }),
            "z-precise.GGUF, split-00001-of-00002.gguf");
        QVERIFY(findSiblings(*gguf::File::open(folder / "mmproj.gguf")).empty());
    }

    void theMostPreciseCountsTheCacheLast() {
        QCOMPARE(mostPrecise({q4_, {f16_.file, coarse_}}), 1);
        QCOMPARE(mostPrecise({q4_, {f16_.file, coarse_}, f16_}), 2);
    }

    void labelsTellAllApart() {
        QCOMPARE(labelsOf({f16_, q4_, {q4_.file, coarse_}, q4_}),
                 (Names{"F16", "Q4_0", "Q4_0, q4_0 cache", "Q4_0 (4)"}));
        QCOMPARE(labelsOf({f16_, variantOf(model_, scratch_ / "other.gguf")}), (Names{"f16", "other"}));
    }

    void onlyTwoToEightModelsAreVariants() {
        QS_VERIFY_ERROR(requireVariants({f16_}), "2 to 8");
        QS_VERIFY_ERROR(requireVariants(Variants(9, f16_)), "2 to 8");
        QS_VERIFY_ERROR(
            requireVariants({f16_, variantOf(withKey("general.type", "adapter"), scratch_ / "a.gguf")}),
            "a.gguf is an adapter");
        QCOMPARE(errorOf([&] { requireVariants(Variants(8, f16_)); }), "");
    }

    void eachObstacleLeavesWhatIsMeaningful() {
        const auto against = [&](const TinyModel& model) {
            return obstaclesBetween(f16_, variantOf(model, scratch_ / "x.gguf"));
        };
        const Obstacles none = obstaclesBetween(f16_, q4_);
        QCOMPARE(none.weights + none.quality + none.blame, "");

        const Obstacles deeper = against(TinyModel({.layers = 3}));
        QCOMPARE(deeper.weights + deeper.quality, "");
        QVERIFY(deeper.blame.find("blk.2.attn_norm.weight. The reference lacks it") != std::string::npos);

        const Obstacles wider = against(TinyModel({.extraTokens = 16}));
        QCOMPARE(wider.weights, "");
        QVERIFY(wider.quality.find("vocabulary of 400 tokens and the reference one of 384") !=
                std::string::npos);

        TinyModel respelled = model_;
        Value::Storage tokens = respelled.metadata.find("tokenizer.ggml.tokens")->storage();
        tokens.bytes.back() = 'x';
        respelled.metadata.set("tokenizer.ggml.tokens", Value(tokens));
        QVERIFY(against(respelled).quality.find("other tokens") != std::string::npos);

        const Obstacles foreign = against(withKey("general.architecture", "unheard"));
        QCOMPARE(foreign.weights, "");
        QVERIFY(foreign.quality.find("unheard") != std::string::npos);
        QVERIFY(!against(TinyModel({.width = 128})).weights.empty());
    }

    void factsBudgetEachWithItsOwnCache() {
        const auto facts = factsOf({f16_, {f16_.file, coarse_}, q4_}, {.length = 1024, .gpuLayers = 0}, {});
        QCOMPARE(present(facts[1].budget).ram.kv * 32, present(facts[0].budget).ram.kv * 9);
        QCOMPARE(facts[2].bytes, std::filesystem::file_size(q4_.file->path()));
        QVERIFY(isNear(facts[2].summary.bitsPerWeight, 4.5, 0.01));
    }

    void anOutputLayerIsBudgetedWithoutTheRest() {
        const runtime::Budgeter part(std::make_shared<const runtime::Model>(f16_.file), {.first = 2});
        const runtime::Pool ram = part.plan({.length = 1024, .gpuLayers = 0}, {}).ram;
        QCOMPARE(ram.kv, 0);
        QCOMPARE(ram.weights,
                 f16_.file->find("output.weight")->bytes + f16_.file->find("output_norm.weight")->bytes);
    }

    void differencesListOnlyWhatDiffers() {
        TinyModel changed = withKey("tokenizer.chat_template", std::string(500, 'a') + "late");
        recode(changed.tensor("blk.1.attn_v.weight"), Type::Q8_0, std::identity());
        changed.metadata.set("extra", Value::scalar(true));
        const Variants both = {variantOf(withKey("tokenizer.chat_template", std::string(500, 'a') + "last"),
                                         scratch_ / "1.gguf"),
                               variantOf(changed, scratch_ / "2.gguf")};
        const auto types = typeDifferences(both);
        QCOMPARE(types.size(), 1);
        QCOMPARE(types[0].name, "blk.1.attn_v.weight");
        QCOMPARE(types[0].values, (Values{"F16", "Q8_0"}));

        const auto keys = metadataDifferences(both);
        QCOMPARE(keys.size(), 2);
        const std::string lead = "…" + std::string(18, 'a');
        QCOMPARE(keys[0].values, (Values{lead + "last", lead + "late"}));
        QCOMPARE(keys[1].values, (Values{std::nullopt, "true"}));
    }
};

QTEST_GUILESS_MAIN(VariantTest)
#include "variant_test.moc"

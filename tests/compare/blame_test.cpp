#include "compare/likeness.h"
#include "compare/mix.h"
#include "integrity/pins.h"
#include "runtime/chat.h"
#include "runtime/context.h"
#include "support/family_models.h"
#include "support/gpu.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::compare;
using namespace qs::test;
using quant::Type;

class BlameTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    const TinyShape shape_ = {
        .type = Type::F16, .layers = 8, .width = 64, .feedForward = 128, .heads = 2, .kvHeads = 1};
    const TinyModel model_{shape_};
    const TinyModel coarse_ = quantized(model_, Type::Q4_0);
    /// Just one chunk, so that blame and measureQuality() score the same tokens.
    const SampleText text_ = textOf(100);
    const BlameSettings settings_ = {.context = {.gpuLayers = 0}, .chunkTokens = 64};
    Variant f16_;
    Variant q8_;
    Variant q4_;

    double divergence(const Variant& variant, const SampleText& text = textOf(100)) const {
        const QualitySettings settings = {
            .chunkTokens = 64, .context = settings_.context, .measuresSpeed = false};
        return present(measureQuality({f16_, variant}, text, settings).variants[1].quality).divergence.mean;
    }

    static double logOdds(const std::shared_ptr<const gguf::File>& file, const Parting& parting) {
        runtime::Context context(std::make_shared<const runtime::Model>(file),
                                 {.length = 64, .gpuLayers = 0});
        const auto logits = context.feed(parting.before, 0);
        return logits[parting.wanted] - logits[parting.chosen];
    }

private slots:
    void initTestCase() {
        f16_ = variantOf(model_, scratch_ / "f16.gguf");
        q8_ = variantOf(quantized(model_, Type::Q8_0), scratch_ / "q8.gguf");
        q4_ = variantOf(coarse_, scratch_ / "q4.gguf");
    }

    void findsItInModelsWithStateExpertsAndSharedCaches() {
        for (const auto& [family, name] : {std::pair("qwen35moe", "blk.0.ffn_down_exps.weight"),
                                           {"gemma4", "blk.1.attn_v.weight"},
                                           {"gemma4", "per_layer_token_embd.weight"},
                                           {"phi3", "blk.0.attn_qkv.weight"},
                                           {"qwen4exp", "blk.0.ple_value.weight"},
                                           {"inkling2", "blk.2.attn_output.weight"}}) {
            const TinyModel whole = editableFamilyModel(family);
            TinyModel damaged = withScaled(whole, name, -1);
            for (const char* other : {"token_embd.weight", "blk.1.attn_norm.weight"}) {
                if (std::ranges::count(whole.tensors, other, &TinyTensor::name) > 0)
                    damaged = withScaled(damaged, other, 1.002F);
            }
            const Blame blame = blameText(variantOf(whole, scratch_ / "whole.gguf"),
                                          variantOf(damaged, scratch_ / "damaged.gguf"), text_, settings_);
            QCOMPARE(blame.tensors.at(0).name, name);
        }
    }

    void aDamagedTensorRanksFirst() {
        for (const char* name : {"token_embd.weight", "blk.0.attn_k.weight", "blk.3.ffn_norm.weight",
                                 "blk.7.ffn_down.weight", "output.weight"}) {
            const Variant damaged = variantOf(withScaled(coarse_, name, -1), scratch_ / "damaged.gguf");
            for (const Variant& reference : {f16_, q8_}) {
                const Blame blame = blameText(reference, damaged, text_, settings_);
                QVERIFY(blame.finished && blame.tensors[0].measured);
                QCOMPARE(blame.tensors[0].name, name);
                QCOMPARE(blame.repairs.at(0).tensors, std::vector<std::string>{name});
            }
        }
    }

    void aTensorOfNaNsRanksFirstAndCanBeRepaired() {
        const std::string name = "blk.5.ffn_norm.weight";
        const Blame blame = blameText(f16_, variantOf(withScaled(coarse_, name, NAN), scratch_ / "nan.gguf"),
                                      text_, settings_);
        QCOMPARE(blame.tensors[0].name, name);
        QCOMPARE(blame.repairs.size(), 1);
        QCOMPARE(blame.repairs[0].label, "blk.5.ffn_norm");
    }

    void aTiedEmbeddingIsSwappedAtBothEnds() {
        TinyShape shape = shape_;
        shape.architecture = "qwen3";
        const TinyModel tied(shape);
        const Blame blame =
            blameText(variantOf(tied, scratch_ / "tied.gguf"),
                      variantOf(withScaled(tied, "token_embd.weight", 1.5F), scratch_ / "scaled.gguf"), text_,
                      settings_);
        QCOMPARE(blame.tensors.size(), 1);
        QVERIFY(isNear(blame.tensors[0].effect, blame.loss.mean, 1e-6));
    }

    void effectsAndGainsAreWhatWholeMixesScore() {
        BlameSettings settings = settings_;
        settings.donor = q8_.file;
        const Variant variant = {q4_.file, {graph::CacheType::Q4_0, graph::CacheType::Q8_0}};
        const Blame blame = blameText(f16_, variant, text_, settings);
        QVERIFY(isNear(blame.loss.mean, divergence(variant), 1e-6));
        QVERIFY(isNear(present(blame.cacheEffect), divergence({f16_.file, variant.cache}), 1e-6));
        for (const TensorEffect& tensor : blame.tensors) {
            if (tensor.measured)
                QVERIFY(isNear(tensor.effect, divergence({f16_.file->mixedWith(*q4_.file, {tensor.name})}),
                               1e-6));
        }
        QVERIFY(blame.repairs.size() > 2);
        QVERIFY(std::ranges::is_sorted(blame.repairs, std::greater(), &Repair::gainPerMegabyte));
        for (const Repair& repair : blame.repairs) {
            const Variant mix = mixOf(variant, *q8_.file, {repair});
            QVERIFY(isNear(divergence(mix), blame.loss.mean - repair.gain.mean, 1e-6));
            QCOMPARE(mix.file->fileBytes(), q4_.file->fileBytes() + repair.addedBytes);
        }
    }

    void groupsSpareSwapsAndShareTheRestOut() {
        BlameSettings settings = settings_;
        const Blame quick = blameText(f16_, q4_, text_, settings);
        settings.thorough = true;
        const Blame thorough = blameText(f16_, q4_, text_, settings);
        QCOMPARE(quick.tensors.size(), 8 * 7 + 2);
        QVERIFY(quick.swaps < thorough.swaps &&
                std::ranges::all_of(thorough.tensors, &TensorEffect::measured));
        for (const TensorEffect& guess : quick.tensors) {
            const double ratio =
                guess.effect / std::ranges::find(thorough.tensors, guess.name, &TensorEffect::name)->effect;
            QVERIFY2(guess.measured ? ratio == 1 : ratio > 0.1 && ratio < 10, guess.name.c_str());
        }
        QVERIFY(blameText(f16_, f16_, text_, settings).tensors.empty());
    }

    void theWorstAreScoredAgainOnMoreText() {
        const SampleText longer = textOf(500);
        const Blame blame = blameText(f16_, q4_, longer, settings_);
        const Variant alone = {f16_.file->mixedWith(*q4_.file, {blame.tensors[0].name})};
        QVERIFY(isNear(blame.tensors[0].effect, divergence(alone, longer), 1e-6));
    }

    void oneTokenIsBlamedByItsLogOdds() {
        const Parting parting = {{1, 300, 310, 320, 330, 340, 350, 360, 370, 380}, 290, 295};
        const Blame blame = blameParting(f16_, q4_, parting, settings_);
        const double wanted = logOdds(f16_.file, parting);
        QVERIFY(blame.forParting && isNear(blame.loss.mean, wanted - logOdds(q4_.file, parting), 1e-4));
        const TensorEffect& worst = *std::ranges::find(blame.tensors, true, &TensorEffect::measured);
        QVERIFY(isNear(worst.effect, wanted - logOdds(f16_.file->mixedWith(*q4_.file, {worst.name}), parting),
                       1e-4));
        QS_VERIFY_ERROR(blameParting(f16_, q4_, {{1}, 5, 384}, settings_), "outside the model's vocabulary");
        QS_VERIFY_ERROR(blameParting(f16_, q4_, {{}, 5, 6}, settings_), "1 to 4096");
    }

    void aStopKeepsWhatWasFound() {
        std::stop_source stop;
        const Blame blame = blameText(f16_, q4_, text_, settings_, [&](const Blame&) { stop.request_stop(); },
                                      {{}, stop.get_token()});
        QVERIFY(!blame.finished && blame.swaps == 10 && blame.tensors.size() == 58 && blame.repairs.empty());
        QS_VERIFY_ERROR(blameText(f16_, variantOf(TinyModel(), scratch_ / "other.gguf"), text_, settings_),
                        "cannot be swapped");
    }

    void theGpuFindsTheSameTensor() {
        const std::string name = "token_embd.weight";
        const Variant damaged = variantOf(withScaled(model_, name, 2), scratch_ / "damaged.gguf");
        BlameSettings settings = settings_;
        settings.context = {.gpuLayers = 9, .device = testDevice().index};
        const Blame blame = blameText(f16_, damaged, text_, settings);
        QCOMPARE(blame.tensors.at(0).name, name);
        QVERIFY(isNear(blame.tensors[0].effect, divergence(damaged), 0.02));
    }

    void aMixIsSavedAsItScored() {
        Variant mix = mixOf({gguf::File::open(q4_.file->path())}, *gguf::File::open(q8_.file->path()),
                            {{"", {"blk.0.attn_v.weight", "output.weight"}, 0, {}}});
        mix = mixOf(mix, *f16_.file, {{"", {"output.weight"}, 0, {}}});
        QCOMPARE(labelsOf({q4_, mix})[1], "Q4_0 mix");
        saveMix(*mix.file, scratch_ / "mix.gguf");
        const Variant saved = {gguf::File::open(scratch_ / "mix.gguf")};
        QVERIFY(isStoredAlike(*saved.file, *q8_.file, "blk.0.attn_v.weight"));
        QVERIFY(isStoredAlike(*saved.file, *f16_.file, "output.weight"));
        QVERIFY(isStoredAlike(*saved.file, *q4_.file, "blk.1.attn_v.weight"));
        QVERIFY(divergence(saved) == divergence(mix) && divergence(mix) < divergence(q4_));

        std::filesystem::create_symlink(q8_.file->path(), scratch_ / "link.gguf");
        QVERIFY(!errorOf([&] { saveMix(*mix.file, scratch_ / "link.gguf"); }).isEmpty());
        QVERIFY(std::filesystem::is_symlink(scratch_ / "link.gguf"));
        QS_VERIFY_ERROR(q4_.file->mixedWith(*q8_.file, {"absent"}), "absent");
    }

    void aMixIsHeldToThePinsOfItsSources() {
        const auto pinned = variantOf(coarse_, scratch_ / "pinned.gguf").file;
        integrity::pin(*pinned, integrity::computeChecksums(*pinned));
        const auto openMix = [&] {
            runtime::ChatOptions options;
            options.context = {.length = 64, .gpuLayers = 0};
            return runtime::Chat(f16_.file->mixedWith(*gguf::File::open(pinned->path()), {"output.weight"}),
                                 options)
                .contextLength();
        };
        QCOMPARE(openMix(), 64);
        model_.write(pinned->path());
        QS_VERIFY_ERROR(openMix(), "changed since it was pinned");
    }

    void repairsFillABudgetFromTheTop() {
        const auto chosen = repairsWithin({{"a", {}, 60, {}}, {"b", {}, 50, {}}, {"c", {}, 40, {}}}, 100);
        QVERIFY(chosen.size() == 2 && chosen[0].label == "a" && chosen[1].label == "c");
    }
};

QTEST_GUILESS_MAIN(BlameTest)
#include "blame_test.moc"

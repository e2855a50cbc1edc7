#include "runtime/context.h"

#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using gguf::Value;
using runtime::Context;
using test::TinyModel;
using Floats = std::vector<float>;

class ContextTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::shared_ptr<const runtime::Model> model_ = load(TinyModel({"qwen3", quant::Type::Q4_K, 3}));

    std::shared_ptr<const runtime::Model> load(const TinyModel& tiny) {
        return std::make_shared<const runtime::Model>(gguf::File::open(tiny.write(scratch_ / "m.gguf")));
    }

    static std::vector<int32_t> tokens(int count, int seed = 0) {
        std::vector<int32_t> ids(count);
        for (int index = 0; index < count; ++index) ids[index] = (seed + 31 * index) % TinyModel::vocabulary;
        return ids;
    }

    static Floats all(Context& context, std::span<const int32_t> ids, int position = 0) {
        Floats out;
        context.feed(ids, position, Context::Outputs::All,
                     [&](int, std::span<float> rows) { out.insert(out.end(), rows.begin(), rows.end()); });
        return out;
    }

    Floats logits(std::span<const int32_t> ids, int batch, int threads = 2) {
        Context context(model_, {.batch = batch, .threads = threads, .outputs = batch, .gpuLayers = 0});
        return all(context, ids);
    }

    template <class Change>
    QString refusal(Change change) {
        TinyModel tiny;
        change(tiny);
        return test::errorOf([&] { const Context context(load(tiny), {}); });
    }

private slots:
    void threadCountChangesNoBit() {
        // One large batch, then a small one that spans two segments of the cache.
        const auto ids = tokens(515);
        const Floats expected = logits(ids, 510, 1);
        for (const int threads : {2, 7, 32}) QVERIFY(logits(ids, 510, threads) == expected);
    }

    void smallBatchesGiveTheBitsOfSingleTokens() {
        const auto ids = tokens(530);
        const Floats expected = logits(ids, 1);
        for (const int batch : {3, 7, cpu::smallBatch}) QVERIFY(logits(ids, batch) == expected);
    }

    void rewindingLeavesNoTrace() {
        Context context(model_, {.gpuLayers = 0});
        const auto ids = tokens(90);
        const Floats expected = all(context, ids);
        all(context, tokens(100, 5), 40);
        const Floats again = all(context, std::span(ids).subspan(40), 40);
        QVERIFY(std::equal(again.rbegin(), again.rend(), expected.rbegin()));
    }

    void sequencesInOneBatchStayApart() {
        Context context(model_, {.sequences = 2, .outputs = 4, .gpuLayers = 0});
        const auto first = tokens(4);
        const auto second = tokens(4, 9);
        std::vector<graph::BatchToken> batch;
        for (int position = 0; position < 4; ++position) {
            batch.push_back({first[position], 0, position, false});
            batch.push_back({second[position], 1, position, true});
        }
        const auto rows = context.run({batch});
        QVERIFY(Floats(rows.begin(), rows.end()) == logits(second, 1));
    }

    void graphsJoinAtAnyLayer() {
        const auto ids = tokens(20);
        std::vector<graph::BatchToken> batch(ids.size());
        for (int position = 0; position < 20; ++position)
            batch[position] = {ids[position], 0, position, true};
        for (const int layer : {1, 2, 3}) {
            Context lower(model_, {.outputs = 20, .gpuLayers = 0}, {0, layer});
            Context upper(model_, {.outputs = 20, .gpuLayers = 0}, {layer});
            const auto rows = upper.run({batch, lower.run({batch})});
            QVERIFY(Floats(rows.begin(), rows.end()) == logits(ids, 20));
        }
    }

    void allocatesWhatThePlanSays() {
        const Context context(model_, {.length = 1024, .batch = 64, .gpuLayers = 0});
        QCOMPARE(context.setup().allocated, context.setup().planned);
        // Layers x positions x cached heads x head size, for f16 keys and values.
        QCOMPARE(context.setup().planned.cpu.cache, 3U * 1024 * 2 * 64 * 2 * 2);
        const Context deeper(load(TinyModel({"qwen3", quant::Type::Q4_K, 12})),
                             {.length = 1024, .batch = 64, .gpuLayers = 0});
        QVERIFY(deeper.setup().planned.cpu.scratch < 1.5 * context.setup().planned.cpu.scratch);
    }

    void refusesBadRequests() {
        Context context(model_, {.length = 8});
        QS_VERIFY_ERROR(all(context, tokens(9)), "9 tokens do not fit a context of 8");
        QS_VERIFY_ERROR(all(context, std::vector{384}), "outside the model's vocabulary");
        QS_VERIFY_ERROR(Context(model_, {.length = -1}), "context length is -1");
        QS_VERIFY_ERROR(Context(model_, {.length = 1 << 24, .sequences = 256, .gpuLayers = 0}), "more RAM");
    }

    void refusesFilesThatWouldRunWrongly() {
        const auto with = [&](const char* key, const Value& value) {
            return refusal([&](TinyModel& m) { m.metadata.set(key, value); });
        };
        const auto text = [](const char* value) { return Value::scalar<std::string>(value); };
        QVERIFY(with("general.architecture", text("mamba")).contains("architecture 'mamba'"));
        QVERIFY(with("general.type", text("adapter")).contains("adapter"));
        QVERIFY(with("llama.expert_count", Value::scalar(8U)).contains("lacks llama.expert_used_count"));
        QVERIFY(with("llama.attention.causal", Value::scalar(false)).contains("llama.attention.causal"));
        QVERIFY(with("llama.rope.scaling.type", text("longrope")).contains("longrope"));
        QVERIFY(with("llama.block_count", Value::scalar(4'000'000'000U)).contains("from 1 to 1024"));
        QVERIFY(
            with("llama.block_count", Value::scalar(3U)).contains("lacks the tensor blk.2.attn_norm.weight"));
        QVERIFY(with("llama.attention.head_count", Value::scalar(0U)).contains("head_count is 0"));
        QVERIFY(with("llama.attention.head_count_kv", Value::scalar(3U)).contains("head_count_kv is 3"));
        QVERIFY(
            with("llama.feed_forward_length", Value::array(std::vector{512, 768})).contains("blk.1.ffn_"));
        QVERIFY(refusal([](TinyModel& m) { m.addVector("blk.0.mystery", 4, 0); }).contains("blk.0.mystery"));
        QVERIFY(refusal([](TinyModel& m) {
                    m.tensor("output_norm.weight").type = quant::Type::I32;
                }).contains("I32"));
        QCOMPARE(refusal([](TinyModel& m) { m.addVector("v.patch_embd.weight", 4, 0); }), "");

        const auto cut = TinyModel().write(scratch_ / "cut.gguf");
        std::filesystem::resize_file(cut, std::filesystem::file_size(cut) - 100);
        QS_VERIFY_ERROR(runtime::Model(gguf::File::open(cut)), "cannot run");
    }
};

QTEST_GUILESS_MAIN(ContextTest)
#include "context_test.moc"

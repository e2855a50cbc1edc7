#include <atomic>
#include <cstdlib>

#include "support/family_models.h"
#include "support/support.h"

using namespace qs;
using namespace qs::test;

namespace {

std::atomic<size_t> allocations = 0;

std::vector<float> logitsOn(const std::shared_ptr<const runtime::Model>& model, int threads,
                            graph::CacheTypes cache = {}) {
    runtime::Context context(
        model, {.length = 200, .threads = threads, .outputs = 200, .cache = cache, .gpuLayers = 0});
    const std::vector<int32_t> tokens = goldenTokens(156);
    std::vector<float> logits;
    int position = 0;
    for (const int count : {3, 147, 5, 1}) {
        const auto rows = allLogits(context, std::span(tokens).subspan(position, count), position);
        logits.insert(logits.end(), rows.begin(), rows.end());
        position += count;
    }
    return logits;
}

}  // namespace

void* operator new(size_t bytes) {
    ++allocations;
    if (void* memory = std::malloc(bytes)) return memory;
    throw std::bad_alloc();
}
void operator delete(void* memory) noexcept {
    std::free(memory);
}
void operator delete(void* memory, size_t /*bytes*/) noexcept {
    std::free(memory);
}

class ThreadsTest : public QObject {
    Q_OBJECT

private slots:
    void everyFamilyGivesTheSameBits_data() { addFamilyRows(); }
    void everyFamilyGivesTheSameBits() {
        QFETCH(QString, name);
        const auto model = familyModel(name.toStdString());
        const std::vector<float> expected = logitsOn(model, 1);
        for (const int threads : {2, 7, 32})
            QVERIFY2(logitsOn(model, threads) == expected, qPrintable(QString::number(threads)));
    }

    void quantizedWeightsAndCachesDoToo() {
        const Scratch scratch;
        const TinyModel tiny({.type = quant::Type::Q4_K, .width = 512, .feedForward = 2048});
        const auto model =
            std::make_shared<const runtime::Model>(gguf::File::open(tiny.write(scratch / "m.gguf")));
        const graph::CacheTypes cache = {graph::CacheType::Q8_0, graph::CacheType::Q4_0};
        const std::vector<float> expected = logitsOn(model, 1, cache);
        for (const int threads : {2, 7, 32})
            QVERIFY2(logitsOn(model, threads, cache) == expected, qPrintable(QString::number(threads)));
    }

    void noOpAllocates_data() { addFamilyRows(); }
    void noOpAllocates() {
        QFETCH(QString, name);
        runtime::Context context(familyModel(name.toStdString()),
                                 {.length = 200, .threads = 1, .gpuLayers = 0});
        int position = 0;
        for (const int count : {100, 4, 1}) {
            std::vector<size_t> seen;
            seen.reserve(10'000);
            context.profile([&](const graph::Node&, int, double) { seen.push_back(allocations); });
            context.feed(goldenTokens(count), position);
            position += count;
            QVERIFY(seen.size() > 10);
            QCOMPARE(seen.back(), seen.front());
        }
    }
};

QTEST_GUILESS_MAIN(ThreadsTest)
#include "threads_test.moc"

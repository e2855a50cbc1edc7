// Each line of golden_logits.txt holds a case's name, llama.cpp's error batched and token by token, and
// samples of the logits from float32 transformers. oracle/check_logits.py writes it.

#include <fstream>
#include <sstream>

#include "runtime/context.h"
#include "support/golden_cases.h"
#include "support/support.h"

using namespace qs;
using runtime::Context;

namespace {

constexpr int tokenCount = 70;
constexpr size_t sampleStep = 209;

struct Recorded {
    double batchedError = 0;
    double singleError = 0;
    std::vector<float> samples;
};

Recorded recorded(const std::string& name) {
    Recorded result;
    std::ifstream file(test::testFile("runtime/golden_logits.txt"));
    for (std::string line; std::getline(file, line);) {
        if (!line.starts_with(name + " ")) continue;
        std::istringstream fields(line.substr(name.size()));
        fields >> result.batchedError >> result.singleError;
        for (float value = 0; fields >> value;) result.samples.push_back(value);
    }
    return result;
}

double errorOf(const std::shared_ptr<const runtime::Model>& model, const cpu::KernelSet& kernels, int batch,
               const std::vector<float>& expected) {
    std::vector<int32_t> tokens(tokenCount);
    for (int position = 0; position < tokenCount; ++position) tokens[position] = (7 + 53 * position) % 384;
    Context context(model, {.length = tokenCount, .batch = batch, .threads = 1, .outputs = batch}, {},
                    kernels);
    std::vector<float> logits;
    context.feed(tokens, 0, Context::Outputs::All,
                 [&](int, std::span<float> rows) { logits.insert(logits.end(), rows.begin(), rows.end()); });
    std::vector<float> samples(expected.size());
    for (size_t index = 0; index < samples.size(); ++index) samples[index] = logits[index * sampleStep];
    return test::relativeError(samples, expected);
}

}  // namespace

class GoldenTest : public QObject {
    Q_OBJECT

private slots:
    void matchesTransformers_data() {
        QTest::addColumn<int>("index");
        int index = 0;
        for (const auto& golden : test::goldenCases()) QTest::newRow(golden.name.c_str()) << index++;
    }

    void matchesTransformers() {
        QFETCH(int, index);
        const auto golden = test::goldenCases()[index];
        const Recorded expected = recorded(golden.name);
        QCOMPARE(expected.samples.size(), 128U);
        const test::Scratch scratch;
        const auto model =
            std::make_shared<const runtime::Model>(gguf::File::open(golden.make().write(scratch / "m.gguf")));
        // The kernel tests cover every type in every set, so here the sets take turns.
        const auto sets = cpu::usableKernelSets();
        for (const cpu::KernelSet* kernels : {sets.back(), sets[index % sets.size()]}) {
            for (const auto& [batch, peerError] :
                 {std::pair(512, expected.batchedError), {1, expected.singleError}}) {
                const double error = errorOf(model, *kernels, batch, expected.samples);
                QVERIFY2(error <= 1.5 * peerError + 0.004,
                         fmt::format("{}, batch {}: {} against llama.cpp's {}", kernels->name, batch, error,
                                     peerError)
                             .c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(GoldenTest)
#include "golden_test.moc"

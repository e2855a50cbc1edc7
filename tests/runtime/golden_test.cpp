#include "support/golden_cases.h"
#include "support/golden_logits.h"
#include "support/support.h"

using namespace qs;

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
        const test::GoldenLogits expected(golden.name);
        const test::Scratch scratch;
        const auto model =
            std::make_shared<const runtime::Model>(gguf::File::open(golden.make().write(scratch / "m.gguf")));
        // The kernel tests cover every type in every set, so here the sets take turns.
        const auto sets = cpu::usableKernelSets();
        for (const cpu::KernelSet* kernels : {sets.back(), sets[index % sets.size()]}) {
            for (const int batch : {512, 1}) {
                runtime::Context context(model, expected.options(batch), {}, *kernels);
                const std::string fault = expected.fault(context);
                QVERIFY2(fault.empty(), fmt::format("{}: {}", kernels->name, fault).c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(GoldenTest)
#include "golden_test.moc"

#include <cmath>

#include "cpu/dispatch.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using Floats = std::vector<float>;

class RecurrenceTest : public QObject {
    Q_OBJECT

private slots:
    /// The families' own cases have narrow heads, which never take the widest registers.
    void deltaRuleMatchesDefinitionInWideHeads() {
        constexpr int size = 128;
        constexpr int columns = 80;
        constexpr float decay = 0.9F;
        constexpr float strength = 0.3F;
        std::mt19937 random(1);
        const Floats query = test::randomFloats(size, random);
        const Floats key = test::randomFloats(size, random);
        const Floats values = test::randomFloats(columns, random);
        const Floats before = test::randomFloats(size_t{size} * columns, random);

        Floats after = before;
        Floats expected(columns);
        for (int column = 0; column < columns; ++column) {
            double recalled = 0;
            for (int line = 0; line < size; ++line)
                recalled += key[line] * (after[line * columns + column] *= decay);
            double answer = 0;
            for (int line = 0; line < size; ++line) {
                after[line * columns + column] +=
                    static_cast<float>(key[line] * strength * (values[column] - recalled));
                answer += query[line] * after[line * columns + column];
            }
            expected[column] = static_cast<float>(answer / std::sqrt(size));
        }
        for (const auto* kernels : cpu::usableKernelSets()) {
            Floats state = before;
            Floats out(columns);
            kernels->applyDeltaRule({query.data(), key.data(), values.data(), state.data(), size, columns,
                                     decay, strength, out.data()});
            QVERIFY2(test::relativeError(out, expected) < 1e-5 && test::relativeError(state, after) < 1e-5,
                     kernels->name);
        }
    }
};

QTEST_GUILESS_MAIN(RecurrenceTest)
#include "recurrence_test.moc"

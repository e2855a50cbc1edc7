// Runs the encoders as wide as AVX-512 makes them, on any CPU.

#define QS_PORTABLE_LANES 16
// Such vectors pass only between functions of this file.
#pragma GCC diagnostic ignored "-Wpsabi"

#include "cpu/kernel_set.h"
#include "encode/kernels/encode_blocks.h"
#include "support/encoding.h"
#include "support/support.h"

using namespace qs;

class WidthTest : public QObject {
    Q_OBJECT

private slots:
    void sixteenLanesGiveTheSameBytesAsFour() {
        std::mt19937 random(3);
        // Every type gets a full batch and a partial one, and lanes that cross rows.
        const test::WeightRows given = test::heavyTailedRows(7, 768, random);
        for (const quant::Type type : test::encodableBlockTypes()) {
            for (const test::WeightRows& rows : {given, given.withoutImportance()}) {
                const std::vector<uint8_t> narrow = rows.encoded(type, cpu::scalarKernels);
                std::vector<uint8_t> wide(narrow.size());
                encode::encodeBlocks(
                    encode::jobOf(type, rows.weights, rows.columns, rows.importance, wide.data()));
                QVERIFY2(wide == narrow, std::string(quant::info(type).name).c_str());
            }
        }
    }
};

QTEST_GUILESS_MAIN(WidthTest)
#include "width_test.moc"

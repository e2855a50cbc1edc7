#include "base/half.h"
#include "cpu/dispatch.h"
#include "support/encoding.h"
#include "support/support.h"

using namespace qs;
using quant::Type;
using test::WeightRows;
using Floats = std::vector<float>;

namespace {

Floats roundTrip(Type type, const Floats& weights) {
    const WeightRows rows = {weights.size(), weights};
    return rows.decoded(type, rows.encoded(type));
}

Floats block(Floats start) {
    start.resize(32);
    return start;
}

}  // namespace

class RoundingTest : public QObject {
    Q_OBJECT

private slots:
    void knowsWhatItCanWrite() {
        QCOMPARE(test::encodableBlockTypes().size(), 17U);
        for (const Type type : {Type::F32, Type::F16, Type::BF16}) QVERIFY(encode::canEncode(type));
        QVERIFY(!encode::canEncode(Type::IQ1_S));
        QS_VERIFY_ERROR(roundTrip(Type::MXFP4, block({})), "cannot write MXFP4");
    }

    void refusesRowsThatDoNotFit() {
        for (const WeightRows& rows :
             {WeightRows{48, Floats(96)}, WeightRows{64, Floats(96)}, WeightRows{32, Floats(96), Floats(96)}})
            QVERIFY_THROWS_EXCEPTION(std::invalid_argument, rows.encoded(Type::Q4_0));
    }

    void floatsRoundToNearest() {
        std::mt19937 random(2);
        Floats weights = test::randomFloats(5003, random);
        weights.insert(weights.end(), {0, 65504, 1e-7F, 1 + 0x1p-11F, 1 + 0x3p-11F, 1 + 0x1p-8F});
        QCOMPARE(roundTrip(Type::F32, weights), weights);
        for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
            for (const auto& [type, narrow] :
                 {std::pair(Type::F16, &floatToHalf), {Type::BF16, &floatToBfloat}}) {
                std::vector<uint16_t> expected(weights.size());
                std::vector<uint16_t> numbers(weights.size());
                std::ranges::transform(weights, expected.begin(), narrow);
                encode::encodeRows(*kernels, type, weights, 1, {},
                                   reinterpret_cast<uint8_t*>(numbers.data()));
                QCOMPARE(numbers, expected);
            }
        }
    }

    void simpleBlocksFollowTheirDefinitions() {
        QCOMPARE(roundTrip(Type::Q8_0, block({-127, 0.5F, -2.5F, 0.49999997F, 126.4F})),
                 block({-127, 1, -3, 0, 126}));
        QCOMPARE(roundTrip(Type::Q4_0, block({-8, 8, 0.5F, -0.5F, 2.4F})), block({-8, 7, 1, 0, 2}));
        QCOMPARE(roundTrip(Type::Q5_0, block({32, -32, 3.1F, -0.9F})), block({32, -30, 4, 0}));
        QCOMPARE(roundTrip(Type::Q4_1, block({-5, 10, 0.5F, -1.6F})), block({-5, 10, 1, -2}));
        QCOMPARE(roundTrip(Type::Q5_1, block({-1, 30, 17.4F})), block({-1, 30, 17}));
    }

    void aMassiveInputOutweighsItsNeighbours() {
        // Trained models give such a column tiny weights, and these types have no level for zero.
        std::mt19937 random(4);
        WeightRows rows = test::heavyTailedRows(16, 256, random);
        std::ranges::fill(rows.importance, 1);
        rows.importance[0] = 3e7F;
        for (size_t at = 0; at < rows.weights.size(); at += rows.columns) rows.weights[at] = 2e-5F;
        // Giving up the column's whole group would lose about an eighth.
        for (const Type type : {Type::IQ4_NL, Type::IQ4_XS})
            QCOMPARE_LT(rows.errorOf(type, rows.encoded(type)), 0.5);
    }

    void damageStaysVisible() {
        for (const Type type : {Type::F32, Type::F16, Type::BF16, Type::Q8_0, Type::Q4_0})
            QVERIFY(std::isnan(roundTrip(type, block({1, NAN, 2}))[1]));
    }
};

QTEST_GUILESS_MAIN(RoundingTest)
#include "rounding_test.moc"

#include <map>

#include "cpu/dispatch.h"
#include "support/encoding.h"
#include "support/guarded_bytes.h"
#include "support/support.h"

using namespace qs;
using quant::Type;
using test::WeightRows;
using Bytes = std::vector<uint8_t>;
using Floats = std::vector<float>;

namespace {

/// llama.cpp's errors on typicalRows(), without importance and with it, rounded down.
const std::map<Type, std::pair<double, double>> peerErrors = {
    {Type::Q8_0, {5.109e-05, 5.398e-05}},    {Type::Q4_0, {1.278e-02, 1.002e-02}},
    {Type::Q4_1, {8.666e-03, 4.830e-03}},    {Type::Q5_0, {3.249e-03, 2.684e-03}},
    {Type::Q5_1, {2.055e-03, 1.126e-03}},    {Type::Q2_K, {1.159e-01, 5.695e-02}},
    {Type::Q3_K, {3.374e-02, 2.418e-02}},    {Type::Q4_K, {7.494e-03, 5.199e-03}},
    {Type::Q5_K, {1.945e-03, 1.463e-03}},    {Type::Q6_K, {5.005e-04, 3.907e-04}},
    {Type::IQ4_NL, {8.562e-03, 6.607e-03}},  {Type::IQ4_XS, {8.741e-03, 6.907e-03}},
    {Type::IQ3_XXS, {6.413e-02, 2.578e-02}}, {Type::IQ3_S, {3.854e-02, 1.847e-02}},
    {Type::IQ2_XXS, {1.653e-01, 1.066e-01}}, {Type::IQ2_XS, {1.150e-01, 7.683e-02}},
    {Type::IQ2_S, {1.095e-01, 6.654e-02}},
};

WeightRows typicalRows() {
    std::mt19937 random(1);
    return test::heavyTailedRows(19, 768, random);
}

/// The first row, with every weight passed through `change`.
template <class Change>
WeightRows changedRow(Change change) {
    WeightRows rows = typicalRows();
    rows.weights.resize(rows.columns);
    for (size_t at = 0; at < rows.columns; ++at) rows.weights[at] = change(rows.weights[at], at);
    return rows;
}

bool isFinite(const Floats& values) {
    return std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

/// The current row of test data.
struct Encoder {
    const cpu::KernelSet* kernels;
    Type type;
    bool withImportance;

    WeightRows chosen(const WeightRows& rows) const {
        return withImportance ? rows : rows.withoutImportance();
    }

    Bytes encoded(const WeightRows& rows) const { return chosen(rows).encoded(type, *kernels); }
    Floats roundTrip(const WeightRows& rows) const { return rows.decoded(type, encoded(rows)); }
    double error(const WeightRows& rows) const { return chosen(rows).errorOf(type, encoded(rows)); }
    bool hasCodebook() const {
        const std::string_view name = quant::info(type).name;
        return name.starts_with("IQ2") || name.starts_with("IQ3");
    }
    double peerError() const {
        return withImportance ? peerErrors.at(type).second : peerErrors.at(type).first;
    }
};

}  // namespace

Q_DECLARE_METATYPE(Encoder)

class BlocksTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data() {
        QTest::addColumn<Encoder>("encoder");
        for (const cpu::KernelSet* kernels : cpu::usableKernelSets()) {
            for (const auto& [type, errors] : peerErrors) {
                for (const bool withImportance : {false, true}) {
                    QTest::addRow("%s %s%s", kernels->name, std::string(quant::info(type).name).c_str(),
                                  withImportance ? " with importance" : "")
                        << Encoder{kernels, type, withImportance};
                }
            }
        }
    }

    void losesAtMostAPercentMoreThanThePeer() {
        QFETCH_GLOBAL(Encoder, encoder);
        QCOMPARE_LE(encoder.error(typicalRows()), 1.01 * encoder.peerError());
    }

    void importanceLowersTheErrorThatItWeighs() {
        QFETCH_GLOBAL(Encoder, encoder);
        const WeightRows rows = typicalRows();
        const Bytes plain = encoder.encoded(rows.withoutImportance());
        if (encoder.withImportance && encoder.type != Type::Q8_0) {
            QCOMPARE_LT(encoder.error(rows), 0.85 * rows.errorOf(encoder.type, plain));
        } else {
            QVERIFY(encoder.encoded(rows) == plain);
        }
    }

    void rowsGiveTheSameBytesAloneAsTogether() {
        QFETCH_GLOBAL(Encoder, encoder);
        WeightRows rows = typicalRows();
        rows.weights.resize(7 * rows.columns);
        Bytes joined;
        for (auto row = rows.weights.begin(); row != rows.weights.end(); row += rows.columns) {
            const Bytes alone = encoder.encoded({rows.columns, {row, row + rows.columns}, rows.importance});
            joined.insert(joined.end(), alone.begin(), alone.end());
        }
        QVERIFY(encoder.encoded(rows) == joined);
    }

    void vectorSetsGiveTheSameBytes() {
        QFETCH_GLOBAL(Encoder, encoder);
        Encoder fastest = encoder;
        fastest.kernels = cpu::usableKernelSets().back();
        std::mt19937 random(5);
        static const WeightRows rows = test::heavyTailedRows(256, 768, random);
        if (encoder.kernels == &cpu::scalarKernels) {
            // Without fused multiply-adds, ties may fall the other way. That evens out over many blocks.
            QCOMPARE_LT(std::abs(encoder.error(rows) / fastest.error(rows) - 1), 0.002);
        } else {
            QVERIFY(encoder.encoded(rows) == fastest.encoded(rows));
        }
    }

    void staysWithinOneBlocksBuffers() {
        QFETCH_GLOBAL(Encoder, encoder);
        const quant::TypeInfo& info = quant::info(encoder.type);
        const Floats ones(info.blockSize, 1);
        const test::GuardedBytes guarded(
            {reinterpret_cast<const uint8_t*>(ones.data()), ones.size() * sizeof(float)});
        const std::span numbers(reinterpret_cast<const float*>(guarded.data()), ones.size());
        Bytes blocks(1 + info.blockBytes + 64, 0xA5);
        encode::encodeRows(*encoder.kernels, encoder.type, numbers, numbers.size(),
                           numbers.first(encoder.withImportance ? numbers.size() : 0), &blocks[1]);
        Bytes expected = encoder.encoded({ones.size(), ones, ones});
        expected.insert(expected.begin(), 0xA5);
        expected.resize(blocks.size(), 0xA5);
        QVERIFY(blocks == expected);
    }

    void zerosAndDenormalsBecomeZeros() {
        QFETCH_GLOBAL(Encoder, encoder);
        for (const float factor : {0.0F, 1e-40F, 1e-30F, 1e-15F}) {
            const WeightRows rows = changedRow([=](float weight, size_t) { return weight * factor; });
            QCOMPARE(encoder.roundTrip(rows), Floats(rows.columns, 0));
        }
    }

    void zeroGroupsDoNotHarmTheirBlock() {
        QFETCH_GLOBAL(Encoder, encoder);
        const WeightRows rows = changedRow([](float weight, size_t at) { return at / 32 % 2 ? weight : 0; });
        QCOMPARE_LT(encoder.error(rows), 2 * encoder.peerError());
    }

    void weightsOfAnySizeKeepTheirPrecision() {
        QFETCH_GLOBAL(Encoder, encoder);
        const auto errorAt = [&](float factor) {
            return encoder.error(changedRow([=](float weight, size_t) { return weight * factor; }));
        };
        // At the low end, blocks' scales are denormal halves.
        for (const float factor : {0.03F, 1e3F, 1e5F}) QCOMPARE_LT(errorAt(factor), 1.25 * errorAt(1));
        // Below that, the formats' plain rounding may overshoot, but a search never does worse than zeros.
        for (const float factor : {1e-3F, 1e-5F, 1e-7F}) {
            QVERIFY(std::isfinite(errorAt(factor)));
            if (encoder.withImportance || quant::info(encoder.type).blockSize > 32)
                QCOMPARE_LE(errorAt(factor), 1.0);
        }
    }

    void constantsSurvive() {
        QFETCH_GLOBAL(Encoder, encoder);
        // A codebook need not hold a flat point near the scales that are tried.
        const double bound = encoder.hasCodebook() ? encoder.peerError() : 1e-4;
        for (const float constant : {0.1F, -3.0F, 65504.0F, -65504.0F})
            QCOMPARE_LT(encoder.error(changedRow([=](float, size_t) { return constant; })), bound);
    }

    void aHugeOutlierSurvives() {
        QFETCH_GLOBAL(Encoder, encoder);
        for (const float outlier : {65504.0F, -65504.0F}) {
            const WeightRows rows =
                changedRow([=](float weight, size_t at) { return at == 300 ? outlier : weight; });
            const Floats values = encoder.roundTrip(rows);
            QVERIFY(isFinite(values));
            QCOMPARE_GT(values[300] / outlier, 0);
            // Codebooks have no zero, so the outlier's neighbours pull at its scale.
            QCOMPARE_LT(encoder.error(rows), encoder.hasCodebook() ? 0.9 : 0.01);
        }
    }

    void scalesStayFiniteBeyondTheirRange() {
        QFETCH_GLOBAL(Encoder, encoder);
        for (const float size : {65504.0F, 1e7F, 1e12F, 3e38F}) {
            const WeightRows rows =
                changedRow([=](float weight, size_t) { return std::copysign(size, weight); });
            QVERIFY(isFinite(encoder.roundTrip(rows)));
            QCOMPARE_LE(encoder.error(rows), 1.0);
        }
    }

    void oddImportanceStillGivesUsableWeights() {
        QFETCH_GLOBAL(Encoder, encoder);
        WeightRows rows = typicalRows();
        rows.weights.resize(4 * rows.columns);
        const auto plainError = [&] {
            return rows.withoutImportance().errorOf(encoder.type, encoder.encoded(rows));
        };
        for (const float importance : {0.0F, 1e-42F, 1e-20F, 3e38F}) {
            rows.importance.assign(rows.columns, importance);
            QCOMPARE_LT(plainError(), 1.2 * peerErrors.at(encoder.type).first);
        }
        rows.importance.assign(rows.columns, 0);
        for (size_t at = 5; at < rows.columns; at += 200) rows.importance[at] = 1;
        QCOMPARE_LT(plainError(), 2 * peerErrors.at(encoder.type).first);
    }
};

QTEST_GUILESS_MAIN(BlocksTest)
#include "blocks_test.moc"

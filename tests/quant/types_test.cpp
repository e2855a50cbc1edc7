#include "quant/types.h"

#include <cmath>
#include <cstring>

#include "support/guarded_bytes.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using quant::Type;
using Floats = std::vector<float>;

namespace {

Floats decode(Type type, const std::vector<uint8_t>& bytes) {
    const auto& info = quant::info(type);
    Floats weights(bytes.size() / info.blockBytes * info.blockSize);
    info.decode(test::GuardedBytes(bytes).data(), weights.data(), weights.size());
    return weights;
}

template <class Number>
std::vector<uint8_t> bytesOf(const std::vector<Number>& numbers) {
    const auto* bytes = reinterpret_cast<const uint8_t*>(numbers.data());
    return {bytes, bytes + numbers.size() * sizeof(Number)};
}

}  // namespace

class TypesTest : public QObject {
    Q_OBJECT

private slots:
    void knowsTheCurrentTypesOnly() {
        QCOMPARE(quant::allTypes().size(), 36U);
        for (uint32_t id = 0; id < 50; ++id) {
            const bool removed = id == 4 || id == 5 || (id >= 31 && id <= 33) || (id >= 36 && id <= 38);
            QCOMPARE(quant::findType(id) != nullptr, id < 44 && !removed);
        }
        QCOMPARE(quant::findType("iq4_xs")->bitsPerWeight(), 4.25);
        QVERIFY(!quant::findType("Q4_K_M"));
    }

    void decodesPlainNumbers() {
        const Floats expected = {-128, 0, 99};
        QCOMPARE(decode(Type::I8, bytesOf<int8_t>({-128, 0, 99})), expected);
        QCOMPARE(decode(Type::I16, bytesOf<int16_t>({-128, 0, 99})), expected);
        QCOMPARE(decode(Type::I32, bytesOf<int32_t>({-128, 0, 99})), expected);
        QCOMPARE(decode(Type::I64, bytesOf<int64_t>({-128, 0, 99})), expected);
        QCOMPARE(decode(Type::F64, bytesOf<double>({-128, 0, 99})), expected);
        QCOMPARE(decode(Type::F8_E4M3, {0x01, 0x38, 0xFE}), (Floats{0x1p-9F, 1, -448}));
        QVERIFY(std::isnan(decode(Type::F8_E4M3, {0x7F})[0]));
    }

    void decodesActivationFormats() {
        std::vector<uint8_t> block = bytesOf<uint16_t>({0x3800, 0x7777});
        block.resize(36, 0xFD);
        QCOMPARE(decode(Type::Q8_1, block), Floats(32, -1.5F));
        block = bytesOf<float>({0.25F});
        block.resize(292, 0x80);
        QCOMPARE(decode(Type::Q8_K, block), Floats(256, -32));
    }

    void blocksDecodeAloneAsInARow() {
        std::mt19937 random(1);
        for (const Type type : {Type::Q4_1, Type::MXFP4, Type::NVFP4, Type::Q1_0, Type::Q2_0, Type::IQ4_NL}) {
            const auto bytes = test::randomWeights(type, 384, 0.05F, random);
            Floats joined;
            for (auto at = bytes.begin(); at != bytes.end(); at += quant::info(type).blockBytes) {
                const Floats block = decode(type, {at, at + quant::info(type).blockBytes});
                joined.insert(joined.end(), block.begin(), block.end());
            }
            QCOMPARE(decode(type, bytes), joined);
        }
    }
};

QTEST_GUILESS_MAIN(TypesTest)
#include "types_test.moc"

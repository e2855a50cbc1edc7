#include "gguf/file.h"
#include "support/support.h"

using namespace qs;

class ConformanceTest : public QObject {
    Q_OBJECT

private slots:
    void everyTypeDecodesToItsExpectedValues() {
        QS_REQUIRE_CONFORMANCE();
        const auto file = gguf::File::open(test::conformanceFolder() / "quants/all-types.gguf");
        QVERIFY(file->problems().empty());
        const auto decoded = [&](const gguf::Tensor& tensor) {
            std::vector<float> values(tensor.elements());
            file->decode(tensor, 0, values);
            return values;
        };
        QStringList wrong;
        int compared = 0;
        for (const gguf::Tensor& tensor : file->tensors()) {
            if (tensor.name.ends_with(".expected")) continue;
            const gguf::Tensor* expected = file->find(tensor.name + ".expected");
            QVERIFY2(expected, tensor.name.c_str());
            if (decoded(tensor) != decoded(*expected)) wrong << QString::fromStdString(tensor.name);
            ++compared;
        }
        QCOMPARE(wrong.join(' '), "");
        QVERIFY(compared >= 27);
    }
};

QTEST_GUILESS_MAIN(ConformanceTest)
#include "conformance_test.moc"

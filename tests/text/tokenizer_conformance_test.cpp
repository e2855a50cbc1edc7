#include <sstream>

#include "base/mapped_file.h"
#include "gguf/file.h"
#include "support/support.h"
#include "text/tokenizer.h"

using namespace qs;

class TokenizerConformanceTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QS_REQUIRE_CONFORMANCE(); }

    void givesTheExpectedIds_data() {
        QTest::addColumn<QString>("path");
        int files = 0;
        for (const auto& entry :
             std::filesystem::directory_iterator(test::conformanceFolder() / "tokenizers")) {
            if (entry.path().extension() != ".gguf") continue;
            QTest::newRow(entry.path().stem().c_str()) << QString::fromStdString(entry.path().string());
            ++files;
        }
        QVERIFY(files > 0);
    }

    void givesTheExpectedIds() {
        QFETCH(QString, path);
        const text::Tokenizer tokenizer(gguf::File::open(path.toStdString())->metadata());
        const std::string inputs = readFile(path.toStdString() + ".inp");
        std::istringstream lines(readFile(path.toStdString() + ".out"));
        constexpr std::string_view separator = "\n__ggml_vocab_test__\n";

        size_t begin = 0;
        for (std::string line; std::getline(lines, line);) {
            const size_t end = inputs.find(separator, begin);
            QVERIFY(end != std::string::npos);
            const std::string input = inputs.substr(begin, end - begin);
            begin = end + separator.size();

            std::istringstream numbers(line);
            std::vector<text::Token> expected;
            for (text::Token id = 0; numbers >> id;) expected.push_back(id);
            QVERIFY2(tokenizer.encode(input) == expected, input.c_str());

            text::Detokenizer detokenizer(tokenizer, true);
            std::string decoded;
            for (const text::Token id : expected) decoded += detokenizer.push(id);
            QVERIFY2(decoded + detokenizer.flush() == input, input.c_str());
        }
        QVERIFY(begin > 0);
        QCOMPARE(begin, inputs.size());
    }
};

QTEST_GUILESS_MAIN(TokenizerConformanceTest)
#include "tokenizer_conformance_test.moc"

#include "support/support.h"
#include "text/tokenizer.h"
#include "text/tokens/pre_tokenizers.h"
#include "text/tokens/unicode.h"
#include "text/tokens/word_splitter.h"

using namespace qs::text;

namespace {

/// The words, with a bar after each but the last.
QString words(const std::string& name, std::string_view text) {
    QStringList parts;
    tokens::WordSplitter(tokens::findPreTokenizer(name).patterns).split(text, [&](std::string_view word) {
        parts << QString::fromStdString(std::string(word));
    });
    return parts.join('|');
}

std::string repeated(std::string_view unit, size_t count) {
    std::string text;
    for (size_t index = 0; index < count; ++index) text += unit;
    return text;
}

}  // namespace

class PreTokenizerTest : public QObject {
    Q_OBJECT

private slots:
    void eachFamilySplitsInItsOwnWay() {
        const std::string text = "I'LL payNow  12345!\n/x";
        QCOMPARE(words("gpt-2", text), "I|'|LL| payNow| | 12345|!|\n|/|x");
        QCOMPARE(words("smollm", text), "I|'|LL| payNow|  |1|2|3|4|5|!|\n|/|x");
        QCOMPARE(words("falcon", text), "I|'|LL| payNow| | |123|45|!|\n|/|x");
        QCOMPARE(words("llama-bpe", text), "I|'LL| payNow| | |123|45|!\n|/x");
        QCOMPARE(words("qwen2", text), "I|'LL| payNow| | |1|2|3|4|5|!\n|/x");
        QCOMPARE(words("tekken", text), "I|'LL| pay|Now| | |1|2|3|4|5|!\n/|x");
        QCOMPARE(words("gpt-4o", text), "I'LL| pay|Now| | |123|45|!\n/|x");
        QCOMPARE(words("deepseek-v3", text), "I|'LL| payNow|  |123|45|!\n|/x");
        QCOMPARE(words("deepseek-coder", "a中b, 한\n"), "a|中|b|,| |한|\n");
    }

    void qwen35KeepsMarksInWords() {
        QCOMPARE(words("qwen2", "हिंदी"), "ह|िं|द|ी");
        QCOMPARE(words("qwen35", "हिंदी"), "हिंदी");
    }

    void whiteSpaceIsUnicodes() {
        QCOMPARE(words("gpt-2", "!\u180E!"), "!\u180E!");
        QCOMPARE(words("gpt-2", "!\u3000!\xC2\x85!"), "!|\u3000|!|\xC2\x85|!");
    }

    void longRunsStayWithinTheLibrarysLimits() {
        const std::string text = repeated(" ", 1 << 18) + repeated("A", 1 << 18) + repeated("中", 1 << 16) +
                                 repeated(" \n", 1 << 16) + repeated("!", 1 << 18);
        for (const std::string& name : preTokenizerNames()) {
            const tokens::PreTokenizer& row = tokens::findPreTokenizer(name);
            if (name != row.names[0]) continue;
            std::string joined;
            tokens::WordSplitter(row.patterns).split(text, [&](std::string_view word) { joined += word; });
            QVERIFY2(joined == text, name.c_str());
        }
    }

    void composesText() {
        QCOMPARE(tokens::composed("cafe\u0301 \u212B\u4E2D"), "caf\u00E9 \u00C5\u4E2D");
        QCOMPARE(tokens::composed("\u0301\u00EA\u0323"), "\u0301\u1EC7");
        QCOMPARE(tokens::composed("\u1100\u1161\u11A8\uAC00\u11A7"), "\uAC01\uAC00\u11A7");
        QCOMPARE(tokens::composed("\u0958"), "\u0915\u093C");
        const size_t count = 200'000;
        QVERIFY(tokens::composed(repeated("\u0301\u0323", count)) ==
                repeated("\u0323", count) + repeated("\u0301", count));
    }
};

QTEST_GUILESS_MAIN(PreTokenizerTest)
#include "pre_tokenizer_test.moc"

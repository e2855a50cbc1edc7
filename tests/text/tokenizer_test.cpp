#include "text/tokenizer.h"

#include <limits>
#include <random>

#include "support/support.h"
#include "support/vocabulary_builder.h"

using namespace qs;
using namespace qs::text;
using Builder = test::VocabularyBuilder;
using enum tokens::Model;
using enum Builder::Type;
using gguf::Value;
using Ids = std::vector<Token>;

namespace {

/// The pieces with commas between, and control tokens in braces.
QString show(const Tokenizer& tokenizer, const Ids& ids) {
    QStringList parts;
    for (const Token id : ids) {
        const QString piece = QString::fromStdString(std::string(tokenizer.piece(id)));
        parts << (tokenizer.isControl(id) ? "{" + piece + "}" : piece);
    }
    return parts.join(',');
}

QString pieces(const Builder& builder, std::string_view text, bool parseControl = false) {
    const Tokenizer tokenizer(builder.metadata());
    return show(tokenizer, tokenizer.encode(text, parseControl));
}

QString prompt(const Builder& builder, const MarkedText& text) {
    const Tokenizer tokenizer(builder.metadata());
    return show(tokenizer, tokenizer.encodePrompt(text));
}

std::string bytesOf(const Tokenizer& tokenizer, const Ids& ids) {
    std::string bytes;
    for (const Token id : ids) bytes += tokenizer.piece(id);
    return bytes;
}

QString errorWith(const Builder& builder, const std::string& key, const Value& value) {
    gguf::Metadata metadata = builder.metadata();
    metadata.set("tokenizer.ggml." + key, value);
    return test::errorOf([&] { const Tokenizer tokenizer(metadata); });
}

}  // namespace

class TokenizerTest : public QObject {
    Q_OBJECT

private slots:
    void bytePairMergesByRankThenFromTheLeft() {
        Builder builder(BytePair);
        builder.merge("b", "c");
        builder.merge("a", "b");
        builder.merge("a", "a");
        builder.merge(" ", "ab");
        builder.merge("c", " ");
        QCOMPARE(pieces(builder, "abc ab aaac a"), "a,bc, ab, ,aa,a,c, ,a");
        QCOMPARE(pieces(builder, ""), "");
    }

    void bytePairAlphabetIsGpt2s() {
        Builder builder(BytePair);
        gguf::Metadata metadata = builder.metadata();
        const Value& spellings = *metadata.find("tokenizer.ggml.tokens");
        QCOMPARE(spellings.string(' '), "Ġ");
        QCOMPARE(spellings.string('\n'), "Ċ");
        QCOMPARE(spellings.string(0xAD), "Ń");
        QCOMPARE(spellings.string(0xE9), "é");
    }

    void smolLm3TakesWholeWords() {
        Builder builder(BytePair);
        const Token word = builder.add("abc");
        builder.set<std::string>("pre", "smaug-bpe");
        gguf::Metadata metadata = builder.metadata();
        QCOMPARE(Tokenizer(metadata).encode("abc"), Ids({'a', 'b', 'c'}));
        metadata.set("general.architecture", Value::scalar<std::string>("smollm3"));
        QCOMPARE(Tokenizer(metadata).encode("abc"), Ids{word});
    }

    void familiesDecideWholeWordsBosAndComposition() {
        Builder builder(BytePair);
        builder.add("abc");
        builder.set("bos_token_id", builder.add("<b>", Control));
        builder.merge("\xC3", "\xA9");
        QCOMPARE(prompt(builder, {"abc"}), "a,b,c");
        builder.set<std::string>("pre", "llama3");
        QCOMPARE(prompt(builder, {"abc"}), "{<b>},abc");
        builder.set("add_bos_token", false);
        QCOMPARE(prompt(builder, {"abc"}), "abc");

        builder.set<std::string>("pre", "qwen2");
        QCOMPARE(pieces(builder, "e\u0301"), "\u00E9");
        builder.set("normalizer.nfc", false);
        QCOMPARE(Tokenizer(builder.metadata()).encode("e\u0301"), Ids({'e', 0xCC, 0x81}));
    }

    void sentencePieceMergesByScore() {
        Builder builder(SentencePiece);
        builder.add("ab", Normal, -2);
        builder.add("bc", Normal, -1);
        builder.add("cd", Normal, 1);
        builder.add(" a", Normal, -3);
        builder.add("x ", Normal, -4);
        builder.add("é");
        builder.add("zz", Unused);
        QCOMPARE(pieces(builder, "abc abcdx é zz"), " a,bc, ,ab,cd,x ,é, ,z,z");
        QCOMPARE(pieces(builder, ""), "");
        QCOMPARE(pieces(builder, "c</s>a", true), " ,c,{</s>}, a");
        builder.set("add_space_prefix", false);
        QCOMPARE(pieces(builder, "c</s>a", true), "c,{</s>},a");
    }

    void phi3StripsSpaceAfterSpecialTokens() {
        Builder builder(SentencePiece);
        builder.add("<|user|>", Control);
        QCOMPARE(pieces(builder, "<|user|>\na", true), "{<|user|>}, ,\n,a");
        gguf::Metadata metadata = builder.metadata();
        metadata.set("general.name", Value::scalar<std::string>("Phi-3 Mini"));
        const Tokenizer tokenizer(metadata);
        QCOMPARE(show(tokenizer, tokenizer.encode("<s>\n<|user|>\n a<|user|>\n", true)),
                 "{<s>}, ,\n,{<|user|>}, ,a,{<|user|>}");
    }

    void userDefinedTokensAreTextAndTheLongestWins() {
        Builder builder(BytePair);
        builder.add("  ", UserDefined);
        builder.add("   ", UserDefined);
        builder.add("<think>", UserDefined);
        builder.add("x<", UserDefined);
        builder.add("<e>", Control);
        QCOMPARE(pieces(builder, "a     <think>"), "a,   ,  ,<think>");
        QCOMPARE(prompt(builder, {"x<e>", {{0, 1}}}), "x,{<e>}");
    }

    void usersCannotTypeControlTokens() {
        Builder builder(BytePair);
        builder.add("<e>", Control);
        builder.add("<|u|>", UserDefined);
        builder.add("<|n|>", Normal);
        QCOMPARE(prompt(builder, {"<e><e><e>", {{3, 6}}}), "{<e>},<,e,>,{<e>}");
        for (const MarkedText::Range range : {MarkedText::Range{0, 1}, {1, 2}, {2, 3}}) {
            QCOMPARE(prompt(builder, {"<e>", {range}}), "<,e,>");
        }
        QCOMPARE(pieces(builder, "<|u|><|n|>"), "<,|,u,|,>,<,|,n,|,>");
        QCOMPARE(pieces(builder, "<|u|><|n|>", true), "{<|u|>},{<|n|>}");
    }

    void mergesCannotMakeControlTokens() {
        Builder bytePair(BytePair);
        bytePair.set("eos_token_id", bytePair.merge("a", "b"));
        QCOMPARE(pieces(bytePair, "ab"), "a,b");
        bytePair.set<std::string>("pre", "llama-bpe");
        QCOMPARE(pieces(bytePair, "ab"), "a,b");

        Builder sentencePiece(SentencePiece);
        sentencePiece.add("<s");
        QCOMPARE(pieces(sentencePiece, "<s>"), " ,<s,>");
    }

    void userRangesChangeNothingElse() {
        for (const auto model : {BytePair, SentencePiece}) {
            Builder builder(model);
            builder.merge("a", "b");
            builder.merge(" ", "ab");
            builder.add("ba", UserDefined);
            builder.add("<e>", Control);
            builder.set("add_bos_token", false);
            const Tokenizer tokenizer(builder.metadata());
            const std::string text = "<e>ab ab aba<e>";
            for (size_t begin = 3; begin < 12; ++begin) {
                for (size_t end = begin + 1; end <= 12; ++end) {
                    QCOMPARE(tokenizer.encodePrompt({text, {{begin, end}}}), tokenizer.encode(text, true));
                }
            }
        }
    }

    void promptsStartWithExactlyOneBos() {
        Builder builder(SentencePiece);
        for (const char* text : {"a", "<s>a", "<s><s>a"}) QCOMPARE(prompt(builder, {text}), "{<s>}, ,a");
        QCOMPARE(prompt(builder, {""}), "{<s>}");
        QCOMPARE(prompt(builder, {"<s>", {{0, 3}}}), "{<s>}, ,<,s,>");
        builder.set("add_bos_token", false);
        QCOMPARE(prompt(builder, {"a"}), " ,a");
        QCOMPARE(prompt(builder, {"<s><s>a"}), "{<s>}, ,a");
    }

    void knowsEveryEndToken() {
        Builder builder(BytePair);
        builder.set("eos_token_id", builder.add("<a>", Control));
        builder.set("eot_token_id", builder.add("<b>", UserDefined));
        builder.set("eom_token_id", builder.add("<c>"));
        for (const char* text : {"<|im_start|>", "<|im_end|>", "<end_of_turn>", "</s>", "<|end|>"}) {
            builder.add(text, UserDefined);
        }
        const auto ends = [&] {
            const Tokenizer tokenizer(builder.metadata());
            Ids ids;
            for (size_t id = 0; id < tokenizer.size(); ++id) {
                if (tokenizer.isEnd(id)) ids.push_back(id);
            }
            return show(tokenizer, ids);
        };
        QCOMPARE(ends(), "{<a>},{<b>},{<c>},{<|im_end|>},{<end_of_turn>},{<|end|>}");
        builder.add("<|call|>", Control);
        builder.set("bos_token_id", builder.add("<s>", Control));
        QCOMPARE(ends(), "{<a>},{<b>},{<c>},{<|im_end|>},{<end_of_turn>},{</s>},{<|call|>}");
    }

    void anyBytesSurvive() {
        std::mt19937 random(1);
        for (const auto model : {BytePair, SentencePiece}) {
            Builder builder(model);
            builder.merge("\xC3", "\xA9");
            builder.set("add_space_prefix", false);
            const Tokenizer tokenizer(builder.metadata());
            for (int round = 0; round < 200; ++round) {
                std::string bytes(random() % 64, '\0');
                for (char& byte : bytes) byte = static_cast<char>(random());
                QCOMPARE(bytesOf(tokenizer, tokenizer.encode(bytes)), bytes);
            }
        }
    }

    void aCharacterWithoutTokensIsReplacedOrNamed() {
        const Tokenizer tokenizer(Builder(BytePair, "\x04\xA9").metadata());
        QCOMPARE(bytesOf(tokenizer, tokenizer.encode("a\x04 \u00E9!")), "a\uFFFD \uFFFD!");
        QS_VERIFY_ERROR(pieces(Builder(BytePair, "\x04\xEF"), "a\x04"), "byte 0x04");
        QS_VERIFY_ERROR(pieces(Builder(SentencePiece, "\xA9\xEF"), "\u00E9"), "'\u00E9'");
    }

    void aMegabyteInOneWordMerges() {
        for (const auto model : {BytePair, SentencePiece}) {
            for (const std::string unit : {"a", " "}) {
                Builder builder(model);
                builder.merge(unit, unit);
                const Token four = builder.merge(unit + unit, unit + unit);
                builder.set("add_space_prefix", false);
                const Ids ids = Tokenizer(builder.metadata()).encode(std::string(1 << 20, unit[0]));
                QVERIFY(ids == Ids(1 << 18, four));
            }
        }
        QS_VERIFY_ERROR(pieces(Builder(BytePair), std::string(maxTextBytes + 1, 'a')), "limit");
    }

    void detokenizerGivesWholeValidCharacters() {
        Builder builder(BytePair);
        const Token control = builder.add("<e>", Control);
        const Tokenizer tokenizer(builder.metadata());
        Detokenizer detokenizer(tokenizer);
        const auto steps = [&](const Ids& ids) {
            std::string shown;
            for (const Token id : ids) shown += detokenizer.push(id) + ",";
            return shown + detokenizer.flush();
        };
        QCOMPARE(steps({0xF0, 0x9F, control, 0xA6, 0x99, 'a'}), ",,,,\U0001F999,a,");
        QCOMPARE(steps({0xE2, 0x82, 'a', 0x80, 0xC0}), ",,\uFFFDa,\uFFFD,\uFFFD,");
        QCOMPARE(steps({0xED, 0xA0, 0xF4, 0x90}), ",\uFFFD\uFFFD,,\uFFFD\uFFFD,");
        QCOMPARE(steps({0xE2, 0x82}), ",,\uFFFD");
        QCOMPARE(detokenizer.flush(), "");
        QS_VERIFY_ERROR(detokenizer.push(control + 1), "no token 257");
        QS_VERIFY_ERROR(detokenizer.push(-1), "no token -1");
    }

    void detokenizerTakesOffOnlyTheAddedSpace() {
        const Tokenizer tokenizer(Builder(SentencePiece).metadata());
        for (const bool startsText : {true, false}) {
            Detokenizer detokenizer(tokenizer, startsText);
            std::string text;
            for (const Token id : tokenizer.encodePrompt({" a b"})) text += detokenizer.push(id);
            QCOMPARE(text, startsText ? " a b" : "  a b");
        }
    }

    void anUnknownPreTokenizerCanBeReplaced() {
        Builder builder(BytePair);
        for (const std::string name : {"", "novel"}) {
            builder.set("pre", name);
            QVERIFY_THROWS_EXCEPTION(UnknownPreTokenizer, pieces(builder, "a"));
            QS_VERIFY_ERROR(pieces(builder, "a"), name.empty() ? "names no pre-tokenizer" : "'novel'");
        }
        for (const std::string& name : preTokenizerNames()) {
            QCOMPARE(Tokenizer(builder.metadata(), name).encode("a"), Ids({'a'}));
        }
    }

    void badMetadataIsNamed() {
        using Strings = std::vector<std::string>;
        Builder builder(BytePair);
        const auto says = [&](const std::string& key, const Value& value, const char* part) {
            return errorWith(builder, key, value).contains(part);
        };
        QS_VERIFY_ERROR(const Tokenizer tokenizer((gguf::Metadata())), "no tokenizer");
        QVERIFY(says("model", Value::scalar<std::string>("bert"), "'bert'"));
        QVERIFY(says("tokens", Value::array(Strings()), "no tokens"));
        QVERIFY(says("tokens", Value::scalar(1), "not an array of strings"));
        QVERIFY(says("token_type", Value::array(Ids(3, 1)), "each of 256 tokens"));
        QVERIFY(says("token_type", Value::array(Ids(256, 9)), "unknown type 9"));
        QVERIFY(says("eos_token_id", Value::scalar(256), "eos_token_id is 256"));
        QVERIFY(says("add_bos_token", Value::scalar(true), "names none"));
        QVERIFY(says("merges", Value::array(Strings({"ab"})), "Merge 0 is not two tokens"));
        QVERIFY(says("merges", Value::array(Strings({"a b"})), "Merge 0 needs a token"));
        QCOMPARE(errorWith(builder, "bos_token_id", Value::scalar(~uint32_t{0})), "");

        builder = Builder(SentencePiece);
        QVERIFY(says("scores", Value::array(std::vector<float>(2)), "scores"));
        builder.add("a", Normal, std::numeric_limits<float>::quiet_NaN());
        QS_VERIFY_ERROR(pieces(builder, "a"), "token 259 is NaN");
        builder.add(std::string(2000, 'a'), UserDefined);
        QS_VERIFY_ERROR(pieces(builder, "a"), "token 260 is longer");
    }
};

QTEST_GUILESS_MAIN(TokenizerTest)
#include "tokenizer_test.moc"

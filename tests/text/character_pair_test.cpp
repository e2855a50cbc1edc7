#include "support/support.h"
#include "support/vocabulary_builder.h"

using namespace qs;
using Builder = test::VocabularyBuilder;

namespace {

gguf::Metadata gemma4() {
    Builder builder(text::tokens::Model::SentencePiece);
    for (const char* text : {"a", "b", "c", " ", "\n", "ab", "bc", " a", "\n\n", "\n\n\n", "c\n"})
        builder.add(text);
    builder.set<uint32_t>("bos_token_id", 1);
    builder.set("add_bos_token", false);
    gguf::Metadata metadata = builder.metadata();
    metadata.set("tokenizer.ggml.model", gguf::Value::scalar<std::string>("gemma4"));
    metadata.set("tokenizer.ggml.merges",
                 gguf::Value::array(std::vector<std::string>{"c \n", "b c", "a b", "▁ a", "\n \n"}));
    return metadata;
}

}  // namespace

class CharacterPairTest : public QObject {
    Q_OBJECT

    const text::Tokenizer tokenizer_{gemma4()};

    std::string pieces(std::string_view text) const {
        std::string all;
        for (const text::Token token : tokenizer_.encode(text)) all.append(tokenizer_.piece(token)) += ',';
        return all;
    }

private slots:
    void mergesInTheFilesOrderWithNoLeadingSpace() { QCOMPARE(pieces("abc ab a"), "a,bc, ,ab, a,"); }

    void lineBreaksStandApart() {
        QCOMPARE(pieces("c\n\n\na"), "c,\n\n\n,a,");
        QCOMPARE(pieces("\n\n\n\n"), "\n\n,\n\n,");
    }

    void otherCharactersBecomeBytes() { QCOMPARE(pieces("aé\xFF"), "a,\xC3,\xA9,\xFF,"); }

    void aPromptAlwaysHasOneBos() {
        for (const char* prompt : {"a", "<s>a"})
            QCOMPARE(tokenizer_.encodePrompt({prompt}), (std::vector{1, tokenizer_.encode("a").at(0)}));
    }
};

QTEST_GUILESS_MAIN(CharacterPairTest)
#include "character_pair_test.moc"

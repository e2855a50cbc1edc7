#include "text/channels.h"

#include "support/support.h"
#include "support/vocabulary_builder.h"
#include "text/thinking.h"

using namespace qs;
using Builder = test::VocabularyBuilder;

namespace {

gguf::Metadata vocabularyWithMarks() {
    Builder builder(text::tokens::Model::BytePair);
    for (const char* mark :
         {"<|start|>", "<|channel|>", "<|message|>", "<|constrain|>", "<|call|>", "<|channel>", "<channel|>"})
        builder.add(mark, Builder::UserDefined);
    builder.set<uint32_t>("eot_token_id", builder.add("<|end|>", Builder::Control));
    return builder.metadata();
}

}  // namespace

class ChannelsTest : public QObject {
    Q_OBJECT

    const text::Tokenizer tokenizer_{vocabularyWithMarks()};

    std::string read(std::string_view reply, std::string_view prompt = "<|start|>assistant",
                     bool ended = true) const {
        text::ChannelReader reader(tokenizer_, tokenizer_.encode(prompt, true), true);
        std::string text;
        for (const text::Token token : tokenizer_.encode(reply, true)) text += reader.push(token);
        return text + reader.flush(ended);
    }

private slots:
    void partsOfOneKindAreJoined() {
        QCOMPARE(read("<|channel|>analysis<|message|>a<|end|>"
                      "<|start|>assistant<|channel|>commentary to=python <|constrain|>json<|message|>b<|end|>"
                      "<|start|>assistant<|channel|>commentary<|message|>c<|end|>"
                      "<|start|>assistant<|channel|>commentary to=assistant<|channel|>final<|message|>d"),
                 "<think>\na\n\nb</think>\n\nc\n\nd");
        QCOMPARE(read("<|channel|>final<|message|>é"), "é");
    }

    void marksAfterTheAnswerLeaveNoTrace() {
        QCOMPARE(read("\n<|channel>thought\na<channel|>b<channel|><|channel>thought\nc<channel|>", "x"),
                 "\n<think>\na</think>\n\nb");
    }

    void aTemplateMayBeginOrSkipTheThinking() {
        QCOMPARE(read("a<channel|>b", "<|channel>thought\n"), "<think>\na</think>\n\nb");
        QCOMPARE(read("<channel|>b", "<|channel>thought\n"), "b");
        QCOMPARE(read("b", "<|channel>thought\n<channel|>"), "b");
    }

    void aReplyWithoutItsHeaderIsNotLost() {
        QCOMPARE(read(" Hello"), "Hello");
        QCOMPARE(read(std::string(300, 'a'), "<|start|>assistant", false), std::string(300, 'a'));
        QCOMPARE(read("<|channel>Hello\nthere", "x"), "Hello\nthere");
        QCOMPARE(read("<|channel|>analy", "<|start|>assistant", false), "");
    }

    void thinkingMayTalkAboutOurMarks() {
        const std::string reply = read("<|channel>thought\na <</think> b<channel|>c", "x");
        QCOMPARE(text::splitThinking(reply).answer, "c");
    }

    void marksAreControlTokensThatEndNothing() {
        for (const std::string_view mark : {"<|channel>", "<channel|>", "<|end|>"}) {
            QCOMPARE(tokenizer_.encode(mark).size(), mark.size());
            QVERIFY(!tokenizer_.isEnd(tokenizer_.encode(mark, true).at(0)));
        }
    }

    void responseTagsNeverShow() {
        const std::string_view reply = "<think>a</think>\n<response>OK</response>";
        for (size_t length = 0; length <= reply.size(); ++length)
            QVERIFY(std::string_view("OK").starts_with(
                text::splitThinking(reply.substr(0, length), true).answer));
        QCOMPARE(text::splitThinking(reply).answer, "OK");
        QCOMPARE(text::splitThinking("<response>OK</response>").answer, "<response>OK</response>");
    }
};

QTEST_GUILESS_MAIN(ChannelsTest)
#include "channels_test.moc"

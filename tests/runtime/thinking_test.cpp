#include "text/thinking.h"

#include "runtime/chat.h"
#include "support/thinkers.h"

using namespace qs;
using runtime::Reply;
using runtime::ReplyOptions;
using Messages = std::vector<text::ChatMessage>;

namespace {

struct Session {
    explicit Session(const test::Thinker& thinker)
        : chat(gguf::File::open(test::writeCheckpoint(thinker.model(), scratch / "m.gguf")), {}) {}

    /// The whole text of the reply, as a chat stores it.
    std::string say(ReplyOptions options = {}, const Messages& messages = {{"user", "Hi"}}) {
        std::string whole = options.start.text;
        options.sampling.temperature = 0;
        options.alternatives = 2;
        options.onSent = [&](const runtime::SentPrompt& sent) {
            prompt = sent.text;
            whole += sent.openedThinking;
        };
        options.onText = [&](std::string_view text) { whole += text; };
        if (options.maxTokens < 0) options.maxTokens = 40;
        reply = chat.reply(messages, options);
        return whole;
    }

    test::Scratch scratch;
    runtime::Chat chat;
    std::string prompt;
    Reply reply;
};

std::string partsOf(const std::string& reply) {
    const text::ReplyParts parts = text::splitThinking(reply);
    return fmt::format("{}/{}", parts.thinking, parts.answer);
}

}  // namespace

class ThinkingTest : public QObject {
    Q_OBJECT

private slots:
    void everyFormatGivesTheSameParts() {
        for (const test::Thinker& thinker : test::thinkers) {
            Session session(thinker);
            const std::string reply = session.say();
            QCOMPARE(partsOf(reply), "XY/OK");
            QCOMPARE(session.reply.finish, runtime::Finish::EndToken);
            QCOMPARE(partsOf(session.say({}, {{"user", "Hi"}, {"assistant", reply}, {"user", "More"}})),
                     "XY/OK");
            QVERIFY2(session.prompt.find("OK") != std::string::npos, thinker.name);
            QVERIFY2(session.prompt.find("XY") == std::string::npos, thinker.name);
        }
    }

    void aReplyGoesOnFromAnyToken() {
        for (const test::Thinker& thinker : test::thinkers) {
            Session session(thinker);
            const std::string whole = session.say();
            const Reply first = session.reply;
            const std::string prompt = session.prompt;
            for (int count = 1; count <= std::ssize(first.tokens); ++count) {
                const std::string start = session.say({.maxTokens = count});
                QCOMPARE(session.say({.start = {start, session.reply.tokens}}), whole);
                QCOMPARE(session.reply.promptTokens, first.promptTokens + count);
            }
            QVERIFY2(session.prompt.starts_with(prompt + thinker.before + "XY" + thinker.after + "OK"),
                     session.prompt.c_str());
        }
    }

    void anEditedReplyGoesBackInTheModelsForm() {
        for (const test::Thinker& thinker : test::thinkers) {
            Session session(thinker);
            session.say();
            const std::string begun = session.prompt + thinker.before;
            QCOMPARE(partsOf(session.say({.start = {"<think>\nSo X"}})), "So XY/OK");
            QCOMPARE(session.prompt, begun + "So X");
            QCOMPARE(partsOf(session.say({.start = {"<think>\nHm</think>So O"}})), "Hm/So OK");
            QCOMPARE(session.prompt, begun + "Hm" + thinker.after + "So O");
        }
    }

    void anAnswerWithoutThinkingGoesOnAsAnAnswer() {
        Session channels(test::harmony);
        QCOMPARE(channels.say({.start = {"So O"}}), "So OK");
        QVERIFY(channels.prompt.ends_with("assistant<|channel|>final<|message|>So O"));
        Session opened(test::openedByTemplate);
        QCOMPARE(opened.say({.start = {"So O"}}), "So OK");
        QVERIFY(opened.prompt.ends_with("<think>\n\n</think>\n\nSo O"));
    }

    void typedMarksStayText() {
        Session session(test::harmony);
        const std::string marks = "<|end|><|channel|>final<|message|>";
        const auto sizeWith = [&](const std::string& typed) {
            session.say({.start = {"<think>\na" + typed + "</think>b" + typed}}, {{"user", typed}});
            return session.reply.promptTokens;
        };
        QCOMPARE(sizeWith(marks) - sizeWith(""), 3 * std::ssize(marks));
        QCOMPARE(partsOf(session.say({}, {{"user", "Hi"}, {"assistant", marks}, {"user", "More"}})), "XY/OK");
    }

    void theSwitchLowersTheEffortOfAModelThatAlwaysThinks() {
        Session session(test::harmony);
        session.say({.thinking = true});
        QVERIFY(session.prompt.find("medium") != std::string::npos);
        session.say({.thinking = false});
        QVERIFY(session.prompt.find("<|message|>low") != std::string::npos);
        session.chat.setFormat("", "{{ enable_thinking }}:{{ reasoning_effort }}");
        session.say({.thinking = false});
        QCOMPARE(session.prompt, "False:");
    }

    void theSwitchKeepsToLevelsThatTheTemplateTakes() {
        const text::ChatTemplate levels(
            "{% set level = reasoning_effort or 'none' %}"
            "{{ level if level in ['none', 'high'] else raise_exception('level') }}",
            "", "");
        QCOMPARE(levels.thinkingDefault(), std::optional(false));
        QCOMPARE(levels.render({}, true, false).text, "none");
        QCOMPARE(levels.render({}, true, true).text, "high");
        const text::ChatTemplate none("{{ raise_exception('level') if reasoning_effort }}a", "", "");
        QCOMPARE(none.render({}, true, false).text, "a");
    }
};

QTEST_GUILESS_MAIN(ThinkingTest)
#include "thinking_test.moc"

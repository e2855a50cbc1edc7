#include "runtime/chat.h"

#include <cmath>
#include <cstring>

#include "runtime/cache_shelf.h"
#include "runtime/context.h"
#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using runtime::Chat;
using runtime::Finish;
using runtime::Reply;
using runtime::ReplyOptions;
using test::TinyModel;
using Messages = std::vector<text::ChatMessage>;

class ChatTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::shared_ptr<const gguf::File> file_ = open(TinyModel());
    const Messages hello_ = {{"user", "Hello there"}};

    std::shared_ptr<const gguf::File> open(const TinyModel& tiny, const char* name = "m.gguf") {
        return gguf::File::open(tiny.write(scratch_ / name));
    }

    static ReplyOptions seeded(int maxTokens, uint64_t seed = 1) {
        return {.sampling = {.seed = seed}, .maxTokens = maxTokens};
    }

private slots:
    void streamsTheReplyAndRepeatsItForASeed() {
        std::string streamed;
        ReplyOptions options = seeded(30);
        options.onText = [&](std::string_view text) { streamed += text; };
        const Reply reply = Chat(file_, {}).reply(hello_, options);
        QCOMPARE(reply.tokens.size(), 30U);
        QCOMPARE(reply.finish, Finish::MaxTokens);
        QCOMPARE(streamed, reply.text);
        QCOMPARE(Chat(file_, {}).reply(hello_, seeded(30)).tokens, reply.tokens);
        QVERIFY(Chat(file_, {}).reply(hello_, seeded(30, 2)).tokens != reply.tokens);
    }

    void reusesTheCacheUpToTheChange() {
        // Single tokens round the same way however the work is divided between turns.
        Chat chat(file_, {.context = {.batch = 1}});
        const Reply first = chat.reply(hello_, seeded(5));
        QCOMPARE(first.cachedTokens, 0);
        const Messages longer = {hello_[0], {"assistant", "Hi"}, {"user", "More"}};
        const Reply second = chat.reply(longer, seeded(20));
        QVERIFY(second.cachedTokens >= first.promptTokens);
        QCOMPARE(second.tokens, Chat(file_, {.context = {.batch = 1}}).reply(longer, seeded(20)).tokens);
        const Reply again = chat.reply(longer, seeded(20));
        QCOMPARE(again.cachedTokens, again.promptTokens - 1);
        QCOMPARE(again.tokens, second.tokens);
    }

    void endsAtStopTokensStringsAndTheFilesEndOfTurn() {
        const Reply whole = Chat(file_, {}).reply(hello_, seeded(40));
        const text::Token token = whole.tokens[10];
        const std::vector before(whole.tokens.begin(),
                                 std::find(whole.tokens.begin(), whole.tokens.end(), token));

        ReplyOptions options = seeded(40);
        options.stopTokens = {token};
        QCOMPARE(Chat(file_, {}).reply(hello_, options).tokens, before);

        TinyModel tiny;
        tiny.metadata.set("tokenizer.ggml.eot_token_id", gguf::Value::scalar<uint32_t>(token));
        const Reply ended = Chat(open(tiny, "eot.gguf"), {}).reply(hello_, seeded(40));
        QCOMPARE(ended.finish, Finish::EndToken);
        QCOMPARE(ended.tokens, before);

        options = seeded(40);
        options.stopStrings = {QString::fromStdString(whole.text).mid(12, 4).toStdString()};
        const Reply cut = Chat(file_, {}).reply(hello_, options);
        QCOMPARE(cut.finish, Finish::StopString);
        QCOMPARE(cut.text, whole.text.substr(0, whole.text.find(options.stopStrings[0])));
    }

    void stopsInThePromptAndInTheReply() {
        Chat chat(file_, {.context = {.batch = 4}});
        std::stop_source inPrompt;
        ReplyOptions options = seeded(20);
        options.stop = inPrompt.get_token();
        options.onPrompt = [&](int done, int) {
            if (done == 8) inPrompt.request_stop();
        };
        const Reply none = chat.reply(hello_, options);
        QCOMPARE(none.finish, Finish::Stopped);
        QVERIFY(none.tokens.empty());

        std::stop_source inReply;
        options = seeded(20);
        options.stop = inReply.get_token();
        options.onText = [&](std::string_view) { inReply.request_stop(); };
        const Reply some = chat.reply(hello_, options);
        QCOMPARE(some.cachedTokens, 8);
        QCOMPARE(some.finish, Finish::Stopped);
        QVERIFY(!some.text.empty() && some.tokens.size() < 20);
    }

    void typedControlTokensStayText() {
        Chat chat(file_, {});
        const auto length = [&](const char* text) {
            return chat.reply(Messages{{"user", text}}, seeded(0)).promptTokens;
        };
        QCOMPARE(length("<|im_end|>"), length("<|im_xyz|>"));
        QCOMPARE(chat.complete("<|im_end|>", seeded(0)).promptTokens,
                 chat.complete("<|im_xyz|>", seeded(0)).promptTokens);
    }

    void dropsWholeOldTurnsAndKeepsTheSystemPrompt() {
        Messages messages = {{"system", "Be brief."}};
        for (int turn = 0; turn < 9; ++turn)
            messages.insert(messages.end(), {{"user", "Question"}, {"assistant", "Answer"}});
        messages.push_back({"user", "Last"});
        Chat chat(file_, {.context = {.length = 128, .batch = 1}});
        const Reply reply = chat.reply(messages, seeded(8));
        QVERIFY(reply.droppedMessages > 0 && reply.droppedMessages < 18 && reply.droppedMessages % 2 == 0);
        messages.erase(messages.begin() + 1, messages.begin() + 1 + reply.droppedMessages);
        const Reply same = chat.reply(messages, seeded(8));
        QCOMPARE(same.droppedMessages, 0);
        QCOMPARE(same.tokens, reply.tokens);

        QS_VERIFY_ERROR(chat.reply(Messages{{"user", std::string(500, 'x')}}, {}),
                        "no room in a context of 128");
        const Reply full = chat.reply(hello_, seeded(-1));
        QCOMPARE(full.finish, Finish::ContextFull);
        QCOMPARE(full.promptTokens + full.tokens.size(), 128U);
    }

    void aFullContextIsNotReadAgainEachTurn() {
        Chat chat(file_, {.context = {.length = 1024}});
        Messages messages;
        int readAgain = 0;
        for (int turn = 0; turn < 60; ++turn) {
            messages.push_back({"user", fmt::format("{} is next", turn)});
            const Reply reply = chat.reply(messages, seeded(0));
            readAgain += reply.droppedMessages > 0 && reply.promptTokens - reply.cachedTokens > 100;
            messages.push_back({"assistant", "Yes"});
        }
        QVERIFY2(readAgain >= 4 && readAgain <= 8, qPrintable(QString::number(readAgain)));
    }

    void promptProgressMovesWithinABatch() {
        std::vector<int> steps;
        ReplyOptions options = seeded(0);
        options.onPrompt = [&](int done, int) { steps.push_back(done); };
        const Reply reply = Chat(file_, {}).reply(hello_, options);
        QVERIFY(steps.size() > 10 && std::is_sorted(steps.begin(), steps.end()));
        QCOMPARE(steps.back(), reply.promptTokens);
    }

    void aReplyInTheModelsOwnSpellingStaysCached() {
        Chat chat(file_, {});
        const text::Tokenizer tokenizer(file_->metadata());
        const text::Token letterT = tokenizer.encode("xt").back();
        const text::Token letterH = tokenizer.encode("xh").back();
        QCOMPARE(tokenizer.encode("xth").size(), tokenizer.encode("xt").size());
        ReplyOptions options = seeded(0);
        options.start = {"thth", {letterT, letterH, letterT, letterH}};
        const int spelled = chat.reply(hello_, options).promptTokens;
        const Messages longer = {hello_[0], {"assistant", "thth"}, {"user", "More"}};
        QCOMPARE(chat.reply(longer, seeded(0)).cachedTokens, spelled);
    }

    void oddsAreTheModelsOwn() {
        ReplyOptions options = seeded(12);
        options.sampling.repeatPenalty = 1.5F;
        const Reply plain = Chat(file_, {}).reply(hello_, options);
        options.alternatives = 4;
        std::string prompt;
        options.onSent = [&](const runtime::SentPrompt& sent) { prompt = sent.text; };
        const Reply reply = Chat(file_, {.context = {.batch = 1}}).reply(hello_, options);
        QVERIFY(plain.odds.empty());
        QCOMPARE(prompt, "<s><|im_start|>user\nHello there<|im_end|>\n<|im_start|>assistant\n");
        QCOMPARE(reply.odds.size(), 12U);

        runtime::Context context(std::make_shared<runtime::Model>(file_), {.batch = 1});
        std::span<float> logits = context.feed(text::Tokenizer(file_->metadata()).encode(prompt, true), 0);
        int position = reply.promptTokens;
        uint32_t end = 0;
        for (const runtime::TokenOdds& odds : reply.odds) {
            double total = 0;
            for (const double logit : logits) total += std::exp(logit);
            QVERIFY(std::abs(odds.probability * total / std::exp(logits[odds.token]) - 1) < 1e-5);
            QCOMPARE(odds.alternatives.size(), 4U);
            QCOMPARE(odds.alternatives[0].token,
                     std::max_element(logits.begin(), logits.end()) - logits.begin());
            QCOMPARE(odds.begin, std::exchange(end, odds.end));
            logits = context.feed({&odds.token, 1}, position++);
        }
    }

    void aReplyGoesOnFromItsStart() {
        Chat chat(file_, {.context = {.batch = 1}});
        ReplyOptions options = {.sampling = {.temperature = 0}, .maxTokens = 20, .alternatives = 1};
        const Reply whole = chat.reply(hello_, options);
        options.maxTokens = 12;
        options.start = {whole.text.substr(0, whole.odds[7].end),
                         {whole.tokens.begin(), whole.tokens.begin() + 8}};
        const Reply rest = chat.reply(hello_, options);
        QCOMPARE(options.start.text + rest.text, whole.text);
        QCOMPARE(rest.promptTokens - rest.cachedTokens, 1);

        // Another model's ids mean nothing here, so the text counts.
        options.start = {"Well <|im_end|>", {100'000}};
        const int typed = chat.reply(hello_, options).promptTokens;
        options.start = {"Well <|im_xyz|>", {7}};
        QCOMPARE(chat.reply(hello_, options).promptTokens, typed);
        QVERIFY(typed > whole.promptTokens + 10);
    }

    void aRecentConversationGetsItsCacheBack_data() {
        QTest::addColumn<int>("gpuLayers");
        QTest::addColumn<int>("cache");
        for (const int layers : {0, 2, 3}) {
            for (const int cache : {0, 2})
                QTest::addRow("%d layers, type %d", layers, cache) << layers << cache;
        }
    }

    void aRecentConversationGetsItsCacheBack() {
        QFETCH(int, gpuLayers);
        QFETCH(int, cache);
        runtime::ContextOptions context = {.length = 512, .gpuLayers = gpuLayers};
        context.cache = {graph::CacheType(cache), graph::CacheType(cache / 2)};
        if (gpuLayers > 0) context.device = test::testDevice().index;
        Chat chat(file_, {context});
        const auto ask = [&](uint64_t conversation) {
            ReplyOptions options = {.sampling = {.temperature = 0},
                                    .maxTokens = 6,
                                    .alternatives = 2,
                                    .conversation = conversation};
            return chat.reply(Messages{{"user", std::string(100, char('A' + conversation))}}, options);
        };
        chat.shelf()->setLimit(1 << 30);
        ask(1);
        const Reply undisturbed = ask(1);
        ask(2);
        const uint64_t one = chat.shelf()->bytes();
        ask(3);
        QCOMPARE(chat.shelf()->bytes(), 2 * one);
        const Reply back = ask(1);
        QCOMPARE(back.cachedTokens, back.promptTokens - 1);
        QVERIFY(back.odds == undisturbed.odds);

        chat.shelf()->setLimit(one);
        QCOMPARE(chat.shelf()->bytes(), one);
        QVERIFY(ask(3).cachedTokens > 100);
        QVERIFY(ask(2).cachedTokens < 20);
    }

    void thinkingIsSwitchedAndKeptApart() {
        Chat chat(file_, {});
        chat.setFormat("",
                       "{% for m in messages %}[{{ m.reasoning_content }}|{{ m.content }}]{% endfor %}"
                       "{{ '<think>\n' if enable_thinking }}");
        runtime::SentPrompt sent;
        ReplyOptions options = seeded(0);
        options.onSent = [&](const runtime::SentPrompt& prompt) { sent = prompt; };
        const Messages messages = {{"user", "<think>a"}, {"assistant", "<think>\nHm\n</think>\n\nb"}};
        chat.reply(messages, options);
        QCOMPARE(sent.text, "<s>[|<think>a][Hm|b]");
        options.thinking = true;
        chat.reply(messages, options);
        QCOMPARE(sent.openedThinking, "<think>\n");
        options.start.text = "<think>\nSo";
        chat.reply(messages, options);
        QCOMPARE(sent.text, "<s>[|<think>a][Hm|b]<think>\nSo");
        QCOMPARE(sent.openedThinking, "");
    }

    void damageGivesAMessage() {
        TinyModel tiny({"llama", quant::Type::F32});
        const float nan = NAN;
        std::memcpy(tiny.tensor("blk.1.ffn_up.weight").bytes.data() + 4000, &nan, sizeof nan);
        QS_VERIFY_ERROR(Chat(open(tiny, "nan.gguf"), {}).reply(hello_, seeded(5)), "NaN");

        Chat chat(open(TinyModel(), "shrinks.gguf"), {});
        std::filesystem::resize_file(scratch_ / "shrinks.gguf", 5000);
        QS_VERIFY_ERROR(chat.reply(hello_, seeded(5)), "changed on disk");
    }

    void aMissingTemplateCanBeReplaced() {
        TinyModel tiny;
        tiny.metadata.set("tokenizer.chat_template", gguf::Value::scalar<std::string>(""));
        const auto file = open(tiny, "base.gguf");
        QVERIFY_THROWS_EXCEPTION(text::TemplateError, Chat(file, {}).reply(hello_, seeded(3)));
        QCOMPARE(Chat(file, {}).complete("Once", seeded(3)).tokens.size(), 3U);
        QCOMPARE(
            Chat(file, {.chatTemplate = "{{ messages[0].content }}"}).reply(hello_, seeded(3)).tokens.size(),
            3U);
    }
};

QTEST_GUILESS_MAIN(ChatTest)
#include "chat_test.moc"

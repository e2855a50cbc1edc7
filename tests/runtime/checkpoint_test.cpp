#include "runtime/cache_shelf.h"
#include "runtime/chat.h"
#include "support/family_models.h"
#include "support/support.h"

using namespace qs;
using namespace qs::test;
using runtime::Chat;
using runtime::Context;
using runtime::Reply;
using runtime::Timeline;
using Messages = std::vector<text::ChatMessage>;

class CheckpointTest : public QObject {
    Q_OBJECT

    const Messages first_ = {{"user", std::string(150, 'a')}};
    const Messages second_ = {
        first_[0], {"assistant", "Another reply than was given"}, {"user", std::string(100, 'b')}};

    /// Single tokens round the same way however the work is divided between turns.
    static std::unique_ptr<Chat> openChat() {
        return std::make_unique<Chat>(gguf::File::open(familyFile(QTest::currentDataTag())),
                                      runtime::ChatOptions{.context = {.batch = 1, .gpuLayers = 0}});
    }

    static Reply ask(Chat& chat, const Messages& messages, uint64_t conversation = 0) {
        runtime::ReplyOptions options = {.sampling = {.seed = 1}, .maxTokens = 100};
        options.conversation = conversation;
        return chat.reply(messages, options);
    }

    static void addForgetfulFamilies() {
        QTest::addColumn<bool>("unused");
        for (const char* name : {"qwen35", "lfm2", "gemma3", "qwen4exp", "inkling2"})
            QTest::newRow(name) << true;
    }

    static void runUpTo(Timeline& timeline, int& position, int end) {
        for (; position < end; ++position) {
            timeline.begin(std::vector{graph::BatchToken{0, 0, position}});
            timeline.complete();
        }
    }

private slots:
    void goingBackReadsOnlyTheLastTurnAgain_data() { addForgetfulFamilies(); }
    void goingBackReadsOnlyTheLastTurnAgain() {
        const auto chat = openChat();
        const Reply one = ask(*chat, first_);
        const Reply two = ask(*chat, second_);
        QVERIFY(two.cachedTokens >= one.promptTokens - 8);
        QCOMPARE(two.tokens, ask(*openChat(), second_).tokens);

        const Reply regenerated = ask(*chat, second_);
        QVERIFY(regenerated.cachedTokens >= two.promptTokens - 8);
        QCOMPARE(regenerated.tokens, two.tokens);

        Messages edited = second_;
        edited.back().content = "Something else";
        const Reply afterEdit = ask(*chat, edited);
        QVERIFY(afterEdit.cachedTokens >= one.promptTokens - 8);
        QCOMPARE(afterEdit.tokens, ask(*openChat(), edited).tokens);
    }

    void checkpointsGoOnTheShelfWithTheirChat_data() { addForgetfulFamilies(); }
    void checkpointsGoOnTheShelfWithTheirChat() {
        const auto chat = openChat();
        chat->shelf()->setLimit(1 << 30);
        const Reply one = ask(*chat, first_, 1);
        ask(*chat, {{"user", std::string(300, 'z')}}, 2);
        const Reply two = ask(*chat, second_, 1);
        QVERIFY(two.cachedTokens >= one.promptTokens - 8);
        QCOMPARE(two.tokens, ask(*openChat(), second_).tokens);
    }

    void aPassThatIsCutOffSpoilsNothing_data() { addForgetfulFamilies(); }
    void aPassThatIsCutOffSpoilsNothing() {
        Context context(familyModel(QTest::currentDataTag()),
                        {.length = 400, .batch = 50, .outputs = 50, .gpuLayers = 0});
        const std::vector<int32_t> tokens = goldenTokens(200);
        const auto rest = std::span(tokens).subspan(100);
        context.feed(std::span(tokens).first(100), 0);
        context.markTurn(100);
        const std::vector<float> expected = allLogits(context, rest, 100);

        QCOMPARE(context.rewind(100), 100);
        std::stop_source source;
        const auto stopHalfway = [&](int done) {
            if (done >= 30) source.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, context.feed(tokens, 100, Context::Outputs::Last, {},
                                                         source.get_token(), stopHalfway));
        QCOMPARE(context.rewind(100), 100);
        QVERIFY(allLogits(context, rest, 100) == expected);
    }

    void refusesToGoOnFromWhatIsGone_data() { addForgetfulFamilies(); }
    void refusesToGoOnFromWhatIsGone() {
        Context context(familyModel(QTest::currentDataTag()), {.length = 400, .batch = 20, .gpuLayers = 0});
        context.feed(goldenTokens(200), 0);
        QS_VERIFY_ERROR(context.feed(goldenTokens(1), 100), "no longer hold");
        QS_VERIFY_ERROR(context.feed(goldenTokens(1), 201), "no longer hold");
        QCOMPARE(context.rewind(100), 0);
    }

    void aWindowGoesBackABatchForFree() {
        Context context(
            familyModel("gemma3"),
            {.length = 400, .batch = 40, .outputs = 40, .gpuLayers = 0, .keepsCheckpoints = false});
        const std::vector<int32_t> tokens = goldenTokens(200);
        const std::vector<float> expected = allLogits(context, tokens);
        QCOMPARE(context.rewind(160), 160);
        const std::vector<float> again = allLogits(context, std::span(tokens).subspan(160), 160);
        QVERIFY(std::equal(again.rbegin(), again.rend(), expected.rbegin()));
        QCOMPARE(context.rewind(159), 0);
    }

    void aLongReplyThinsOutCheckpointsButKeepsItsTurn() {
        Timeline timeline({0, 0}, 1, 4);
        const auto page = [] { return std::make_shared<const Pages>(1); };
        int position = 0;
        for (int end = 1024; end <= 40 * 1024; end += 1024) {
            runUpTo(timeline, position, end);
            QVERIFY(timeline.wantsCheckpoint(end, Timeline::Occasion::Interval));
            timeline.addCheckpoint(
                end, end == 20 * 1024 ? Timeline::Occasion::Turn : Timeline::Occasion::Interval, page);
        }
        QCOMPARE(timeline.checkpointBytes(), 4 * page()->size());
        const auto ignore = [](const Timeline::Checkpoint&) {};
        QCOMPARE(timeline.returnTo(40 * 1024 + 5, ignore), 40 * 1024);
        QVERIFY(timeline.returnTo(40 * 1024 - 1, ignore) >= 30 * 1024);
        QCOMPARE(timeline.returnTo(20 * 1024, ignore), 20 * 1024);
    }
};

QTEST_GUILESS_MAIN(CheckpointTest)
#include "checkpoint_test.moc"

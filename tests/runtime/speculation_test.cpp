#include "base/half.h"
#include "runtime/budget.h"
#include "runtime/chat.h"
#include "runtime/speculation/model_drafters.h"
#include "runtime/speculation/ngram_drafter.h"
#include "runtime/speculation/speculator.h"
#include "support/family_models.h"
#include "support/gpu.h"
#include "support/parrot.h"

using namespace qs;
using namespace qs::runtime;
using namespace qs::test;
using text::Token;
using Tokens = std::vector<Token>;

namespace {

const Drafting plain = {.ngrams = false};

std::unique_ptr<Chat> openChat(const std::filesystem::path& path, const Drafting& drafting, int length = 0) {
    return std::make_unique<Chat>(
        gguf::File::open(path),
        ChatOptions{.context = {.length = length, .threads = 2, .gpuLayers = 0, .drafting = drafting}});
}

/// Two turns, the second of which reads the first from the cache.
std::vector<Reply> converse(Chat& chat, const Sampling& sampling) {
    std::vector<text::ChatMessage> messages;
    std::vector<Reply> replies;
    for (const char* words : {"One two three, one two three", "Again"}) {
        messages.push_back({"user", words});
        replies.push_back(chat.reply(messages, {.sampling = sampling, .maxTokens = 90, .alternatives = 2}));
        messages.push_back({"assistant", replies.back().text});
    }
    return replies;
}

/// The odds are floats from every row of logits, so equal odds mean equal bits.
bool areSame(const std::vector<Reply>& a, const std::vector<Reply>& b) {
    return std::ranges::equal(a, b, [](const Reply& x, const Reply& y) {
        return std::tie(x.tokens, x.odds, x.finish, x.cachedTokens) ==
               std::tie(y.tokens, y.odds, y.finish, y.cachedTokens);
    });
}

/// The rows of the first golden tokens, from passes with a changing number of right and wrong guesses.
std::vector<float> rowsWithGuesses(Context& context, int count) {
    const Tokens text = goldenTokens(count);
    std::vector<float> rows;
    for (int known = 1, held = 0, round = 0; known <= count; ++round) {
        const int guesses = std::min(context.longestTrial() - (known - held), 1 + round % 5);
        const int right = std::min({guesses, round % 3, count - known});
        Tokens tokens(text.begin() + held, text.begin() + known + right);
        tokens.resize(tokens.size() + guesses - right, 9);
        const std::span<float> all = context.tryOut(tokens, held, guesses);
        std::ranges::copy(all.first(all.size() / (guesses + 1) * (right + 1)), std::back_inserter(rows));
        known += right + 1;
        held = context.rewind(known - 1);
    }
    return rows;
}

/// Guesses each token's successor, and says that it is sure.
struct Counter : Drafter {
    bool isCostly() const override { return false; }
    std::optional<Guess> guess(Text text, size_t /*known*/) override { return Guess{text.back() + 1, 0.9F}; }
};

/// Runs rounds in which the text goes on by `step`, and gives the guesses of the last.
int guessesAfter(Speculator& speculator, int rounds, int step, double costOfAnother) {
    int guesses = 0;
    for (int round = 0; round < rounds; ++round) {
        Tokens text = {0};
        speculator.extend(text, 1, cpu::smallBatch - 1);
        guesses = static_cast<int>(text.size()) - 1;
        speculator.recordPass(1 + guesses, 1 + costOfAnother * guesses);
        for (int token = 1; token <= (step == 1 ? guesses + 1 : 1); ++token)
            speculator.follow(token * step, {});
    }
    return guesses;
}

Speculator counting() {
    std::vector<std::unique_ptr<Drafter>> drafters;
    drafters.push_back(std::make_unique<Counter>());
    Speculator speculator(std::move(drafters), true);
    speculator.recordPass(1, 1);
    return speculator;
}

}  // namespace

class SpeculationTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    const std::filesystem::path looping_ =
        writeCheckpoint(parrot("abcdefghijk", Ending::Never), scratch_ / "loop.gguf");

private slots:
    void ngramsFollowTheLongestAndThenTheLatestMatch() {
        NgramDrafter drafter;
        const auto guess = [&](const Tokens& text) {
            return drafter.guess(text, text.size()).value_or(Guess{-1, 0});
        };
        QCOMPARE(guess({1}).token, -1);
        QCOMPARE(guess({1, 2, 3}).token, -1);
        QCOMPARE(guess({1, 7, 1, 8, 1}).token, 8);
        QCOMPARE(guess({2, 1, 7, 1, 8, 2, 1}).token, 7);
        QCOMPARE(guess({5, 5}).token, 5);
        QVERIFY(guess({3, 2, 1, 7, 3, 2, 1}).confidence > guess({1, 7, 1}).confidence);
    }

    void backsOffFromWrongGuessesAndComesBack() {
        Speculator speculator = counting();
        QCOMPARE(guessesAfter(speculator, 10, 1, 0.1), cpu::smallBatch - 1);
        QCOMPARE(guessesAfter(speculator, 80, 2, 0.1), 0);
        QCOMPARE(guessesAfter(speculator, 30, 1, 0.1), cpu::smallBatch - 1);
    }

    void backsOffWhereCheckingIsNoFaster() {
        Speculator speculator = counting();
        QCOMPARE(guessesAfter(speculator, 50, 1, 1.2), 0);
    }

    void repliesKeepTheirBits_data() { addFamilyRows(); }
    void repliesKeepTheirBits() {
        QFETCH(QString, name);
        const auto path = familyFile(name.toStdString());
        // Few choices make a text that repeats itself but not always, so that guesses are right and wrong.
        int drafted = 0;
        for (const Sampling& sampling :
             {Sampling{.temperature = 0},
              {.temperature = 1, .topK = 2, .frequencyPenalty = -0.3F, .seed = 3}}) {
            const auto expected = converse(*openChat(path, plain), sampling);
            QCOMPARE(expected[0].draftedTokens, 0);
            for (const Drafting& drafting : {Drafting(), {.model = path}}) {
                const auto replies = converse(*openChat(path, drafting), sampling);
                QVERIFY(areSame(replies, expected));
                // When a model guesses depends on timing, but the first guess from n-grams does not.
                if (!drafting.usesModel()) drafted += replies[0].draftedTokens + replies[1].draftedTokens;
            }
        }
        QVERIFY(drafted > 0);
    }

    /// Each seed gives the reply that it would without guesses, so the distribution is the same.
    void everySeedKeepsItsReply() {
        const auto path = familyFile("qwen35");
        const auto withGuesses = openChat(path, {.predictionLayer = true});
        const auto without = openChat(path, plain);
        std::set<Tokens> replies;
        int drafted = 0;
        for (uint64_t seed = 0; seed < 60; ++seed) {
            const ReplyOptions options = {
                .sampling = {.temperature = 1, .topK = 3, .frequencyPenalty = -0.5F, .seed = seed},
                .maxTokens = 30};
            const Reply reply = withGuesses->complete("ab ab ab", options);
            QCOMPARE(reply.tokens, without->complete("ab ab ab", options).tokens);
            replies.insert(reply.tokens);
            drafted += reply.draftedTokens;
        }
        QVERIFY(replies.size() > 20 && drafted > 0);
    }

    void endsWhereItWouldWithout() {
        const auto replyOf = [&](const Drafting& drafting, ReplyOptions options, size_t stopAfter,
                                 int length) {
            std::stop_source stop;
            size_t written = 0;
            options.stop = stop.get_token();
            options.onText = [&](std::string_view) { ++written == stopAfter&& stop.request_stop(); };
            const auto chat = openChat(looping_, drafting, length);
            const Reply reply = chat->complete("abcdefghijkabcdefghijk", options);
            return std::tuple(reply.text, reply.finish, chat->cachedTokens(), reply.acceptedTokens);
        };
        const std::vector<std::tuple<ReplyOptions, size_t, int, Finish>> endings = {
            {{.maxTokens = 21}, 0, 0, Finish::MaxTokens},
            {{.stopStrings = {"jkab"}}, 0, 0, Finish::StopString},
            {{}, 13, 0, Finish::Stopped},
            {{}, 0, 50, Finish::ContextFull}};
        for (const auto& [options, stopAfter, length, ending] : endings) {
            const auto [text, finish, cached, accepted] = replyOf({}, options, stopAfter, length);
            QVERIFY(finish == ending && accepted > 0);
            QVERIFY(std::tuple(text, finish, cached, 0) == replyOf(plain, options, stopAfter, length));
        }
    }

    void aDraftModelFollowsTheTextBackAndForth_data() { addFamilyRows(); }
    void aDraftModelFollowsTheTextBackAndForth() {
        QFETCH(QString, name);
        const DraftSource source = {familyModel(name.toStdString()), {}};
        const auto load = [&] {
            return loadDrafter(source, {.length = 200, .batch = 1, .threads = 1}, 1 << 20, {});
        };
        const auto drafter = load();
        Tokens text = goldenTokens(90);
        drafter->beginReply(text, {});
        for (int round = 0; round < 3; ++round) {
            text.push_back(20 + round);
            Tokens ahead = text;
            for (int count = 0; count < 3; ++count) {
                const Guess guess = drafter->guess(ahead, text.size()).value_or(Guess{-1, 0});
                QCOMPARE(guess.confidence,
                         load()->guess(ahead, ahead.size()).value_or(Guess{-1, -1}).confidence);
                ahead.push_back(guess.token);
            }
        }
    }

    /// With the last layer's weights, and a projection that passes one half on, it must give what that layer
    /// does.
    void thePredictionLayerJoinsTheTokenAndTheHiddenState() {
        constexpr int width = 64;
        const Tokens tokens = goldenTokens(5);
        for (const bool takesHidden : {false, true}) {
            TinyModel file = editableFamilyModel("qwen35");
            for (TinyTensor& tensor : file.tensors) {
                if (tensor.name.starts_with("blk.3."))
                    file.tensor("blk.4." + tensor.name.substr(6)).bytes = tensor.bytes;
            }
            file.tensor("blk.4.nextn.shared_head_norm.weight").bytes =
                file.tensor("output_norm.weight").bytes;
            auto* projection =
                reinterpret_cast<uint16_t*>(file.tensor("blk.4.nextn.eh_proj.weight").bytes.data());
            for (int at = 0; at < 2 * width * width; ++at)
                projection[at] =
                    floatToHalf(at % (2 * width) == at / (2 * width) + takesHidden * width ? 1 : 0);
            const auto model = std::make_shared<const Model>(
                gguf::File::open(file.write(scratch_ / fmt::format("{}.gguf", takesHidden))));

            const std::vector<float> hidden = randomFloats(tokens.size() * width, file.random);
            const graph::Weight& table = model->weights().at("token_embd.weight");
            const auto* gain = reinterpret_cast<const float*>(
                model->weights()
                    .at(takesHidden ? "blk.4.nextn.hnorm.weight" : "blk.4.nextn.enorm.weight")
                    .data);
            std::vector<float> normed = hidden;
            std::vector<graph::BatchToken> batch;
            for (int index = 0; index < std::ssize(tokens); ++index) {
                float* row = &normed[index * width];
                if (!takesHidden)
                    table.type->decode(table.data + tokens[index] * table.rowBytes(), row, width);
                cpu::scalarKernels.rmsNorm(row, {gain, model->hyperparameters().epsilon}, row, width);
                batch.push_back({tokens[index], 0, index, index + 1 == std::ssize(tokens)});
            }
            const ContextOptions options = {.length = 64, .gpuLayers = 0};
            Context predictor(model, options, {.withHidden = true, .predicts = true});
            Context lastLayer(model, options, {.first = 3, .withHidden = true});
            QVERIFY(relativeError(predictor.run({batch, hidden}), lastLayer.run({batch, normed})) < 1e-3);
        }
    }

    void thePredictionLayerFollowsTheReplyAndThenItself() {
        const DraftSource source = {familyModel("qwen35"), {.withHidden = true, .predicts = true}};
        const auto drafter = loadDrafter(source, {.threads = 1}, TinyModel::vocabulary, {});
        Context direct(source.model, source.optionsBeside({.threads = 1}), source.range);
        std::mt19937 random(1);
        Tokens text;
        std::span<float> row;
        const auto run = [&](const std::vector<float>& hidden) {
            const graph::BatchToken token = {text.back(), 0, static_cast<int>(text.size()) - 1, true};
            row = direct.run({{&token, 1}, hidden});
        };
        // More than a batch waits in the second round.
        for (const int count : {3, 40, 1}) {
            for (const Token token : goldenTokens(count)) {
                const std::vector<float> hidden = randomFloats(direct.hiddenWidth(), random);
                drafter->follow(text.emplace_back(token), hidden);
                run(hidden);
            }
            const size_t known = text.size();
            while (text.size() < known + 3) {
                const Alternative best = oddsOf(row.first(TinyModel::vocabulary), 0, 1).alternatives.front();
                const Guess guess = drafter->guess(text, known).value_or(Guess{-1, 0});
                QVERIFY(guess.token == best.token &&
                        std::abs(guess.confidence / best.probability - 1) < 1e-3);
                text.push_back(guess.token);
                run({row.begin() + TinyModel::vocabulary, row.end()});
            }
            text.resize(known);
        }
    }

    void wrongGuessesLeaveNoTrace_data() { addFamilyRows(); }
    void wrongGuessesLeaveNoTrace() {
        QFETCH(QString, name);
        const auto model = familyModel(name.toStdString());
        const ContextOptions options = {
            .length = 200, .batch = cpu::smallBatch, .threads = 1, .gpuLayers = 0};
        Context guessing(model, options);
        Context single(model, {.length = 200, .batch = 1, .threads = 1, .gpuLayers = 0});
        QVERIFY(rowsWithGuesses(guessing, 150) == allLogits(single, goldenTokens(150)));
    }

    void norDoTheyOnTheGpu() {
        const auto model = familyModel("qwen35");
        ContextOptions options = {.length = 200, .gpuLayers = 0, .drafting = {.predictionLayer = true}};
        Context onCpu(model, options);
        const std::vector<float> expected = allLogits(onCpu, goldenTokens(20));
        options.device = testDevice().index;
        for (const int layers : {1, 3, 5}) {
            options.gpuLayers = layers;
            Context onGpu(model, options);
            QVERIFY(onGpu.setup().device && relativeError(rowsWithGuesses(onGpu, 20), expected) < 0.004);
        }
    }

    void aDamagedDraftModelDoesNoHarm() {
        TinyModel damaged;
        const auto path = damaged.write(scratch_ / "sound.gguf");
        std::ranges::fill(damaged.tensor("output_norm.weight").bytes, 0xFF);
        QVERIFY(areSame(
            converse(*openChat(path, {.model = damaged.write(scratch_ / "damaged.gguf")}), {.seed = 1}),
            converse(*openChat(path, plain), {.seed = 1})));
    }

    void saysWhyASourceCannotBeUsed() {
        const auto path = familyFile("gemma3");
        QS_VERIFY_ERROR(openChat(path, {.predictionLayer = true}), "no multi-token-prediction layer");
        QS_VERIFY_ERROR(openChat(path, {.model = looping_}), "loop.gguf has another vocabulary");
        QS_VERIFY_ERROR(openChat(path, {.model = scratch_ / "absent.gguf"}),
                        "draft model absent.gguf cannot be used");
        QS_VERIFY_ERROR(openChat(path, {.model = familyFile("llama-lora.adapter")}), "is an adapter");
    }

    void theBudgetCountsWhatDraftingLoads() {
        const auto model = familyModel("qwen35");
        const auto ramFor = [&](const Drafting& drafting) {
            return Budgeter(model)
                .plan({.length = 200, .threads = 1, .gpuLayers = 0, .drafting = drafting}, {})
                .ram;
        };
        const Pool base = ramFor({});
        QVERIFY(base.compute > ramFor(plain).compute);
        for (const Drafting& drafting :
             {Drafting{.model = familyFile("qwen35")}, {.predictionLayer = true}}) {
            const DraftSource source = draftSourceFor(model, drafting).value_or(DraftSource());
            const Context loaded(source.model, source.optionsBeside({.length = 200, .threads = 1}),
                                 source.range);
            const Pool ram = ramFor(drafting);
            QCOMPARE(ram.kv - base.kv, loaded.setup().allocated.cpu.cache);
            QVERIFY(ram.compute - base.compute >= loaded.setup().allocated.cpu.scratch);
            const uint64_t shared =
                drafting.predictionLayer ? model->weights().at("token_embd.weight").bytes() : 0;
            QCOMPARE(ram.weights - base.weights, loaded.setup().mappedBytes - shared);
        }
    }
};

QTEST_GUILESS_MAIN(SpeculationTest)
#include "speculation_test.moc"

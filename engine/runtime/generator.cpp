#include "runtime/generator.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "runtime/speculation/model_drafters.h"
#include "runtime/speculation/ngram_drafter.h"
#include "runtime/stop_strings.h"
#include "text/channels.h"

namespace qs::runtime {
namespace {

using text::Token;

/// A turn is marked this far before a prompt's end, as the next prompt often begins the reply in another way.
constexpr int promptTail = cpu::smallBatch;

/// Turns the chosen tokens into a reply's text and odds.
class ReplyWriter {
public:
    ReplyWriter(const text::Tokenizer& tokenizer, const Prompt& prompt, const ReplyOptions& options,
                Reply& reply)
        : tokenizer_(tokenizer),
          options_(options),
          reply_(reply),
          reader_(tokenizer, prompt.tokens, prompt.startsText),
          stops_(options.stopStrings) {
        for (const Token token : prompt.start) reader_.push(token);
    }

    bool ends(Token token) const {
        return tokenizer_.isEnd(token) ||
               std::count(options_.stopTokens.begin(), options_.stopTokens.end(), token) > 0;
    }
    bool metStopString() const { return stops_.found(); }

    /// `logits` are those that it was chosen from, if odds are wanted.
    void add(Token token, std::span<const float> logits) {
        if (!logits.empty()) reply_.odds.push_back(oddsHere(token, logits));
        const std::string text = reader_.push(token);
        reply_.tokens.push_back(token);
        written_ += static_cast<uint32_t>(text.size());
        if (!logits.empty()) {
            reply_.odds.back().end = written_;
            if (options_.onOdds) options_.onOdds(reply_.odds.back());
        }
        emit(stops_.push(text));
    }

    TokenOdds oddsHere(Token token, std::span<const float> logits) const {
        TokenOdds odds = oddsOf(logits, token, options_.alternatives);
        odds.begin = odds.end = written_;
        for (Alternative& other : odds.alternatives) {
            other.endsReply = ends(other.token);
            if (!other.endsReply) other.text = text::ChannelReader(reader_).push(other.token);
        }
        return odds;
    }

    void finish() {
        emit(stops_.push(reader_.flush(reply_.finish == Finish::EndToken)));
        emit(stops_.flush());
        std::erase_if(reply_.odds, [&](const TokenOdds& odds) { return odds.end > reply_.text.size(); });
    }

private:
    void emit(const std::string& text) {
        reply_.text += text;
        if (options_.onText && !text.empty()) options_.onText(text);
    }

    const text::Tokenizer& tokenizer_;
    const ReplyOptions& options_;
    Reply& reply_;
    text::ChannelReader reader_;
    StopStrings stops_;
    uint32_t written_ = 0;
};

Speculator speculatorFor(const std::shared_ptr<const Model>& model, const Setup& setup,
                         const Progress& progress) {
    const Drafting& drafting = setup.options.drafting;
    std::vector<std::unique_ptr<Drafter>> drafters;
    if (drafting.ngrams) drafters.push_back(std::make_unique<NgramDrafter>());
    if (const auto source = draftSourceFor(model, drafting))
        drafters.push_back(loadDrafter(*source, setup.options, model->vocabulary(), progress));
    // A GPU rounds batches in other ways than single tokens, so timing would keep a seed from repeating
    // there.
    return {std::move(drafters), !setup.device || drafting.usesModel()};
}

}  // namespace

double Reply::tokensPerSecond() const {
    // The first token comes out of the prompt's pass.
    return tokens.size() > 1 && generationSeconds > 0
               ? static_cast<double>(tokens.size() - 1) / generationSeconds
               : 0;
}

/// The rows of the text's last token and of each guess after it.
struct Generator::Pass {
    std::span<float> rows = {};
    std::vector<Token> guesses = {};

    std::span<float> row(size_t index) const {
        const size_t width = rows.size() / (guesses.size() + 1);
        return rows.subspan(index * width, width);
    }
};

Generator::Generator(const std::shared_ptr<const Model>& model, const ContextOptions& options,
                     const Progress& progress)
    : context_(model, options, {}, cpu::defaultKernelSet(), progress),
      speculator_(speculatorFor(model, setup(), progress)) {}

void Generator::remember(std::span<const Token> tokens, CachedText::Origin origin) {
    cached_.append(tokens, origin);
    cachedCount_ = cached_.size();
}

std::span<float> Generator::readPrompt(const text::Tokenizer& tokenizer, const Prompt& prompt,
                                       const ReplyOptions& options, Reply& reply) {
    if (const uint64_t leaving = std::exchange(conversation_, options.conversation); leaving != conversation_)
        shelf_->exchange(context_, cached_, leaving, conversation_);

    std::vector<Token> tokens = cached_.respell(prompt.tokens, tokenizer);
    if (std::ssize(tokens) + std::ssize(prompt.start) >= contextLength()) tokens = prompt.tokens;
    const int startsAt = static_cast<int>(tokens.size());
    tokens.insert(tokens.end(), prompt.start.begin(), prompt.start.end());
    reply.promptTokens = static_cast<int>(tokens.size());
    // The last token always runs, for its logits.
    cached_.keepPrefixOf(std::span(tokens).first(tokens.size() - 1));
    cached_.keepPrefixOf(std::span(tokens).first(context_.rewind(cached_.size())));
    reply.cachedTokens = cached_.size();

    const auto upTo = [&](int end) { return std::span(tokens).first(end).subspan(cached_.size()); };
    const auto report = [&](int end) {
        if (options.onPrompt)
            options.onPrompt(end - reply.cachedTokens, reply.promptTokens - reply.cachedTokens);
    };
    const auto record = [&](int end) {
        remember(upTo(std::clamp(startsAt, cached_.size(), end)), CachedText::Origin::Prompt);
        remember(upTo(end), CachedText::Origin::Model);
        report(end);
    };
    const auto feedUpTo = [&](int end, Context::Outputs outputs) {
        const int from = cached_.size();
        return context_.feed(
            upTo(end), from, outputs, [&](int done, std::span<float>) { record(from + done); }, options.stop,
            [&](int done) { report(from + done); });
    };
    record(reply.cachedTokens);
    if (const int turn = startsAt - promptTail; context_.keepsCheckpoints() && turn >= cached_.size()) {
        feedUpTo(turn, Context::Outputs::None);
        context_.markTurn(turn);
    }
    return feedUpTo(reply.promptTokens, Context::Outputs::Last);
}

/// Of the last pass, keeps all but the last token of `text` in the cache, or as many as can be kept.
void Generator::keepWhatHolds(std::span<const Token> text) {
    const int held = context_.rewind(static_cast<int>(text.size()) - 1);
    remember(text.first(held).subspan(cached_.size()), CachedText::Origin::Model);
}

/// Leaves the cache as it would be had nothing been guessed, so that the next reply is the same too.
void Generator::catchUp(std::span<const Token> text) {
    const auto unread = text.first(text.size() - 1).subspan(cached_.size());
    context_.feed(unread, cached_.size(), Context::Outputs::None);
    remember(unread, CachedText::Origin::Model);
}

/// Runs what the cache lacks of `text`, with guesses at what follows. Leaves `text` as it was.
Generator::Pass Generator::advance(std::vector<Token>& text, int mostGuesses, const std::stop_token& stop) {
    const int known = static_cast<int>(text.size());
    const int unread = known - cached_.size();
    speculator_.extend(text, unread, std::min(mostGuesses, context_.longestTrial() - unread));
    Pass pass = {.guesses = {text.begin() + known, text.end()}};
    const int guesses = static_cast<int>(pass.guesses.size());
    const Stopwatch watch;
    pass.rows = context_.tryOut(std::span(text).last(unread + guesses), cached_.size(), guesses, stop);
    speculator_.recordPass(unread + guesses, watch.seconds());
    text.resize(known);
    return pass;
}

Reply Generator::generate(const text::Tokenizer& tokenizer, const Prompt& prompt,
                          const ReplyOptions& options) {
    if (prompt.size() == 0) throw Error("The prompt is empty. Give the model some text to continue.");
    if (prompt.size() >= contextLength()) {
        throw Error(
            "The prompt takes {} tokens, which leaves no room in a context of {}. Shorten it or choose a "
            "longer context.",
            prompt.size(), contextLength());
    }
    const Stopwatch watch;
    Sampler sampler(options.sampling);
    Reply reply;
    ReplyWriter writer(tokenizer, prompt, options, reply);
    std::vector<float> unpenalised;
    std::vector<Token> text;  // The prompt and the reply so far.

    const auto sample = [&](std::span<float> row) -> std::optional<Finish> {
        const size_t vocabulary = context_.model().vocabulary();
        // The output layer may be padded beyond the vocabulary.
        const std::span<float> logits = row.first(std::min(vocabulary, tokenizer.size()));
        if (options.alternatives > 0) unpenalised.assign(logits.begin(), logits.end());
        const Token token = text.emplace_back(sampler.pick(logits, text));
        if (writer.ends(token)) {
            if (!unpenalised.empty()) reply.endOdds = writer.oddsHere(token, unpenalised);
            return Finish::EndToken;
        }
        reply.generationSeconds = watch.seconds() - reply.firstTokenSeconds;
        writer.add(token, unpenalised);
        if (writer.metStopString()) return Finish::StopString;
        if (std::ssize(reply.tokens) == options.maxTokens) return Finish::MaxTokens;
        if (std::ssize(text) == contextLength()) return Finish::ContextFull;
        if (options.stop.stop_requested()) return Finish::Stopped;
        speculator_.follow(token, row.subspan(vocabulary));
        return std::nullopt;
    };
    const auto sampleUntilDone = [&] {
        Pass pass = {readPrompt(tokenizer, prompt, options, reply)};
        text.assign(cached_.tokens().begin(), cached_.tokens().end());
        speculator_.beginReply(text, options.stop);
        reply.firstTokenSeconds = watch.seconds();
        if (options.maxTokens == 0) return Finish::MaxTokens;
        while (true) {
            // Each token is sampled as it would be anyway. A right guess only means that the next row is
            // there.
            std::optional<Finish> finish = sample(pass.row(0));
            for (size_t index = 0; index < pass.guesses.size() && text.back() == pass.guesses[index];
                 ++index) {
                ++reply.acceptedTokens;
                if (finish) break;
                finish = sample(pass.row(index + 1));
            }
            keepWhatHolds(text);
            if (finish) {
                catchUp(text);
                return *finish;
            }
            int room = contextLength() - static_cast<int>(text.size());
            if (options.maxTokens > 0)
                room = std::min(room, options.maxTokens - static_cast<int>(reply.tokens.size()));
            pass = advance(text, room - 1, options.stop);
            reply.draftedTokens += static_cast<int>(pass.guesses.size());
        }
    };
    std::optional<vulkan::DeviceFailure> failure;
    try {
        reply.finish = sampleUntilDone();
    } catch (const Cancelled&) {
        reply.finish = Finish::Stopped;
    } catch (const vulkan::DeviceFailure& error) {
        reply.finish = Finish::Stopped;
        failure = error;
        cached_ = {};
        cachedCount_ = 0;
    }
    writer.finish();
    if (failure) throw InterruptedReply(*failure, std::move(reply));
    return reply;
}

}  // namespace qs::runtime

#include "runtime/generator.h"

#include <algorithm>

#include "base/stopwatch.h"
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

}  // namespace

double Reply::tokensPerSecond() const {
    // The first token comes out of the prompt's pass.
    return tokens.size() > 1 && generationSeconds > 0
               ? static_cast<double>(tokens.size() - 1) / generationSeconds
               : 0;
}

Generator::Generator(const std::shared_ptr<const Model>& model, const ContextOptions& options,
                     const Progress& progress)
    : context_(model, options, {}, cpu::defaultKernelSet(), progress) {}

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

    const auto sampleUntilDone = [&] {
        std::span<float> logits = readPrompt(tokenizer, prompt, options, reply);
        reply.firstTokenSeconds = watch.seconds();
        if (options.maxTokens == 0) return Finish::MaxTokens;
        while (true) {
            // The output layer may be padded beyond the vocabulary.
            logits = logits.first(std::min(logits.size(), tokenizer.size()));
            if (options.alternatives > 0) unpenalised.assign(logits.begin(), logits.end());
            const Token token = sampler.pick(logits, cached_.tokens());
            if (writer.ends(token)) {
                if (!unpenalised.empty()) reply.endOdds = writer.oddsHere(token, unpenalised);
                return Finish::EndToken;
            }
            reply.generationSeconds = watch.seconds() - reply.firstTokenSeconds;
            writer.add(token, unpenalised);
            if (writer.metStopString()) return Finish::StopString;
            if (std::ssize(reply.tokens) == options.maxTokens) return Finish::MaxTokens;
            if (cached_.size() + 1 == contextLength()) return Finish::ContextFull;
            logits = context_.feed({&token, 1}, cached_.size(), Context::Outputs::Last, {}, options.stop);
            remember({&token, 1}, CachedText::Origin::Model);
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

#include "runtime/generator.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "runtime/stop_strings.h"

namespace qs::runtime {

using text::Token;

double Reply::tokensPerSecond() const {
    // The first token comes out of the prompt's pass.
    return tokens.size() > 1 && generationSeconds > 0
               ? static_cast<double>(tokens.size() - 1) / generationSeconds
               : 0;
}

Generator::Generator(const std::shared_ptr<const Model>& model, const ContextOptions& options,
                     const std::string& preTokenizer, const Progress& progress)
    : tokenizer_(model->file().metadata(), preTokenizer),
      context_(model, options, {}, cpu::defaultKernelSet(), progress) {}

std::span<float> Generator::readPrompt(std::span<const Token> prompt, const ReplyOptions& options,
                                       Reply& reply) {
    // The last token always runs, for its logits.
    const auto change = std::mismatch(cached_.begin(), cached_.end(), prompt.begin(), prompt.end() - 1);
    cached_.erase(change.first, cached_.end());
    reply.cachedTokens = static_cast<int>(cached_.size());
    const auto fresh = prompt.subspan(cached_.size());
    const auto record = [&](int done, std::span<float>) {
        cached_.insert(cached_.end(), prompt.begin() + cached_.size(), fresh.begin() + done);
        cachedCount_ = static_cast<int>(cached_.size());
        if (options.onPrompt) options.onPrompt(done, static_cast<int>(fresh.size()));
    };
    record(0, {});
    return context_.feed(fresh, reply.cachedTokens, Context::Outputs::Last, record, options.stop);
}

Reply Generator::generate(std::span<const Token> prompt, const ReplyOptions& options, bool startsText) {
    if (prompt.empty()) throw Error("The prompt is empty. Give the model some text to continue.");
    if (std::ssize(prompt) >= contextLength()) {
        throw Error(
            "The prompt takes {} tokens, which leaves no room in a context of {}. Shorten it or choose a "
            "longer context.",
            prompt.size(), contextLength());
    }
    const Stopwatch watch;
    Sampler sampler(options.sampling);
    text::Detokenizer detokenizer(tokenizer_, startsText);
    StopStrings stops(options.stopStrings);
    Reply reply;
    reply.promptTokens = static_cast<int>(prompt.size());

    const auto emit = [&](const std::string& text) {
        reply.text += text;
        if (options.onText && !text.empty()) options.onText(text);
    };
    const auto ends = [&](Token token) {
        return tokenizer_.isEnd(token) ||
               std::count(options.stopTokens.begin(), options.stopTokens.end(), token) > 0;
    };
    const auto sampleUntilDone = [&] {
        std::span<float> logits = readPrompt(prompt, options, reply);
        reply.firstTokenSeconds = watch.seconds();
        if (options.maxTokens == 0) return Finish::MaxTokens;
        while (true) {
            // The output layer may be padded beyond the vocabulary.
            const Token token =
                sampler.pick(logits.first(std::min(logits.size(), tokenizer_.size())), cached_);
            if (ends(token)) return Finish::EndToken;
            reply.tokens.push_back(token);
            reply.generationSeconds = watch.seconds() - reply.firstTokenSeconds;
            emit(stops.push(detokenizer.push(token)));
            if (stops.found()) return Finish::StopString;
            if (std::ssize(reply.tokens) == options.maxTokens) return Finish::MaxTokens;
            if (std::ssize(cached_) + 1 == contextLength()) return Finish::ContextFull;
            logits = context_.feed({&token, 1}, static_cast<int>(cached_.size()), Context::Outputs::Last, {},
                                   options.stop);
            cached_.push_back(token);
            ++cachedCount_;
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
        cached_.clear();
        cachedCount_ = 0;
    }
    emit(stops.push(detokenizer.flush()));
    emit(stops.flush());
    if (failure) throw InterruptedReply(*failure, std::move(reply));
    return reply;
}

}  // namespace qs::runtime

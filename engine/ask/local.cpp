#include "ask/local.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/mapped_weights.h"
#include "text/model_template.h"

namespace qs::ask {
namespace {

/// Enough that what one variant picks is nearly always among the other's.
constexpr int alternatives = 100;
constexpr uint64_t endAttempts = 8;

Step stepOf(const runtime::TokenOdds& odds, size_t offset) {
    Step step{offset, {{}, odds.probability, odds.token}};
    for (const runtime::Alternative& other : odds.alternatives)
        step.likeliest.push_back({other.text, other.probability, other.token, other.endsReply});
    return step;
}

Ending endingOf(runtime::Finish finish) {
    using runtime::Finish;
    if (finish == Finish::Stopped) return Ending::Stopped;
    return finish == Finish::MaxTokens || finish == Finish::ContextFull ? Ending::TooLong : Ending::Finished;
}

}  // namespace

Local::Local(std::shared_ptr<const gguf::File> file, const runtime::ContextOptions& context,
             Settings settings, const Progress& progress)
    : file_(std::move(file)),
      settings_(std::move(settings)),
      chat_(file_, {context, settings_.preTokenizer, settings_.chatTemplate}, progress) {
    settings_.sampling.seed = settings_.seed();
}

Local::~Local() {
    runtime::MappedWeights(*file_, {}, runtime::Residency::OnDemand).releaseRest();
}

void Local::reply(const Messages& messages, bool withOdds, Trace& trace, const std::function<void()>& onText,
                  const Progress& progress) {
    Answer& answer = trace.answer;
    answer.notice = fmt::format("{}", fmt::join(chat_.setup().notices, " "));
    size_t opening = 0;
    size_t spelled = 0;  // Steps whose piece is known.
    std::vector<size_t> ends;
    runtime::ReplyOptions options{.sampling = settings_.sampling,
                                  .maxTokens = settings_.maxTokens,
                                  .alternatives = withOdds ? alternatives : 0,
                                  .stop = progress.stop};
    options.onSent = [&](const runtime::SentPrompt& sent) {
        answer.text = sent.openedThinking;
        answer.droppedMessages = sent.droppedMessages;
        opening = answer.text.size();
    };
    options.onOdds = [&](const runtime::TokenOdds& odds) {
        trace.steps.push_back(stepOf(odds, opening + odds.begin));
        ends.push_back(opening + odds.end);
    };
    options.onText = [&](std::string_view text) {
        answer.text += text;
        for (; spelled < ends.size() && ends[spelled] <= answer.text.size(); ++spelled) {
            Step& step = trace.steps[spelled];
            step.chosen.piece = answer.text.substr(step.offset, ends[spelled] - step.offset);
        }
        onText();
    };
    const runtime::Reply reply = chat_.reply(messages, options);
    trace.steps.resize(reply.odds.size());
    answer.tokens = static_cast<int>(reply.tokens.size());
    answer.tokensPerSecond = reply.tokensPerSecond();
    answer.ending = endingOf(reply.finish);
    if (!withOdds || reply.finish != runtime::Finish::EndToken) return;
    if (auto end = endStep(messages, reply, answer.text.size(), progress)) trace.steps.push_back(*end);
}

/// An end token is not part of a reply, so it comes with no odds. They are the same whichever token is picked
/// there, so the last step is taken again with all tokens made about equally likely.
std::optional<Step> Local::endStep(const Messages& messages, const runtime::Reply& reply, size_t offset,
                                   const Progress& progress) {
    runtime::ReplyOptions options{.sampling = {.temperature = 100, .topK = 0, .topP = 1, .minP = 0},
                                  .maxTokens = 1,
                                  .alternatives = alternatives,
                                  .start = {reply.text, reply.tokens},
                                  .stop = progress.stop};
    std::optional<Step> step;
    options.onOdds = [&](const runtime::TokenOdds& odds) { step = stepOf(odds, offset); };
    for (uint64_t seed = 0; seed < endAttempts && !step; ++seed) {
        options.sampling.seed = seed;
        if (chat_.reply(messages, options).droppedMessages != reply.droppedMessages) return std::nullopt;
    }
    if (!step) return std::nullopt;
    const auto end = std::find_if(step->likeliest.begin(), step->likeliest.end(),
                                  [](const Choice& choice) { return choice.endsReply; });
    if (end == step->likeliest.end()) return std::nullopt;
    step->chosen = *end;
    return step;
}

std::vector<text::Token> tokensBefore(const Parting& parting, const gguf::File& file,
                                      const Messages& messages, const Settings& settings) {
    if (!parting.sharedTokens) throw Error("The two models did not read the same tokens up to there.");
    const gguf::Metadata& metadata = file.metadata();
    const std::string_view source =
        settings.chatTemplate.empty() ? text::templateSource(metadata) : settings.chatTemplate;
    std::vector<text::Token> tokens =
        text::Tokenizer(metadata, settings.preTokenizer)
            .encodePrompt(text::modelTemplate(metadata, source).render(messages));
    tokens.insert(tokens.end(), parting.sharedTokens->begin(), parting.sharedTokens->end());
    return tokens;
}

}  // namespace qs::ask

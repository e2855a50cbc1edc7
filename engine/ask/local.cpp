#include "ask/local.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/mapped_weights.h"
#include "text/model_template.h"

namespace qs::ask {
namespace {

/// Enough that what one variant picks is nearly always among the other's.
constexpr int alternatives = 100;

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
    if (reply.endOdds)
        trace.steps.emplace_back(stepOf(*reply.endOdds, answer.text.size())).chosen.endsReply = true;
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

#include "cli/conversation.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <utility>

#include "base/mapped_file.h"
#include "base/units.h"
#include "cli/reply_stream.h"
#include "cli/setup_report.h"
#include "cli/terminal.h"
#include "text/thinking.h"

namespace qs::cli {
namespace {

using runtime::Finish;
using runtime::Reply;

const char* finishName(Finish finish) {
    switch (finish) {
        case Finish::EndToken:
            return "end_token";
        case Finish::StopString:
            return "stop_string";
        case Finish::MaxTokens:
            return "max_tokens";
        case Finish::ContextFull:
            return "context_full";
        case Finish::Stopped:
            break;
    }
    return "stopped";
}

Json toJson(const Reply& reply, const char* ending) {
    const text::ReplyParts parts = text::splitThinking(reply.text);
    return {{"text", reply.text},
            {"thinking", parts.thinking},
            {"answer", parts.answer},
            {"tokens", reply.tokens},
            {"finish", ending},
            {"prompt_tokens", reply.promptTokens},
            {"cached_tokens", reply.cachedTokens},
            {"dropped_messages", reply.droppedMessages},
            {"drafted_tokens", reply.draftedTokens},
            {"accepted_tokens", reply.acceptedTokens},
            {"first_token_seconds", reply.firstTokenSeconds},
            {"generation_seconds", reply.generationSeconds},
            {"tokens_per_second", reply.tokensPerSecond()}};
}

void printFooter(const Reply& reply) {
    fmt::print("\n");
    std::fflush(stdout);
    if (reply.droppedMessages > 0) {
        fmt::print(stderr, "The oldest {} messages were left out to fit the context.\n",
                   reply.droppedMessages);
    }
    if (reply.finish == Finish::ContextFull)
        fmt::print(stderr, "The context filled up. -c makes it longer.\n");
    const std::string drafts =
        reply.draftedTokens == 0
            ? ""
            : fmt::format(", {}% of {} drafted accepted", 100 * reply.acceptedTokens / reply.draftedTokens,
                          reply.draftedTokens);
    fmt::print(stderr, "[{} tokens, {:.1f} tok/s, first token {}{}]\n", reply.tokens.size(),
               reply.tokensPerSecond(), formatSeconds(reply.firstTokenSeconds), drafts);
}

}  // namespace

std::string templateSource(const std::string& nameOrPath) {
    if (nameOrPath.empty()) return {};
    if (const auto builtin = text::builtinTemplate(nameOrPath)) return std::string(*builtin);
    return readFile(nameOrPath);
}

std::string templateChoices() {
    return fmt::format("a Jinja file or one of: {}", fmt::join(text::builtinTemplateNames(), ", "));
}

std::vector<Argument> Conversation::with(const std::vector<Argument>& others) {
    std::vector<Argument> arguments = others;
    arguments.insert(
        arguments.end(),
        {
            {"-n,--n-predict", &options_.maxTokens, "Most tokens in a reply (default: no limit)"},
            {"--system", &system_, "System prompt"},
            {"--temp", &temperature_, "Temperature; 0 always picks the likeliest token"},
            {"--top-k", &topK_, "Keep this many tokens; 0 keeps all"},
            {"--top-p", &topP_, "Keep the likeliest tokens up to this total probability"},
            {"--min-p", &minP_, "Drop tokens below this share of the likeliest one's probability"},
            {"--repeat-penalty", &repeatPenalty_, "Divide the logits of recent tokens by this"},
            {"--frequency-penalty", &frequencyPenalty_, "Subtract this for each recent use of a token"},
            {"--presence-penalty", &presencePenalty_, "Subtract this once for a recently used token"},
            {"--repeat-last-n", &penaltyWindow_, "How many tokens count as recent"},
            {"-s,--seed", &seed_, "Seed (default: random)"},
            {"--stop", &options_.stopStrings, "End the reply before this text; may be repeated"},
            {"--stop-token", &options_.stopTokens, "End the reply at these token ids too"},
            {"--template", &template_, "Replace the chat template with " + templateChoices()},
            {"--pre", &preTokenizer_, "Replace the pre-tokenizer"},
        });
    return engine_.withDrafting(arguments);
}

void Conversation::load() {
    chatOptions_ = {engine_.checked(), preTokenizer_, templateSource(template_)};
    file_ = gguf::File::open(engine_.path);
    const runtime::Sampling usual = runtime::defaultSampling(file_->metadata());
    options_.sampling = {temperature_.value_or(usual.temperature),
                         topK_.value_or(usual.topK),
                         topP_.value_or(usual.topP),
                         minP_.value_or(usual.minP),
                         repeatPenalty_.value_or(usual.repeatPenalty),
                         frequencyPenalty_.value_or(usual.frequencyPenalty),
                         presencePenalty_.value_or(usual.presencePenalty),
                         penaltyWindow_.value_or(usual.penaltyWindow),
                         seed_};
    try {
        runtime::validate(options_.sampling);
    } catch (const Error& error) {
        throw UsageError("{}", error.what());
    }
    loadChat();
    clear();
}

void Conversation::loadChat() {
    try {
        chat_.emplace(file_, chatOptions_, TerminalProgress().progress());
    } catch (const text::UnknownPreTokenizer& error) {
        throw Error("{} Pass --pre with one of: {}.", error.what(),
                    fmt::join(text::preTokenizerNames(), ", "));
    }
    fmt::print(stderr, "{}", setupText(chat_->setup()));
}

void Conversation::recover(const vulkan::DeviceFailure& failure) {
    fmt::print(stderr, "{} Loading the model again; the conversation is kept.\n", printable(failure.what()));
    if (failure.cause == vulkan::DeviceFailure::Cause::Lost && !std::exchange(rebuilt_, true)) {
        try {
            return loadChat();
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            fmt::print(stderr, "{}\n", printable(error.what()));
        }
    }
    chatOptions_.context.gpuLayers = 0;
    loadChat();
}

void Conversation::say(const std::string& text, bool json) {
    auto messages = messages_;
    messages.push_back({"user", text});
    try {
        const Reply reply = show(json ? Output::Json : Output::Reply,
                                 [&](const auto& options) { return chat_->reply(messages, options); });
        messages.push_back({"assistant", reply.text});
    } catch (const runtime::InterruptedReply& failure) {
        messages.push_back({"assistant", failure.partial.text});
        if (!failure.partial.text.empty()) messages_ = std::move(messages);
        throw;
    } catch (const text::TemplateError& error) {
        throw Error("{} Pass --template with {}.", error.what(), templateChoices());
    }
    messages_ = std::move(messages);
}

void Conversation::complete(const std::string& text, bool json) {
    if (!system_.empty() || !template_.empty())
        throw UsageError("--raw uses no template, so it takes neither --system nor --template.");
    show(json ? Output::Json : Output::Raw,
         [&](const auto& options) { return chat_->complete(text, options); });
}

void Conversation::clear() {
    messages_.clear();
    if (!system_.empty()) messages_.push_back({"system", system_});
}

Reply Conversation::show(Output output,
                         const std::function<Reply(const runtime::ReplyOptions&)>& generate) const {
    const TerminalProgress terminal;
    runtime::ReplyOptions options = options_;
    options.stop = terminal.progress().stop;
    options.onPrompt = [&](int done, int total) {
        if (done == total) return terminal.clear();
        if (done > 0) terminal.progress().update(message("Reading the prompt"), done, total);
    };
    ReplyStream stream;
    std::string opening;
    options.onSent = [&](const runtime::SentPrompt& sent) {
        opening = sent.openedThinking;
        stream.add(opening);
    };
    if (output == Output::Raw) options.onText = printModelText;
    if (output == Output::Reply) options.onText = [&](std::string_view text) { stream.add(text); };
    const auto finish = [&](Reply& reply, const char* ending) {
        if (!reply.text.empty()) reply.text.insert(0, opening);
        stream.finish();
        if (output != Output::Json) return printFooter(reply);
        printJson(withSetup(toJson(reply, ending), chat_->setup()));
        std::fflush(stdout);
    };
    try {
        Reply reply = generate(options);
        finish(reply, finishName(reply.finish));
        return reply;
    } catch (runtime::InterruptedReply& failure) {
        terminal.clear();
        if (!failure.partial.text.empty()) finish(failure.partial, "gpu_failed");
        throw;
    }
}

}  // namespace qs::cli

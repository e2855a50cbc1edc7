#include "runtime/chat.h"

#include <algorithm>

#include "base/arithmetic.h"
#include "integrity/pins.h"
#include "runtime/generator.h"
#include "text/channels.h"
#include "text/model_template.h"
#include "text/thinking.h"

namespace qs::runtime {
namespace {

using Messages = std::span<const text::ChatMessage>;

size_t systemMessages(Messages messages) {
    return !messages.empty() && messages.front().role == "system" ? 1 : 0;
}

/// The numbers of messages that can be left out so that a user's turn still comes first, fewest first.
std::vector<size_t> possibleCuts(Messages messages) {
    const Messages turns = messages.subspan(systemMessages(messages));
    std::vector<size_t> cuts;
    for (size_t index = 1; index < turns.size(); ++index) {
        if (turns[index].role == "user") cuts.push_back(index);
    }
    return cuts;
}

/// Whether the prompt's start has ids of this vocabulary, and spells `text` in it.
bool startSpells(const text::Tokenizer& tokenizer, const Prompt& prompt, std::string_view text) {
    text::ChannelReader reader(tokenizer, prompt.tokens, true);
    std::string spelled;
    for (const text::Token token : prompt.start) {
        if (token < 0 || static_cast<size_t>(token) >= tokenizer.size()) return false;
        spelled += reader.push(token);
    }
    return spelled == text;
}

std::string withAllMarks(const text::Tokenizer& tokenizer, std::span<const text::Token> tokens) {
    text::Detokenizer detokenizer(tokenizer);
    std::string spelled;
    for (const text::Token token : tokens)
        spelled += tokenizer.isControl(token) ? std::string(tokenizer.piece(token)) : detokenizer.push(token);
    return spelled;
}

void appendAsText(text::MarkedText& prompt, std::string_view words) {
    if (!words.empty()) prompt.userRanges.push_back({prompt.text.size(), prompt.text.size() + words.size()});
    prompt.text += words;
}

/// Adds the start of a reply, with the marks that the template's model puts around its thinking. Nothing else
/// in it may become a control token.
void appendReply(text::MarkedText& prompt, std::string_view reply) {
    const text::ReplyParts parts = text::splitThinking(reply);
    const char* end = reply.data() + reply.size();
    const std::string_view thinking =
        parts.stillThinking ? std::string_view(parts.thinking.data(), end) : parts.thinking;
    const bool thinks = parts.answer.size() < reply.size();

    std::string before(reply.data(), thinking.data());
    std::string after(thinking.data() + thinking.size(), parts.answer.data());
    if (const auto channels = text::channelMarksAfter(prompt.text)) {
        before = thinks ? channels->beforeThinking : channels->insteadOfThinking;
        after = thinks && !parts.stillThinking ? channels->afterThinking : "";
    } else if (const std::string_view opened = text::openedThinking(prompt.text); !opened.empty()) {
        const std::string close(text::closingMarkFor(opened));
        before.clear();
        if (!parts.stillThinking && after.find(close) == std::string::npos) after = "\n" + close + "\n\n";
    }
    prompt.text += before;
    appendAsText(prompt, thinking);
    prompt.text += after;
    appendAsText(prompt, {parts.answer.data(), end});
}

}  // namespace

Chat::Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options, const Progress& progress)
    : file_(std::move(file)) {
    integrity::throwIfPinBroken(*file_, progress);
    const auto model = std::make_shared<const Model>(file_);
    setFormat(options.preTokenizer, options.chatTemplate);
    generator_ = std::make_unique<Generator>(model, options.context, progress);
}

Chat::~Chat() = default;

int Chat::contextLength() const {
    return generator_->contextLength();
}

const Setup& Chat::setup() const {
    return generator_->setup();
}

int Chat::cachedTokens() const {
    return generator_->cachedTokens();
}

const std::shared_ptr<CacheShelf>& Chat::shelf() const {
    return generator_->shelf();
}

void Chat::setFormat(const std::string& preTokenizer, const std::string& chatTemplate) {
    if (!tokenizer_ || preTokenizer != preTokenizer_) {
        file_->throwIfChanged();
        tokenizer_ = std::make_unique<text::Tokenizer>(file_->metadata(), preTokenizer);
        preTokenizer_ = preTokenizer;
    }
    const std::string_view source =
        chatTemplate.empty() ? text::templateSource(file_->metadata()) : chatTemplate;
    if (source == templateSource_) return;
    templateSource_ = source;
    template_.reset();
}

Reply Chat::reply(Messages messages, const ReplyOptions& options) {
    const int wanted = options.maxTokens < 0 ? contextLength() : std::max(options.maxTokens, 1);
    const int longest = contextLength() - std::max(1, std::min({wanted, contextLength() / 4, 1024}));

    SentPrompt sent;
    Prompt prompt = promptFor(messages, options, sent);
    if (const auto cuts = possibleCuts(messages); prompt.size() > longest && !cuts.empty()) {
        // Each new cut means reading the whole prompt again, so turns go a quarter of the context at a time.
        const int target = prompt.size() - roundUp(prompt.size() - longest, divideUp(contextLength(), 4));
        const auto cutAt = [&](size_t cut) {
            sent.droppedMessages = static_cast<int>(cut);
            return promptFor(messages, options, sent);
        };
        const auto isTooLong = [&](size_t cut) {
            return !options.stop.stop_requested() && cutAt(cut).size() > target;
        };
        // If the last message is too long by itself, no other cut is worth trying.
        prompt = cutAt(cuts.back());
        if (prompt.size() <= target) {
            const size_t cut = *std::partition_point(cuts.begin(), cuts.end() - 1, isTooLong);
            if (options.stop.stop_requested()) return {.finish = Finish::Stopped};
            prompt = cutAt(cut);
        }
    }
    if (options.onSent) options.onSent(sent);

    ReplyOptions withTurnEnd = options;
    if (const auto turnEnd = text::builtinTurnEnd(templateSource_))
        withTurnEnd.stopStrings.emplace_back(*turnEnd);
    Reply reply = generator_->generate(*tokenizer_, prompt, withTurnEnd);
    reply.droppedMessages = sent.droppedMessages;
    return reply;
}

Reply Chat::complete(std::string_view prompt, const ReplyOptions& options) {
    text::MarkedText marked = {std::string(prompt)};
    if (!prompt.empty()) marked.userRanges.push_back({0, prompt.size()});
    return generator_->generate(*tokenizer_, {tokenizer_->encodePrompt(marked), {}, prompt.empty()}, options);
}

/// Leaves out `sent.droppedMessages`, and fills in the rest of `sent`.
Prompt Chat::promptFor(Messages messages, const ReplyOptions& options, SentPrompt& sent) {
    if (!template_) template_ = text::modelTemplate(file_->metadata(), templateSource_);
    const size_t system = systemMessages(messages);
    std::vector kept(messages.begin(), messages.begin() + system);
    kept.insert(kept.end(), messages.begin() + system + sent.droppedMessages, messages.end());
    if (options.foldsSystem && system > 0 && kept.size() > 1) {
        kept[1].content.insert(0, kept.front().content + "\n\n");
        kept.erase(kept.begin());
    }
    text::MarkedText rendered = template_->render(kept, true, options.thinking);

    const ReplyStart& start = options.start;
    const std::string opened(text::openedThinking(rendered.text));
    sent.openedThinking = start.text.empty() ? opened : "";
    const size_t skipped = start.text.starts_with(opened) ? opened.size() : 0;
    const std::string_view rest = std::string_view(start.text).substr(skipped);

    Prompt prompt = {tokenizer_->encodePrompt(rendered), start.tokens};
    if (!startSpells(*tokenizer_, prompt, rest)) {
        if (!rest.empty()) appendReply(rendered, start.text);
        prompt = {tokenizer_->encodePrompt(rendered), {}, rest.empty()};
    } else if (text::channelMarksAfter(rendered.text)) {
        rendered.text += withAllMarks(*tokenizer_, start.tokens);
    } else {
        rendered.text += rest;
    }
    const bool hasBos = !prompt.tokens.empty() && prompt.tokens.front() == tokenizer_->bos();
    const std::string_view bos = hasBos ? tokenizer_->piece(prompt.tokens.front()) : "";
    sent.text = rendered.text.starts_with(bos) ? rendered.text : std::string(bos) + rendered.text;
    return prompt;
}

}  // namespace qs::runtime

#include "runtime/chat.h"

#include <algorithm>

#include "integrity/pins.h"
#include "runtime/generator.h"
#include "text/model_template.h"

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

}  // namespace

Chat::Chat(std::shared_ptr<const gguf::File> file, const ChatOptions& options, const Progress& progress)
    : file_(std::move(file)), templateSource_(options.chatTemplate) {
    integrity::throwIfPinBroken(*file_, progress);
    if (templateSource_.empty()) templateSource_ = text::templateSource(file_->metadata());
    generator_ = std::make_unique<Generator>(std::make_shared<const Model>(file_), options.context,
                                             options.preTokenizer, progress);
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

Reply Chat::reply(Messages messages, const ReplyOptions& options) {
    const int wanted = options.maxTokens < 0 ? contextLength() : std::max(options.maxTokens, 1);
    const int roomForReply = std::max(1, std::min({wanted, contextLength() / 4, 1024}));
    const auto tooLong = [&](const std::vector<text::Token>& prompt) {
        return std::ssize(prompt) + roomForReply > contextLength();
    };

    size_t dropped = 0;
    auto prompt = promptFor(messages, 0);
    if (const auto cuts = possibleCuts(messages); tooLong(prompt) && !cuts.empty()) {
        dropped = *std::partition_point(cuts.begin(), cuts.end() - 1,
                                        [&](size_t cut) { return tooLong(promptFor(messages, cut)); });
        prompt = promptFor(messages, dropped);
    }
    ReplyOptions withTurnEnd = options;
    if (const auto turnEnd = text::builtinTurnEnd(templateSource_))
        withTurnEnd.stopStrings.emplace_back(*turnEnd);
    Reply reply = generator_->generate(prompt, withTurnEnd, true);
    reply.droppedMessages = static_cast<int>(dropped);
    return reply;
}

Reply Chat::complete(std::string_view prompt, const ReplyOptions& options) {
    text::MarkedText marked = {std::string(prompt)};
    if (!prompt.empty()) marked.userRanges.push_back({0, prompt.size()});
    return generator_->generate(generator_->tokenizer().encodePrompt(marked), options, prompt.empty());
}

std::vector<text::Token> Chat::promptFor(Messages messages, size_t dropped) {
    if (!template_) template_ = text::modelTemplate(file_->metadata(), templateSource_);
    const size_t system = systemMessages(messages);
    std::vector kept(messages.begin(), messages.begin() + system);
    kept.insert(kept.end(), messages.begin() + system + dropped, messages.end());
    return generator_->tokenizer().encodePrompt(template_->render(kept));
}

}  // namespace qs::runtime

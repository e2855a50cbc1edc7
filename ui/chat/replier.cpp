#include "chat/replier.h"

#include <QRandomGenerator>

#include "chats/packed_odds.h"
#include "common/texts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

constexpr int saveMilliseconds = 1000;

chats::Ending endingOf(const ChatSession::Outcome& outcome) {
    if (outcome.failure) return chats::Ending::Failed;
    if (outcome.reply.finish == runtime::Finish::Stopped) return chats::Ending::Stopped;
    return outcome.reply.finish == runtime::Finish::ContextFull ? chats::Ending::ContextFull
                                                                : chats::Ending::Finished;
}

}  // namespace

Replier::Replier(ChatSession& session, Archive& archive, QObject* parent)
    : QObject(parent), session_(session), archive_(archive) {
    connect(&session, &ChatSession::stateChanged, this, &Replier::stateChanged);
    connect(&session, &ChatSession::promptSent, this, &Replier::notePrompt);
    connect(&session, &ChatSession::textArrived, this, &Replier::addText);
    connect(&session, &ChatSession::replyEnded, this, &Replier::finish);
    connect(&session, &ChatSession::promptProgressed, this, [this](int done, int total) {
        if (!sinceFirstText_.isValid())
            emit advanced(tr("Reading the prompt: %1 of %2 tokens").arg(numberText(done), numberText(total)));
    });
}

void Replier::begin(Turn turn) {
    if (!canBegin()) return;
    turn_ = std::move(turn);
    chats::Conversation& chat = *turn_.chat;
    leafBefore_ = chat.header.leaf;
    chats::Message reply{.parent = turn_.after, .role = chats::Role::Assistant, .text = turn_.start};
    if (turn_.message) {
        if (chat.messages().empty()) chat.header.title = chats::titleFrom(*turn_.message);
        reply.parent = chat.add(
            {.parent = turn_.after, .text = turn_.message->text, .attachments = turn_.message->attachments});
    }
    chats::ReplyRecord& record = reply.reply;
    record.modelName = chat.header.model.name;
    record.quant = chat.header.model.quant;
    record.templateName = chat.header.format.templateName;
    record.preTokenizer = chat.header.format.preTokenizer;
    record.foldedSystem = chat.header.format.foldsSystem && !chat.header.settings.systemPrompt.empty();
    record.sampling = chat.header.settings.sampling.value_or(session_.running()->defaults);
    if (!record.sampling.seed) record.sampling.seed = QRandomGenerator::global()->generate();
    record.thinkingSeconds = turn_.startThinkingSeconds;
    reply_ = chat.add(std::move(reply));
    isStopped_ = false;
    sinceFirstText_.invalidate();

    const auto goOn = [this, id = reply_] {
        if (id == reply_) write();
    };
    const auto refuse = [this, id = reply_](const Failure& failure) {
        if (id != reply_) return;
        takeBack(true);
        emit chatChanged(turn_.chat);
        becomeIdle();
        emit refused(failure);
    };
    archive_.save(turn_.chat, goOn, std::exchange(needsStore_, true) ? refuse : Archive::FailureHandler());
    emit stateChanged();
}

void Replier::write() {
    chats::Conversation& chat = *turn_.chat;
    if (turn_.replaces != 0) chat.remove(turn_.replaces);
    emit begun(turn_);
    emit archive_.listChanged();
    emit advanced(tr("Reading the prompt…"));
    isWriting_ = true;
    // Another model may have been asked for while the turn was being stored.
    if (isStopped_ || session_.state() != ChatSession::State::Ready) return abandon();

    const chats::Message& reply = chat.at(reply_);
    ChatSession::Request request{chat.messagesUpTo(reply.parent), chat.header.format, {}, turn_.startOdds};
    request.options.sampling = reply.reply.sampling;
    request.options.thinking = chat.header.settings.thinking;
    request.options.conversation = chat.header.id;
    request.options.start.text = turn_.start;
    session_.reply(request);
}

void Replier::stop() {
    isStopped_ = true;
    session_.stop();
}

void Replier::abandon() {
    if (!turn_.chat) return;
    session_.abandonReply();
    if (isWriting_) finish({.reply = {.finish = runtime::Finish::Stopped}});
    stop();
}

void Replier::notePrompt(const runtime::SentPrompt& prompt) {
    turn_.chat->recordPrompt(reply_, prompt.text);
    message().reply.droppedMessages = prompt.droppedMessages;
    opening_ = prompt.openedThinking;
    if (prompt.droppedMessages > 0) emit chatChanged(turn_.chat);
}

void Replier::addText(const std::string& text) {
    chats::Message& reply = message();
    if (!sinceFirstText_.isValid()) {
        sinceFirstText_.start();
        sinceSaved_.start();
        reply.text += opening_;
        isThinking_ = reply.text.empty() || text::splitThinking(reply.text).stillThinking;
    }
    reply.text += text;
    if (isThinking_) {
        const text::ReplyParts parts = text::splitThinking(reply.text, true);
        isThinking_ = parts.answer.empty();
        if (!parts.thinking.empty())
            reply.reply.thinkingSeconds =
                turn_.startThinkingSeconds + static_cast<double>(sinceFirstText_.elapsed()) / 1000;
    }
    emit advanced({});
    if (sinceSaved_.elapsed() < saveMilliseconds || !archive_.isIdle()) return;
    sinceSaved_.start();
    archive_.save(turn_.chat);
}

void Replier::finish(const ChatSession::Outcome& outcome) {
    isWriting_ = false;
    const chats::Ending ending = endingOf(outcome);
    const bool hasText = !message().text.empty();
    if (!hasText && ending != chats::Ending::Finished && ending != chats::Ending::ContextFull) {
        takeBack(turn_.isFromComposer);
        emit chatChanged(turn_.chat);
        if (turn_.isFromComposer) emit withdrawn(*turn_.message);
    } else {
        chats::Message& reply = message();
        chats::ReplyRecord& record = reply.reply;
        reply.odds = outcome.odds.empty() ? chats::packOdds(turn_.startOdds) : outcome.odds;
        record.ending = ending;
        record.failure = outcome.failure ? outcome.failure->text.toStdString() : "";
        record.tokens = static_cast<int>(turn_.startOdds.size() + outcome.reply.tokens.size());
        // The start counts as the reply's, not as the prompt's.
        record.promptTokens =
            std::max(0, outcome.reply.promptTokens - static_cast<int>(turn_.startOdds.size()));
        record.cachedTokens = std::min(outcome.reply.cachedTokens, record.promptTokens);
        record.draftedTokens = outcome.reply.draftedTokens;
        record.acceptedTokens = outcome.reply.acceptedTokens;
        record.tokensPerSecond = outcome.reply.tokensPerSecond();
        record.firstTokenSeconds = outcome.reply.firstTokenSeconds;
    }
    if (outcome.failure) emit failed(*outcome.failure, hasText);
    // A reply shows as finished only once that is on the disk.
    archive_.save(turn_.chat, [this, chat = turn_.chat, hasText] {
        becomeIdle();
        emit chatChanged(chat);
        if (!hasText) emit archive_.listChanged();
    });
}

void Replier::takeBack(bool withMessage) {
    chats::Conversation& chat = *turn_.chat;
    const chats::Id question = chat.at(reply_).parent;
    chat.remove(std::exchange(reply_, 0));
    if (turn_.message && !withMessage) return;
    if (turn_.message) chat.remove(question);
    if (chat.messages().contains(leafBefore_)) chat.header.leaf = leafBefore_;
}

void Replier::becomeIdle() {
    turn_ = {};
    reply_ = 0;
    opening_.clear();
    emit stateChanged();
}

}  // namespace qs::ui

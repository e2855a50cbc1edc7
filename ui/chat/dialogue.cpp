#include "chat/dialogue.h"

#include "chats/packed_odds.h"
#include "common/texts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

using chats::Id;

/// A reply's record without what tells of its writing, for a copy that the user has changed.
chats::ReplyRecord changedRecord(const chats::ReplyRecord& original, chats::Ending ending) {
    chats::ReplyRecord record = original;
    record.ending = ending;
    record.failure.clear();
    record.tokensPerSecond = record.firstTokenSeconds = 0;
    record.draftedTokens = record.acceptedTokens = 0;
    return record;
}

}  // namespace

Dialogue::Dialogue(ChatSession& session, Archive& archive, QObject* parent)
    : QObject(parent), archive_(archive), replier_(session, archive, this) {
    savePause_.setSingleShot(true);
    savePause_.setInterval(500);
    connect(&savePause_, &QTimer::timeout, this, [this] { archive_.save(chat_); });
    connect(&replier_, &Replier::chatChanged, this, [this](const ChatPtr& chat) {
        if (chat == chat_) emit messagesChanged();
    });
}

void Dialogue::startNew() {
    const auto fresh = std::make_shared<chats::Conversation>();
    fresh->header.settings = chat_->header.settings;
    adopt(fresh, 0);
}

void Dialogue::open(Id id, Id wanted) {
    for (const ChatPtr& known : {chat_, replier_.chat(), archive_.unsaved(id)}) {
        if (known && known->header.id == id) return adopt(known, wanted);
    }
    opening_ = id;
    archive_.request(
        [id](chats::Store& store) { return std::make_shared<chats::Conversation>(store.load(id)); },
        [this, id, wanted](const ChatPtr& chat) {
            if (id == opening_) adopt(chat, wanted);
        },
        [this](const Failure& failure) {
            adopt(chat_, 0);
            emit archive_.failed(failure.text);
            emit archive_.listChanged();
        });
}

void Dialogue::adopt(ChatPtr chat, Id wanted) {
    saveIfWaiting();
    opening_ = 0;
    chat_ = std::move(chat);
    if (canChange() && chat_->messages().contains(wanted)) chat_->show(wanted);
    emit opened(wanted);
    emit settingsChanged();
}

void Dialogue::discard() {
    if (!canChange()) replier_.abandon();
    startNew();
}

void Dialogue::rename(Id id, const std::string& title) {
    if (chat_->header.id == id) chat_->header.title = title;
    archive_.change([id, title](chats::Store& store) { store.rename(id, title); });
}

void Dialogue::setModel(const ModelPtr& model) {
    model_ = model ? chats::ModelRecord{model->summary.name, model->summary.recipe, model->path.toStdString()}
                   : chats::ModelRecord();
    emit settingsChanged();
}

void Dialogue::setSettings(const chats::Settings& settings) {
    if (std::exchange(chat_->header.settings, settings) == settings) return;
    saveSoon();
    emit settingsChanged();
}

chats::Format Dialogue::format() const {
    if (chat_->header.model.path == model_.path) return chat_->header.format;
    const auto chosen = formats_.find(model_.path);
    return chosen == formats_.end() ? chats::Format() : chosen->second;
}

void Dialogue::setFormat(const chats::Format& format) {
    formats_[model_.path] = format;
    if (chat_->header.model.path == model_.path) chat_->header.format = format;
    saveSoon();
    emit settingsChanged();
}

void Dialogue::begin(Turn turn) {
    if (!replier_.canBegin()) return;
    opening_ = 0;
    savePause_.stop();
    chat_->header.format = formats_[model_.path] = format();
    chat_->header.model = model_;
    turn.chat = chat_;
    replier_.begin(std::move(turn));
}

void Dialogue::send(const chats::Draft& draft) {
    begin({.after = chat_->header.leaf, .message = draft, .isFromComposer = true});
}

void Dialogue::answer(Id message) {
    begin({.after = message});
}

void Dialogue::continueReply(Id reply) {
    const chats::Message& old = chat_->at(reply);
    begin({.after = old.parent,
           .start = old.text,
           .startOdds = chats::unpackOdds(old.odds, old.text.size()),
           .startThinkingSeconds = old.reply.thinkingSeconds,
           .replaces = reply});
}

void Dialogue::branch(Id reply, size_t token, const runtime::Alternative& alternative) {
    const chats::Message& old = chat_->at(reply);
    std::vector<runtime::TokenOdds> odds = chats::unpackOdds(old.odds, old.text.size());
    runtime::TokenOdds chosen = odds.at(token);
    odds.resize(token);
    const std::string start = old.text.substr(0, chosen.begin) + alternative.text;
    if (alternative.endsReply) {
        chats::Message ended{.parent = old.parent,
                             .text = start,
                             .reply = changedRecord(old.reply, chats::Ending::Finished),
                             .odds = chats::packOdds(odds)};
        ended.reply.tokens = static_cast<int>(token);
        return addFinished(std::move(ended));
    }
    chosen.token = alternative.token;
    chosen.probability = alternative.probability;
    chosen.end = static_cast<uint32_t>(start.size());
    odds.push_back(std::move(chosen));
    const double thought = text::splitThinking(start).stillThinking ? 0 : old.reply.thinkingSeconds;
    begin(
        {.after = old.parent, .start = start, .startOdds = std::move(odds), .startThinkingSeconds = thought});
}

void Dialogue::edit(Id message, const std::string& text) {
    const chats::Message& old = chat_->at(message);
    if (old.role == chats::Role::User)
        return begin({.after = old.parent, .message = chats::Draft{text, old.attachments}});
    const text::ReplyParts parts = text::splitThinking(old.text);
    const std::string thinking =
        parts.stillThinking ? "" : old.text.substr(0, parts.answer.data() - old.text.data());
    chats::Message edited{.parent = old.parent,
                          .text = thinking + text,
                          .reply = changedRecord(old.reply, chats::Ending::Edited)};
    edited.reply.tokens = edited.reply.promptTokens = 0;
    addFinished(std::move(edited));
}

void Dialogue::addFinished(chats::Message reply) {
    if (!canChange()) return;
    reply.role = chats::Role::Assistant;
    chat_->add(std::move(reply));
    archive_.save(chat_, [this] { emit archive_.listChanged(); });
    emit messagesChanged();
}

void Dialogue::showSibling(Id message, int step) {
    const auto siblings = chat_->childrenOf(chat_->at(message).parent);
    const auto place = std::find(siblings.begin(), siblings.end(), message) - siblings.begin() + step;
    if (!canChange() || place < 0 || place >= std::ssize(siblings)) return;
    chat_->show(siblings[place]);
    saveSoon();
    emit messagesChanged();
}

void Dialogue::close() {
    replier_.abandon();
    saveIfWaiting();
    archive_.flush();
}

void Dialogue::saveSoon() {
    if (!chat_->messages().empty()) savePause_.start();
}

void Dialogue::saveIfWaiting() {
    if (savePause_.isActive()) archive_.save(chat_);
    savePause_.stop();
}

}  // namespace qs::ui

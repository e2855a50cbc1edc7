#include "chat/transcript/reply_facts.h"

#include <QDateTime>
#include <QLocale>

#include "base/units.h"
#include "common/texts.h"

namespace qs::ui {

ReplyFacts::ReplyFacts(const chats::Message& message) {
    using enum chats::Ending;
    const chats::ReplyRecord& reply = message.reply;
    const auto name = [](const std::string& text) { return shortened(fromUtf8(text), 24); };

    QStringList facts;
    if (reply.ending == Stopped) facts << tr("Stopped");
    if (reply.ending == Edited) facts << tr("Edited");
    if (!reply.quant.empty()) facts << name(reply.quant);
    if (!reply.templateName.empty()) facts << tr("template %1").arg(name(reply.templateName));
    if (reply.foldedSystem) facts << tr("system prompt in the first message");
    if (!reply.preTokenizer.empty()) facts << tr("pre-tokenizer %1").arg(name(reply.preTokenizer));
    if (reply.promptTokens > 0) {
        facts << (reply.tokens == 1 ? tr("1 token") : tr("%Ln tokens", nullptr, reply.tokens));
        if (reply.tokensPerSecond > 0)
            facts << tr("%1 tok/s").arg(QLocale().toString(reply.tokensPerSecond, 'f', 1));
        facts << tr("first token %1").arg(fromUtf8(formatSeconds(reply.firstTokenSeconds)));
        if (reply.draftedTokens > 0)
            facts << tr("%1% of drafts accepted")
                         .arg(numberText(int64_t{100} * reply.acceptedTokens / reply.draftedTokens));
    }
    line = joinFacts(facts);

    QStringList lines{fromUtf8(reply.modelName),
                      QLocale().toString(QDateTime::fromMSecsSinceEpoch(message.time), QLocale::ShortFormat)};
    if (reply.promptTokens > 0) {
        lines << tr("Prompt: %1 tokens, of which %2 were in the cache")
                     .arg(numberText(reply.promptTokens), numberText(reply.cachedTokens));
    }
    if (reply.draftedTokens > 0) {
        lines << tr("Drafts: %1 tokens were guessed ahead, of which %2 were right")
                     .arg(numberText(reply.draftedTokens), numberText(reply.acceptedTokens));
    }
    if (reply.sampling.seed)
        lines << tr("Temperature %1, seed %2")
                     .arg(valueText(reply.sampling.temperature), QString::number(*reply.sampling.seed));
    details = lines.join(u'\n').trimmed();

    QStringList said;
    if (const int turns = (reply.droppedMessages + 1) / 2; turns > 0) {
        said << (turns == 1 ? tr("The oldest turn was left out to fit the context.")
                            : tr("The oldest %Ln turns were left out to fit the context.", nullptr, turns));
    }
    if (reply.ending == ContextFull)
        said << tr(
            "The context filled up, so the reply ends here. Lengthen the context or start a new chat.");
    if (reply.ending == Failed)
        said << tr("The reply broke off. %1").arg(shortened(fromUtf8(reply.failure), 600));
    if (reply.ending == Writing) said << tr("This reply was interrupted before it ended.");
    if (reply.ending == Finished && message.text.empty()) said << tr("The model gave an empty reply.");
    warnings = said.join(u'\n');
}

}  // namespace qs::ui

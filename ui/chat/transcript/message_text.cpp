#include "chat/transcript/message_text.h"

#include <QApplication>

#include "chat/markdown/plain_rows.h"
#include "chats/packed_odds.h"
#include "common/texts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

constexpr qsizetype foldedLength = 2000;
constexpr int foldedLines = 24;

QFont scaledFont(double scale) {
    QFont font = QApplication::font();
    font.setPointSizeF(font.pointSizeF() * scale);
    return font;
}

}  // namespace

TextRange MessageRange::within(int part) const {
    if (part < from.part || part > to.part) return {{}, {}};
    return {part == from.part ? from.place : TextPlace(), part == to.part ? to.place : TextRange().to};
}

MessageText::MessageText() : thinking(scaledFont(0.95)), answer(scaledFont(1.05)) {}

void MessageText::update(const chats::Message& message, const Showing& showing, bool grows) {
    if (message.role == chats::Role::User) {
        const QString whole = fromUtf8(message.text);
        const QString start = whole.left(foldedLength).section(u'\n', 0, foldedLines - 1);
        isLong_ = start.size() < whole.size();
        return answer.replaceFrom(
            0, plainRows(isLong_ && !showing.unfolded ? shortened(whole, start.size() + 1) : whole));
    }
    if (showing.odds && !grows && !message.odds.empty()) {
        hasThinking_ = false;
        thinking.replaceFrom(0, {});
        return answer.replaceFrom(
            0, oddsRows(message.text, chats::unpackOdds(message.odds, message.text.size())));
    }
    const text::ReplyParts parts = text::splitThinking(message.text, grows);
    isThinking_ = parts.stillThinking && grows;
    hasThinking_ = isThinking_ || !parts.thinking.empty();
    follow(thinking, thinkingPart_, showing.unfolded ? parts.thinking : "", grows);
    follow(answer, answerPart_, parts.answer, grows);
}

void MessageText::follow(TextBody& body, Part& part, std::string_view source, bool grows) {
    if (grows && source.size() == part.parsed) return;
    // A finished text is parsed whole once, as a link may be defined far from where it is used.
    if (!grows || source.size() < part.parsed) part = {};
    MarkdownStream::Tail tail = part.stream.update(source);
    body.replaceFrom(tail.firstRow, std::move(tail.rows), tail.kept);
    part.parsed = source.size();
}

QString MessageText::text(const MessageRange& range) const {
    QStringList parts{thinking.text(range.within(0)), answer.text(range.within(1))};
    parts.removeAll(QString());
    return parts.join(u"\n\n");
}

}  // namespace qs::ui

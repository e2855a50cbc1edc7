#include "chat/markdown/export.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include "chat/markdown/md4c_reader.h"
#include "common/texts.h"
#include "text/thinking.h"

namespace qs::ui {
namespace {

/// Finds the bytes of a text that are code, in which nothing acts and a backslash would show.
class CodeFinder : public Md4cReader {
public:
    explicit CodeFinder(std::string_view text) : isCode(text.size()) { read(text); }

    std::vector<bool> isCode;

private:
    void addText(MD_TEXTTYPE type, std::string_view text) override {
        if (const auto place = placeOf(text); place && type == MD_TEXT_CODE)
            std::fill_n(isCode.begin() + *place, text.size(), true);
    }
};

/// A reply that was cut off inside a fence would swallow the rest of the document.
std::string withFenceClosed(std::string_view reply) {
    std::string text(reply);
    for (const char mark : {'`', '~'}) {
        std::string closed = text + '\n';
        for (int length = 3; length <= 12; ++length) {
            if (!CodeFinder(closed + "\nx").isCode.back()) return closed;
            closed = text + '\n' + std::string(length, mark) + '\n';
        }
    }
    return chats::fenced(reply) + '\n';
}

std::string harmless(std::string_view reply) {
    const std::string text = withFenceClosed(reply);
    const CodeFinder finder(text);
    std::string escaped;
    bool afterBackslash = false;
    for (size_t index = 0; index < text.size(); ++index) {
        const bool acts = text[index] == '<' || (text[index] == '[' && escaped.ends_with('!'));
        if (acts && !afterBackslash && !finder.isCode[index]) escaped += '\\';
        escaped += text[index];
        afterBackslash = text[index] == '\\' && !afterBackslash;
    }
    return escaped + '\n';
}

std::string literalLine(const std::string& text) {
    static const QRegularExpression marks(uR"(([\\`*_\[\]<>#&|~$]))"_qs);
    return fromUtf8(text).simplified().replace(marks, uR"(\\1)"_qs).toStdString();
}

std::string literal(const std::string& text) {
    if (text.empty()) return {};
    const bool isProse = literalLine(text) == text && fromUtf8(text).front().isLetter();
    return (isProse ? text : chats::fenced(text)) + "\n\n";
}

std::string heading(int level, const std::string& text) {
    return std::string(level, '#') + ' ' + literalLine(text) + "\n\n";
}

std::string heading(int level, const char* caption) {
    return heading(level, QCoreApplication::translate("export", caption).toStdString());
}

}  // namespace

std::string markdownOf(const chats::Conversation& chat) {
    std::string document = heading(1, chat.header.title);
    if (const std::string& system = chat.header.settings.systemPrompt; !system.empty())
        document += heading(2, QT_TRANSLATE_NOOP("export", "System prompt")) + literal(system);
    for (const chats::Id id : chat.shownPath()) {
        const chats::Message& message = chat.at(id);
        if (message.role == chats::Role::User) {
            document += heading(2, QT_TRANSLATE_NOOP("export", "You"));
            for (const chats::Attachment& file : message.attachments)
                document += heading(3, file.name) + chats::fenced(file.text) + "\n\n";
            document += literal(message.text);
            continue;
        }
        const chats::ReplyRecord& reply = message.reply;
        document += reply.modelName.empty() ? heading(2, QT_TRANSLATE_NOOP("export", "Reply"))
                                            : heading(2, reply.modelName + " (" + reply.quant + ')');
        const text::ReplyParts parts = text::splitThinking(message.text);
        if (!parts.thinking.empty()) {
            document += heading(3, QT_TRANSLATE_NOOP("export", "Thinking")) + harmless(parts.thinking) +
                        heading(3, QT_TRANSLATE_NOOP("export", "Answer"));
        }
        document += harmless(parts.answer);
    }
    return document;
}

}  // namespace qs::ui

#pragma once

#include <QJsonArray>
#include <QRegularExpression>

#include "support/parrot.h"

namespace qs::test {

/// A way of writing thinking into a reply. Each thinks "XY" and answers "OK".
struct Thinker {
    const char* name;
    const char* chatTemplate;
    const char* script;  ///< Its tokens, with commas between. The last one ends the reply.
    /// What comes before and after the thinking, once the template has begun the reply.
    const char* before;
    const char* after;

    /// A mark that the script repeats gets another id each time, as a token can have only one successor.
    TinyCheckpoint model() const {
        TinyCheckpoint checkpoint;
        QJsonObject pairs = checkpoint.tokenizer["model"].toObject();
        QJsonObject words = pairs["vocab"].toObject();
        QJsonArray marks = checkpoint.tokenizer["added_tokens"].toArray();
        int next = TinyCheckpoint::vocabulary;
        const auto addMark = [&](const QString& mark) {
            marks.append(QJsonObject{{"id", next}, {"content", mark}, {"special", mark.contains(u'|')}});
            return next++;
        };
        // Prompts get the first id of each, which is not part of the script.
        const QRegularExpression barred(R"(<\|\w+\|?>|<\w+\|>)");
        for (const auto& match : barred.globalMatch(QString(chatTemplate) + script))
            addMark(match.captured());

        std::vector<int> tokens;
        for (QString piece : QString(script).split(u',')) {
            if (piece.startsWith(u'<')) {
                tokens.push_back(addMark(piece));
                continue;
            }
            piece.replace(u' ', u'Ġ').replace(u'\n', u'Ċ');
            if (!words.contains(piece)) words[piece] = next++;
            tokens.push_back(words[piece].toInt());
        }
        pairs["vocab"] = words;
        checkpoint.tokenizer["model"] = pairs;
        checkpoint.tokenizer["added_tokens"] = marks;
        checkpoint.config["vocab_size"] = next;
        checkpoint.tokenizerConfig["chat_template"] = chatTemplate;
        teach(checkpoint, {tokens.begin(), tokens.end() - 1}, tokens.back());
        return checkpoint;
    }
};

constexpr Thinker harmony = {
    "channels",
    "<|start|>system<|message|>{{ reasoning_effort or 'medium' }}<|end|>{% for m in messages %}"
    "{{ raise_exception('marks') if m.role != 'user' and '<|channel|>final' in m.content }}"
    "<|start|>{{ m.role }}<|message|>{{ m.content }}<|end|>{% endfor %}<|start|>assistant{# <|call|> #}",
    "<|channel|>,analysis,<|message|>,X,Y,<|end|>,<|start|>,assistant,<|channel|>,final,<|message|>,O,K,<|"
    "return|>",
    "<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"};

constexpr Thinker openedByTemplate = {
    "opened by the template",
    "{% for m in messages %}{{ m.role }}:{{ m.content }};{% endfor %}{{ '<think>\\n' }}",
    "X,Y,</think>,O,K,<|im_end|>", "", "</think>"};

constexpr Thinker thinkers[] = {
    harmony,
    openedByTemplate,
    {"recipients",
     "{% for m in messages %}<|start|>{{ m.role }}<|message|>{{ m.content }}<|eot|>{% endfor "
     "%}<|start|>assistant",
     " to,=self,<|message|>,X,Y,<|eom|>,<|start|>,assistant, to=user,<|message|>,O,K,<|eot|>",
     " to=self<|message|>", "<|eom|><|start|>assistant to=user<|message|>"},
    {"blocks", "{% for m in messages %}<|content_text|>{{ m.content }}<|end_message|>{% endfor %}",
     "<|message_model|>,<|content_thinking|>,X,Y,<|end_message|>,<|message_model|>,<|content_text|>,O,K,"
     "<|end_message|>,<|content_model_end_sampling|>",
     "<|message_model|><|content_thinking|>", "<|end_message|><|message_model|><|content_text|>"},
    {"thought channel",
     "{% for m in messages %}<|turn>{{ m.content }}<turn|>{% endfor %}{{ '<|turn>model\\n' }}",
     "<|channel>,thou,ght\n,X,Y,<channel|>,O,K,<turn|>", "<|channel>thought\n", "<channel|>"},
};

}  // namespace qs::test

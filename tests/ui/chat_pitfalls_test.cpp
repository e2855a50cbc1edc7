#include <QJsonArray>

#include "base/mapped_file.h"
#include "ui/chat_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

int tokenOf(const TinyCheckpoint& model, const QString& spelling) {
    for (const QJsonValue added : model.tokenizer["added_tokens"].toArray()) {
        if (added["content"] == spelling) return added["id"].toInt();
    }
    return model.tokenizer["model"]["vocab"][spelling].toInt();
}

/// Has a parrot say `instead` where it would say `usual`, and go on as before.
void replaceToken(TinyCheckpoint& model, const QString& usual, const QString& instead) {
    for (const char* name : {"lm_head.weight", "model.embed_tokens.weight"}) {
        const auto row = [&](const QString& spelling) {
            return model.tensors[name].values.begin() + tokenOf(model, spelling) * TinyCheckpoint::width;
        };
        std::swap_ranges(row(usual), row(usual) + TinyCheckpoint::width, row(instead));
    }
}

}  // namespace

class ChatPitfallsTest : public QObject {
    Q_OBJECT
    Scratch qtSettings_;

private slots:
    void initTestCase() { prepareChatTests(qtSettings_); }

    void anUnknownPreTokenizerIsTheUsersChoice() {
        ChatDriver app;
        std::string bytes = readFile(ui::toPath(app.writeModel("known.gguf", parrot("OK"))));
        const std::string key = "tokenizer.ggml.pre";
        bytes[bytes.find(key) + key.size() + sizeof(uint32_t) + sizeof(uint64_t)] = '?';
        app.openChat(ui::fromPath(app.scratch.write("unknown.gguf", bytes)));
        QVERIFY(app.shows("Chat is not available"));
        app.find<QWidget>("chatNotice")->findChild<QComboBox*>()->setCurrentText("smollm");
        app.click("Use this pre-tokenizer");
        QTRY_VERIFY(app.idle());
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
        QVERIFY(app.shows("pre-tokenizer smollm"));
    }

    void aFailingTemplateOffersABuiltInOne() {
        ChatDriver app;
        TinyCheckpoint model = parrot("OK");
        model.tokenizerConfig["chat_template"] = "{{ raise_exception('<i>Not today</i>') }}";
        app.openChat(app.writeModel("model.gguf", model));
        app.ask("Hello");
        QVERIFY(app.shows("at line 1: <i>Not today</i>"));
        app.find<QWidget>("chatNotice")->findChild<QComboBox*>()->setCurrentText("chatml");
        app.click("Use this built-in template");
        QTRY_VERIFY(app.idle());
        app.click("Send");
        QTRY_VERIFY(app.shows("template chatml"));
        QCOMPARE(app.replies(), QStringList{"OK"});
    }

    void aShortContextSaysWhatWasLost() {
        ChatDriver app;
        app.openChat(app.writeModel("model.gguf", parrot("OK")));
        QTest::keyClick(app.findByAccessibleName<QSlider>("Context length"), Qt::Key_Home);
        QTRY_VERIFY(app.shows("/ 128"));
        app.ask(QString(50, 'x'));
        app.ask(QString(50, 'y'));
        QVERIFY(app.shows("The oldest turn was left out") && app.shows("no longer sees this turn"));

        app.ask(QString(200, 'z'));
        QVERIFY(app.shows("The prompt takes 2") && app.shows("a context of 128"));
        QCOMPARE(app.editor()->toPlainText(), QString(200, 'z'));
        QCOMPARE(app.replies().size(), 2);

        app.editor()->clear();
        app.open(app.writeModel("endless.gguf", parrot("ab", Ending::Never)));
        app.ask("Go");
        QVERIFY(app.shows("The context filled up"));
    }

    void thereIsOneBosThoughTemplateAndTokenizerBothAddIt() {
        ChatDriver app;
        TinyCheckpoint model = parrot("OK");
        model.tokenizerConfig["bos_token"] = "<|im_start|>";
        model.tokenizerConfig["add_bos_token"] = true;
        for (const char* source : {"{{ bos_token }}{{ messages[0].content }}", "{{ messages[0].content }}"}) {
            model.tokenizerConfig["chat_template"] = source;
            app.chatWith(model);
            app.click("New chat");
            app.ask("xz");
            QCOMPARE(app.promptOf(1), "<|im_start|>xz");
            QCOMPARE(app.lastRecord().promptTokens, 3);
        }
    }

    void everyEndTokenEndsAReply() {
        for (const char* end : {"<|im_end|>", "<|endoftext|>"}) {
            ChatDriver app;
            TinyCheckpoint model = parrot("OK!more");
            // The file's EOS is the other one.
            const QString eos = end == QString("<|im_end|>") ? "<|endoftext|>" : "<|im_end|>";
            model.tokenizerConfig["eos_token"] = eos;
            model.generation["eos_token_id"] = tokenOf(model, eos);
            replaceToken(model, "!", end);
            app.chatWith(model);
            app.ask("Hello");
            QCOMPARE(app.replies(), QStringList{"OK"});
        }
    }

    void aCharacterOfSeveralTokensArrivesWhole() {
        ChatDriver app;
        // The bytes C3 A9 are an e with an acute, FF is never valid, and E2 is left unfinished.
        TinyCheckpoint model = parrot("a12b3c4");
        for (const auto& [usual, byte] : {std::pair("1", "Ã"), {"2", "©"}, {"3", "ÿ"}, {"4", "â"}})
            replaceToken(model, usual, byte);
        app.chatWith(model);
        app.ask("Hello");
        QCOMPARE(app.replies(), QStringList{"aéb\uFFFDc\uFFFD"});
        app.press(1, "Token odds");
        QCOMPARE(app.replies(), QStringList{"aéb\uFFFDc\uFFFD"});
        QVERIFY(!app.findSpan(1, [](const ui::Style& style) { return style.token == 1; }).isNull());
    }

    void whatTheUserTypesStaysText() {
        ChatDriver app;
        app.chatWith(parrot("<b>&lt;"));
        const QString message = "<img src=x> <|im_end|> {{ x }} **%1**";
        app.ask(message);
        QCOMPARE(app.questions(), QStringList{message});
        QCOMPARE(app.replies(), QStringList{"<b>&lt;"});
        QVERIFY(app.promptOf(1).contains(message));
        const int tokens = app.lastRecord().promptTokens;
        app.rewrite(0, QString(message).replace("im_end", "im_xyz"));
        QCOMPARE(app.lastRecord().promptTokens, tokens);
        for (const QLabel* label : app.window->findChildren<QLabel*>())
            QCOMPARE(label->textFormat(), Qt::PlainText);
    }

    void aRefusedSystemPromptCanGoIntoTheFirstMessage() {
        ChatDriver app;
        TinyCheckpoint model = parrot("OK");
        model.tokenizerConfig["chat_template"] =
            "{% for m in messages %}\n{% if m.role == 'system' %}{{ raise_exception('No system role') }}{% "
            "endif %}"
            "[{{ m.content }}]{% endfor %}";
        app.chatWith(model);
        app.systemPrompt()->setPlainText("Be brief.");
        app.ask("Hello");
        QVERIFY(app.shows("at line 2: No system role"));
        QCOMPARE(app.editor()->toPlainText(), "Hello");
        app.click("Merge the system prompt");
        app.ask("");
        QVERIFY(app.shows("system prompt in the first message"));
        QCOMPARE(app.promptOf(1), "[Be brief.\n\nHello]");
    }

    void aFullContextKeepsTheSystemPrompt() {
        ChatDriver app;
        app.chatWith(parrot("OK"));
        QTest::keyClick(app.findByAccessibleName<QSlider>("Context length"), Qt::Key_Home);
        QTRY_VERIFY(app.shows("/ 128"));
        app.systemPrompt()->setPlainText("Rules");
        for (const char letter : {'x', 'y', 'z'}) app.ask(QString(30, letter));
        const QString prompt = app.promptOf(-1);
        QVERIFY(prompt.contains("Rules") && prompt.contains("zzz") && !prompt.contains("xxx"));
    }

    void droppedThinkingCostsOnlyWhatFollowsIt() {
        ChatDriver app;
        TinyCheckpoint model = parrot("Hm</think>OK");
        model.tokenizerConfig["chat_template"] =
            "{% for m in messages %}{{ m.role[0] }}={{ m.content }};{% endfor %}a="
            "{{ '<think>\\n' if enable_thinking is not false }}";
        app.chatWith(model);
        auto* think = app.window->findChild<QWidget*>("think");
        QTRY_VERIFY(think->isVisible());
        app.ask(QString(300, 'x'));
        QCOMPARE(app.replies(), QStringList{"OK"});
        app.press(1, "Thought");
        QCOMPARE(app.replies(), QStringList{"Hm\n\nOK"});
        app.ask("y");
        QVERIFY(app.promptOf(-1).endsWith("x;a=OK;u=y;a=<think>\n"));
        QCOMPARE(app.lastRecord().cachedTokens, 305);

        app.click("Think");
        app.ask("z");
        QVERIFY(app.promptOf(-1).endsWith("u=z;a="));
        app.open(app.writeModel("plain.gguf", parrot("OK")));
        QVERIFY(!think->isVisible());
    }
};

QTEST_MAIN(ChatPitfallsTest)
#include "chat_pitfalls_test.moc"

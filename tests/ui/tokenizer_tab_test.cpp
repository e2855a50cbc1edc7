#include <QComboBox>
#include <QSpinBox>

#include "explore/tokenizer/token_strip.h"
#include "gguf/writer.h"
#include "support/vocabulary_builder.h"
#include "ui/table_driver.h"

using namespace qs;
using namespace qs::test;
using gguf::Value;
using ui::VocabularyRows;

namespace {

/// Ids below 256 are bytes. Then come "hi", " hi", "his" and the two control tokens.
VocabularyBuilder bytePairs() {
    VocabularyBuilder builder(VocabularyBuilder::Model::BytePair);
    builder.merge("h", "i");
    builder.merge(" ", "hi");
    builder.merge("hi", "s");
    builder.set<uint32_t>("bos_token_id", builder.add("<|start|>", VocabularyBuilder::Control));
    builder.add("<|im_end|>", VocabularyBuilder::Control);
    return builder;
}

void openTab(WindowDriver& app, const gguf::Metadata& metadata, const std::string& name = "file.gguf") {
    gguf::Writer(metadata).write(app.scratch / name);
    app.open(ui::fromPath(app.scratch / name));
    app.showTab("Tokenizer");
    QTRY_VERIFY(!app.shows("Reading the vocabulary"));
}

QPlainTextEdit* editorOf(const WindowDriver& app) {
    return app.findByAccessibleName<QPlainTextEdit>("Text to tokenize");
}

void paste(const WindowDriver& app, const QString& text) {
    QApplication::clipboard()->setText(text);
    QTest::keyClick(editorOf(app), Qt::Key_V, Qt::ControlModifier);
}

QStringList chips(const WindowDriver& app, int role = Qt::DisplayRole) {
    const auto* strip = app.window->findChild<ui::TokenStrip*>();
    QStringList texts;
    for (int chip = 0; chip < strip->count(); ++chip) texts << strip->item(chip)->data(role).toString();
    return texts;
}

}  // namespace

class TokenizerTabTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates)); }

    void nothingInATokenIsInvisible() {
        QCOMPARE(text::visibleText("a b\n\t\x01\xE2\x82\u00A0\u200Bé", 20),
                 "a␣b\\n\\t\\x01\\xE2\\x82\\u00A0\\u200Bé");
        QCOMPARE(text::visibleText("ééé", 2), "éé…");
    }

    void theVocabularyIsSearchedByTextIdAndRole() {
        WindowDriver app;
        const TableDriver table(app, "Vocabulary");
        openTab(app, bytePairs().metadata());
        QVERIFY(app.shows("Byte-level BPE · 261 tokens · pre-tokenizer gpt-2"));
        QVERIFY(app.shows("BOS\u00A0<|start|>\u00A0(259)"));
        QCOMPARE(table.cell(257, VocabularyRows::Text), "␣hi");
        QCOMPARE(table.cell(257, VocabularyRows::Spelling), "Ġhi");
        QCOMPARE(table.cell(260, VocabularyRows::Role), "end of turn");
        const std::pair<QString, QStringList> searches[] = {
            {"HI", {"256", "257", "258"}},
            {"his", {"258"}},
            {"257", {"257"}},
            {"Ġhi", {"257"}},
            {"\\n", {"10"}},
            {"bos", {"259"}},
            {"control", {"259", "260"}},
            {"norm", {}},
        };
        for (const auto& [words, ids] : searches) {
            table.filter->setText(words);
            QTRY_COMPARE(table.column(VocabularyRows::Id), ids);
        }
        table.filter->setText("s");
        QTRY_COMPARE(table.cell(0, VocabularyRows::Text), "s");
    }

    void typedTextShowsItsTokens() {
        WindowDriver app;
        openTab(app, bytePairs().metadata());
        QTest::keyClicks(editorOf(app), "hi hi");
        paste(app, "€\u00A0\n");
        QTRY_COMPARE(chips(app), QStringList({"hi", "␣hi", "€", "\\u00A0", "\\n"}));
        QCOMPARE(chips(app, ui::TokenStrip::IdsRole).at(2), "226 + 130 + 172");
        QVERIFY(app.shows("8 tokens · 8 characters"));
        app.click("Copy ids");
        QCOMPARE(clipboardText(), "[256, 257, 226, 130, 172, 194, 160, 10]");
        app.window->findChild<ui::TokenStrip*>()->setCurrentRow(1);
        QCOMPARE(app.findByAccessibleName<QTableView>("Vocabulary")->currentIndex().row(), 257);

        app.click("Clear");
        paste(app, "<|im_end|>");
        QTRY_COMPARE(chips(app).size(), 10);
        app.click("Parse control tokens");
        QTRY_COMPARE(chips(app), QStringList{"<|im_end|>"});
        QVERIFY(chips(app, Qt::ToolTipRole).front().contains("&lt;|im_end|&gt; · control · end of turn"));

        openTab(app, VocabularyBuilder(VocabularyBuilder::Model::SentencePiece).metadata(), "other.gguf");
        QVERIFY(app.shows("SentencePiece · 259 tokens · adds BOS"));
        QTRY_VERIFY(chips(app).size() > 9);
    }

    void aLargePasteIsCountedWholeAndShownInParts() {
        WindowDriver app;
        openTab(app, bytePairs().metadata());
        paste(app, QString("€").repeated(50'000));
        QTRY_VERIFY(app.shows("150,000 tokens · 50,000 characters"));
        QVERIFY(editorOf(app)->toPlainText().size() < 10'000);
        auto* part = app.findByAccessibleName<QSpinBox>("Part of the tokens");
        for (const int number : {1, 2, part->maximum()}) {
            part->setValue(number);
            QVERIFY(chips(app).size() > 100);
            QCOMPARE(chips(app).count("€"), chips(app).size());
        }
        app.click("Clear");
        QTest::keyClicks(editorOf(app), "hi");
        paste(app, QString(3'000'000, 'x'));
        QVERIFY(app.shows("Not pasted"));
        QTRY_COMPARE(chips(app), QStringList{"hi"});
    }

    void anUnknownPreTokenizerIsNamedAndChosen() {
        WindowDriver app;
        VocabularyBuilder builder = bytePairs();
        builder.set<std::string>("pre", "novel");
        openTab(app, builder.metadata());
        QVERIFY(app.shows("'novel' is not supported") && !editorOf(app)->isVisible());
        QCOMPARE(app.column("Vocabulary", 0).size(), 261);
        app.find<QWidget>("tokenizerNotice")->findChild<QComboBox*>()->setCurrentText("smollm");
        app.click("Use this pre-tokenizer");
        QTRY_VERIFY(app.shows("your choice, smollm") && editorOf(app)->isVisible());
        QTest::keyClicks(editorOf(app), "his");
        QTRY_COMPARE(chips(app), QStringList{"his"});
    }

    void otherAndDamagedVocabulariesCanStillBeRead() {
        WindowDriver app;
        gguf::Metadata metadata;
        metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("bert"));
        metadata.set("tokenizer.ggml.tokens", Value::array<std::string>({"[CLS]", "▁cat", "s"}));
        metadata.set("tokenizer.ggml.cls_token_id", Value::scalar<uint32_t>(0));
        openTab(app, metadata);
        QVERIFY(app.shows("WordPiece · 3 tokens") && app.shows("'bert' is not supported"));
        QCOMPARE(app.column("Vocabulary", VocabularyRows::Text), QStringList({"[CLS]", "␣cat", "s"}));
        QCOMPARE(app.column("Vocabulary", VocabularyRows::Role), QStringList({"class", "", ""}));

        metadata.set("tokenizer.ggml.model", Value::scalar<std::string>("llama"));
        metadata.set("tokenizer.ggml.token_type", Value::array<int32_t>({1}));
        metadata.set("tokenizer.ggml.eos_token_id", Value::scalar<uint32_t>(77));
        openTab(app, metadata, "damaged.gguf");
        QVERIFY(app.shows("damaged"));
        QCOMPARE(app.column("Vocabulary", VocabularyRows::Spelling), QStringList({"[CLS]", "▁cat", "s"}));

        openTab(app, {}, "none.gguf");
        QVERIFY(app.shows("This file has no tokenizer") && !app.shows("damaged"));
    }
};

QTEST_MAIN(TokenizerTabTest)
#include "tokenizer_tab_test.moc"

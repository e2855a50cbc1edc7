#include <QAbstractItemModelTester>
#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QListView>
#include <QTextBlock>
#include <cmath>

#include "explore/template/listing_view.h"
#include "integrity/pins.h"
#include "support/raw_gguf.h"
#include "support/tiny_model.h"
#include "window_driver.h"

using namespace qs;
using namespace qs::test;
using Style = ui::Listing::Style;

namespace {

QString write(const WindowDriver& app, const TinyModel& model) {
    return ui::fromPath(model.write(app.scratch / "model.gguf"));
}

QString write(const WindowDriver& app, const std::string& name, const RawGguf& raw) {
    return ui::fromPath(app.scratch.write(name, raw.bytes()));
}

TinyModel withTemplate(const std::string& source, const std::string& suffix = "") {
    TinyModel model;
    model.metadata.set("tokenizer.chat_template" + suffix, gguf::Value::scalar(source));
    return model;
}

QString healthCaption(const WindowDriver& app) {
    const auto* tabs = app.findByAccessibleName<QTabBar>("Views of the file");
    return tabs->tabText(tabs->count() - 1);
}

QString copied(const WindowDriver& app, const QString& button) {
    QTest::mouseClick(app.findByAccessibleName<QPushButton>(button), Qt::LeftButton);
    return QApplication::clipboard()->text();
}

/// The runs of one style, with a bar between them.
QString textIn(const ui::Listing& listing, Style style) {
    QString runs;
    for (qsizetype at = 0; at < listing.text.size(); ++at) {
        if (listing.styles[at] != style) continue;
        if (!runs.isEmpty() && listing.styles[at - 1] != style) runs += '|';
        runs += listing.text[at];
    }
    return runs;
}

}  // namespace

class HealthTabTest : public QObject {
    Q_OBJECT

private slots:
    void aSoundModelGetsItsTickWithoutAVisit() {
        WindowDriver app;
        app.open(write(app, TinyModel()));
        QTRY_COMPARE(healthCaption(app), "Health ✓");
        app.showTab("Health");
        QVERIFY(app.shows("can run this model and chat") && app.shows("Nothing wrong"));
        app.chooseModel("Close file");
        QCOMPARE(healthCaption(app), "Health");
    }

    void aFindingLeadsToItsTensorAndIntoTheReport() {
        WindowDriver app;
        TinyModel model;
        model.addVector("v.<b>bad</b>", 4, NAN);
        app.open(write(app, model));
        QTRY_COMPARE(healthCaption(app), "Health (1)");
        app.showTab("Health");
        app.click("Copy report");
        QVERIFY(QApplication::clipboard()->text().contains("- v.<b>bad</b>: 4 NaN"));

        auto* list =
            app.findByAccessibleName<QListView>("Tensors affected: Some values are not numbers (NaN)");
        const QAbstractItemModelTester tester(list->model());
        QTRY_VERIFY(list->isVisible());
        QTest::keyClick(list, Qt::Key_End);
        QTest::keyClick(list, Qt::Key_Return);
        QCOMPARE(app.exploration().current(), static_cast<int>(model.tensors.size()) - 1);
        QVERIFY(!list->isVisible());
    }

    void aStoppedPassGivesNoTickAndResumes() {
        WindowDriver app;
        constexpr uint64_t side = 1 << 16;
        const QString path = write(app, "sparse.gguf", RawGguf().entry("vast", {side, side}, 0, 0));
        QVERIFY(QFile::resize(path, side * side * sizeof(float) + 4096));
        app.services->workspace.open({path});
        QTRY_VERIFY(app.exploration().model() && !app.idle());
        app.services->jobs.cancel();
        app.showTab("Health");
        QTRY_VERIFY(app.idle() && app.shows("not checked yet: 1 of 1"));
        QCOMPARE(healthCaption(app), "Health");
        app.click("Resume");
        QCOMPARE(app.exploration().pass(), ui::Exploration::Pass::Measuring);
    }

    void theVerdictFollowsThePin() {
        WindowDriver app;
        const auto pinned = gguf::File::open(ui::toPath(write(app, withTemplate("Old"))));
        integrity::pin(*pinned, integrity::computeChecksums(*pinned));
        app.open(write(app, TinyModel()));
        app.showTab("Health");
        QTRY_VERIFY(app.shows("cannot run this file") && app.shows("Chat is refused"));
        app.click("Unpin");
        QTRY_VERIFY(app.shows("can run this model and chat"));
    }

    void companionsAreExploredButNeverChatWith() {
        WindowDriver app;
        for (const auto& [type, label] :
             {std::pair("mmproj", "projector"), {"adapter", "adapter"}, {"imatrix", "importance matrix"}}) {
            app.open(write(app, type, RawGguf().label("general.type", type).floats("a", {1})));
            app.click("Explore");
            app.showTab("Health");
            QTRY_COMPARE(healthCaption(app), "Health ✓");
            QVERIFY(app.find<QLabel>("verdict")->text().contains(label));
            app.showTab("Chat template");
            QVERIFY(app.shows("Only language models have one"));
            app.click("Chat");
            QTRY_VERIFY(app.shows("Chat is not available") && app.shows(label));
        }
    }

    void shardsOpenAsOneModelAndAMissingOneIsNamed() {
        WindowDriver app;
        write(app, "m-00001-of-00003.gguf", RawGguf().shard(0, 3, 2));
        const QString second = write(app, "m-00002-of-00003.gguf", RawGguf().shard(1, 3, 2).floats("a", {1}));
        app.open(second);
        app.showTab("Health");
        QTRY_VERIFY(app.shows("incomplete or inconsistent") && app.shows("m-00003-of-00003.gguf"));
        app.open(write(app, "m-00003-of-00003.gguf", RawGguf().shard(2, 3, 2).floats("b", {1})));
        QTRY_COMPARE(healthCaption(app), "Health ✓");
        QCOMPARE(app.services->workspace.models().size(), 1U);
        QCOMPARE(app.exploration().model()->file->tensors().size(), 2U);
    }

    void showsTheSourceBesideEachSample() {
        WindowDriver app;
        app.open(
            write(app, withTemplate("{{ bos_token }}\r\n\r\n{{ tools[0].function.name }}", ".tool_use")));
        app.showTab("Chat template");
        auto* source = app.findByAccessibleName<QPlainTextEdit>("Template source");
        auto* sample = app.findByAccessibleName<QPlainTextEdit>("Rendered sample");
        QTRY_COMPARE(sample->toPlainText(),
                     "<|im_start|>user\nWhy is the sky blue?<|im_end|>\n<|im_start|>assistant\n");
        QCOMPARE(copied(app, "Copy the sample"), sample->toPlainText());
        app.click("System prompt");
        QTRY_VERIFY(sample->toPlainText().startsWith("<|im_start|>system"));

        QTest::keyClick(app.findByAccessibleName<QComboBox>("Template"), Qt::Key_Down);
        QTRY_VERIFY(app.shows("fails at line 3") && !source->extraSelections().empty());
        QCOMPARE(source->extraSelections()[0].cursor.blockNumber(), 2);
        app.click("Tools");
        QTRY_COMPARE(sample->toPlainText(), "<s>\n\nfind_sunset");
        QVERIFY(!app.shows("fails at line") && source->extraSelections().empty());

        app.open(write(app, withTemplate("")));
        QVERIFY(app.shows("Base models have none"));
    }

    void aHugeLineIsShownInPiecesAndCopiedWhole() {
        WindowDriver app;
        const QString line = QString("{{ 'é🙂' }}plain text, and more of it").repeated(8000);
        app.open(write(app, withTemplate(line.toStdString())));
        app.showTab("Chat template");
        auto* source = app.findByAccessibleName<QPlainTextEdit>("Template source");
        QTRY_VERIFY(app.shows("The start of") && source->blockCount() > 3);
        QVERIFY(source->document()->firstBlock().length() <= 1002);
        source->selectAll();
        source->copy();
        QVERIFY(QApplication::clipboard()->text().size() > 2000 &&
                line.startsWith(QApplication::clipboard()->text()));
        QCOMPARE(copied(app, "Copy the source"), line);
    }

    void stylesFollowTheSyntaxAndTheOrigin() {
        const ui::Listing jinja = ui::listJinja("if {%- if x == '%}' -%}{# {{ #}{{ {'a': {}} }}{{ 'open");
        QCOMPARE(textIn(jinja, Style::Plain), "if ");
        QCOMPARE(textIn(jinja, Style::Keyword), "if");
        QCOMPARE(textIn(jinja, Style::String), "'%}'|'a'|'open");
        QCOMPARE(textIn(jinja, Style::Comment), "{# {{ #}");
        QCOMPARE(textIn(jinja, Style::Delimiter), "{%-|-%}|{{|}}{{");

        TinyModel model;
        for (const char* kind : {"llama", "foreign"}) {
            model.metadata.set("tokenizer.ggml.model", gguf::Value::scalar<std::string>(kind));
            const ui::Listing prompt = ui::listPrompt({"<s>é</s><b></s>", {{3, 9}}}, model.metadata);
            QCOMPARE(textIn(prompt, Style::User), "é</s>");
            QCOMPARE(textIn(prompt, Style::Control), "<s>|</s>");
        }
    }
};

QTEST_MAIN(HealthTabTest)
#include "health_tab_test.moc"

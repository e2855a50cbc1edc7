#include <QComboBox>

#include "quantize/quants/paint_map.h"
#include "ui/quantize_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

ui::PaintMap& mapOf(const QuantizeDriver& app) {
    return *app.window->findChild<ui::PaintMap*>();
}

QPoint cellOf(const QuantizeDriver& app, const std::string& tensor) {
    const auto file = app.written("tiny-F16.gguf");
    return mapOf(app).viewportArea(static_cast<int>(file->find(tensor) - file->tensors().data())).center();
}

}  // namespace

class QuantizeTest : public QObject {
    Q_OBJECT

private slots:
    void startsEmptyAndFollowsTheOpenModel() {
        WindowDriver bare;
        QVERIFY(!bare.window->findChild<ui::QuantizePage*>());
        QTest::keyClick(bare.window.get(), Qt::Key_4, Qt::ControlModifier);
        QVERIFY(bare.shows("Make a model that fits"));
        bare.open(bare.writeModel("open.gguf", TinyCheckpoint()));
        QTRY_COMPARE(bare.find<QLabel>("sourceName")->text(), "open.gguf");
        bare.chooseModel("Close file");
        QVERIFY(bare.shows("Make a model that fits"));
    }

    void aBadSourceIsRefusedInPlace() {
        const QuantizeDriver app;
        app.useModel();
        app.drop(app.scratch.write("page.gguf", "<!DOCTYPE html><html></html>"));
        QVERIFY(app.said().contains("page.gguf is not a GGUF file"));
        app.drop(app.scratch.write("notes/a.txt", "a").parent_path());
        QVERIFY(app.said().contains("holds no model"));
        QCOMPARE(app.label("sourceName"), "tiny-F16.gguf");

        const auto cut = TinyModel().write(app.folder / "cut.gguf");
        std::filesystem::resize_file(cut, std::filesystem::file_size(cut) - 5000);
        app.drop(cut);
        QVERIFY(app.refuses("truncated"));
    }

    void severalRecipesAreWrittenAsShown() {
        const QuantizeDriver app;
        app.useModel();
        app.toggle({"Q8_0", "Q3_K_M"});
        QCOMPARE(app.label("planName"), "Q3_K_M");
        QCOMPARE(app.label("planSize"), app.recipe("Q3_K_M", 1)->text());
        QVERIFY(app.recipe("Q3_K_M", 3)->text().endsWith("MiB"));
        QCOMPARE(app.files(), QStringList{"tiny-F16.gguf"});
        app.run();
        QCOMPARE(app.files(),
                 QStringList({"tiny-F16.gguf", "tiny-Q3_K_M.gguf", "tiny-Q4_K_M.gguf", "tiny-Q8_0.gguf"}));
        for (const std::string name : {"Q8_0", "Q4_K_M", "Q3_K_M"}) {
            const auto file = app.written("tiny-" + name + ".gguf");
            QCOMPARE(gguf::summarize(*file).recipe, name);
            QCOMPARE(ui::bytesText(file->fileBytes()), app.recipe(ui::fromUtf8(name), 1)->text());
        }
        app.toggle({"Q8_0", "Q4_K_M", "Q3_K_M"});
        QVERIFY(app.refuses("Tick one recipe"));
    }

    void aResultOpensOnEachPageAndIsNotTheNextSource() {
        const QuantizeDriver app;
        app.useModel();
        app.run();
        app.openResult("Explore", "tiny-Q4_K_M.gguf");
        QCOMPARE(app.shownFile(), "tiny-Q4_K_M.gguf");
        QTRY_VERIFY(app.column("Tensors", 1).contains("Q4_K"));
        app.press("Quantize");
        app.openResult("Compare", "tiny-Q4_K_M.gguf");
        QVERIFY(app.page()->isVisible());
        QCOMPARE(app.lineup().size(), 2);
        QCOMPARE(app.lineup().entries().front().model->fileName, "tiny-F16.gguf");
        app.press("Quantize");
        app.openResult("Chat", "tiny-Q4_K_M.gguf");
        QVERIFY(app.editor()->isVisible());
        app.press("Quantize");
        QCOMPARE(app.label("sourceName"), "tiny-F16.gguf");
    }

    void aPatternOverridesTypes() {
        const QuantizeDriver app;
        app.useModel();
        const QString before = app.label("planSize");
        const std::pair<QString, QString> refusals[] = {
            {"no_such", "matches no tensor"}, {"_norm", "never quantized"}, {"attn_(", "attn_("}};
        for (const auto& [pattern, reason] : refusals) {
            app.fill("Pattern of tensor names", pattern);
            app.press("Apply");
            QVERIFY2(app.label("overrideState").contains(reason), qPrintable(app.label("overrideState")));
        }
        app.fill("Pattern of tensor names", R"(^blk\.1\.ffn_(up|gate))");
        app.press("Apply");
        QVERIFY(app.label("overrideState").startsWith("2 tensors"));
        QVERIFY(app.label("planSize") != before);
        app.run();
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.1.ffn_up.weight"), "Q8_0");
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.0.ffn_up.weight"), "Q4_K");
        QCOMPARE(ui::bytesText(app.written("tiny-Q4_K_M.gguf")->fileBytes()), app.label("planSize"));
    }

    void aStrokeIsPaintedAndUndoneAsOne() {
        const QuantizeDriver app;
        app.useModel();
        const QString before = app.label("planSize");
        QWidget* canvas = mapOf(app).viewport();
        QTest::mousePress(canvas, Qt::LeftButton, {}, cellOf(app, "blk.0.ffn_up.weight"));
        QTest::mouseMove(canvas, cellOf(app, "blk.1.ffn_up.weight"));
        QTest::mouseRelease(canvas, Qt::LeftButton, {}, cellOf(app, "blk.1.ffn_up.weight"));
        app.rest();
        QVERIFY(app.label("overrideState").startsWith("2 tensors"));
        const QString painted = app.label("planSize");
        QVERIFY(painted != before);
        app.press("Undo");
        QCOMPARE(app.label("planSize"), before);
        app.press("Redo");
        QCOMPARE(app.label("planSize"), painted);

        QTest::mouseClick(canvas, Qt::LeftButton, {}, cellOf(app, "blk.0.ffn_norm.weight"));
        QVERIFY(app.label("overrideState").contains("never quantized"));
        app.control<QComboBox>("Override with")->setCurrentText("No override");
        QTest::mouseClick(canvas, Qt::LeftButton, {}, cellOf(app, "blk.0.ffn_up.weight"));
        app.rest();
        app.run();
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.0.ffn_up.weight"), "Q4_K");
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.1.ffn_up.weight"), "Q8_0");
    }

    void theKeyboardPaintsToo() {
        const QuantizeDriver app;
        app.useModel();
        app.control<QComboBox>("Override with")->setCurrentText("Q5_0");
        mapOf(app).setFocus();
        QTest::keyClick(&mapOf(app), Qt::Key_A, Qt::ControlModifier);
        QTest::keyClick(&mapOf(app), Qt::Key_Space);
        QVERIFY(app.label("overrideState").startsWith("16 tensors"));
        QTest::keyClick(&mapOf(app), Qt::Key_Z, Qt::ControlModifier);
        QVERIFY(!app.label("overrideState").contains("overridden"));
        QTest::keyClick(&mapOf(app), Qt::Key_Z, Qt::ControlModifier | Qt::ShiftModifier);
        app.rest();
        QTest::keyClick(&mapOf(app), Qt::Key_Return, Qt::ControlModifier);
        app.rest();
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.0.attn_q.weight"), "Q5_0");

        // Looking at another model elsewhere does not throw the painting away.
        app.click("Explore");
        app.open(ui::fromPath(TinyModel().write(app.scratch / "other.gguf")));
        app.press("Quantize");
        QCOMPARE(app.label("sourceName"), "tiny-F16.gguf");
    }

    void requantizingSaysItsCostAndSparesTheSource() {
        const QuantizeDriver app;
        const auto source = app.useModel("tiny-Q8_0.gguf", {});
        QVERIFY(app.shows("already quantized (Q8_0)"));
        app.toggle({"Q8_0"});
        QVERIFY(app.refuses("tiny-Q8_0.gguf"));
        std::filesystem::create_hard_link(source, app.folder / "linked-Q8_0.gguf");
        app.fill("Name", "linked");
        QVERIFY(app.refuses("linked-Q8_0.gguf"));
        app.fill("Name", "../up");
        QVERIFY(app.refuses("another folder"));
        app.fill("Name", "");
        QVERIFY(app.refuses("a name"));
    }

    void aFileInTheWayIsReplacedOnlyOnRequest() {
        const QuantizeDriver app;
        app.useModel();
        const auto old = app.scratch.write("models/tiny-Q4_K_M.gguf", "mine");
        app.run();
        QCOMPARE(app.said("replaceQuestion"), "tiny-Q4_K_M.gguf is there already.");
        app.press("Change the name");
        QCOMPARE(readFile(old), "mine");
        app.run();
        app.press("Replace");
        QCOMPARE(app.typeIn("tiny-Q4_K_M.gguf", "blk.0.attn_q.weight"), "Q4_K");
    }

    void outputsGoToTheChosenFolder() {
        const QuantizeDriver app;
        app.useModel();
        std::filesystem::create_directory(app.folder / "out");
        app.chooseFile("Folder", "Another folder", app.folder / "out");
        app.fill("Name", "mine.gguf");
        QVERIFY(app.shows(" free"));
        app.run();
        QCOMPARE(app.files(), QStringList({"out/mine-Q4_K_M.gguf", "tiny-F16.gguf"}));
        std::filesystem::remove_all(app.folder / "out");
        app.run();
        QVERIFY(app.refuses("is gone"));
    }

    void aSourceThatChangesLeavesNoOutput() {
        const QuantizeDriver app;
        std::filesystem::resize_file(app.useModel(), 100'000);
        app.begin();
        app.rest();
        QVERIFY2(app.said().contains("tiny-F16.gguf"), qPrintable(app.said()));
        QCOMPARE(app.files(), QStringList{"tiny-F16.gguf"});
    }

    void everyToolIsNamedPlainAndFitsASmallScreen() {
        const QuantizeDriver app;
        app.useModel("<b>Q&A-F16.gguf");
        app.run();
        QCOMPARE(app.label("sourceName"), "<b>Q&A-F16.gguf");
        for (const char* tool : {"Quantize", "Edit", "Split", "Merge", "Pack", "Join"}) {
            app.useTool(tool);
            QVERIFY2(QRect(0, 0, 1280, 720).contains(QRect({}, app.window->minimumSizeHint())), tool);
            for (const QWidget* widget : app.quantizePage().findChildren<QWidget*>()) {
                if (const auto* label = qobject_cast<const QLabel*>(widget))
                    QCOMPARE(label->textFormat(), Qt::PlainText);
                if (!widget->isVisible() || !(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy())
                    continue;
                const auto* button = qobject_cast<const QAbstractButton*>(widget);
                QVERIFY2(!widget->accessibleName().isEmpty() || (button && !button->text().isEmpty()),
                         widget->metaObject()->className());
            }
        }
    }
};

QTEST_MAIN(QuantizeTest)
#include "quantize_test.moc"

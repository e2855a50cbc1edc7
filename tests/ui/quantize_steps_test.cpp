#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <QSlider>

#include "quantize/importance.h"
#include "ui/budget_driver.h"
#include "ui/quantize_driver.h"

using namespace qs;
using namespace qs::test;

namespace {

/// A text that comes through a pipe, so that calibrating stands still until the test lets it go on.
class HeldText {
public:
    explicit HeldText(const QuantizeDriver& app) : path_(app.scratch / "held.txt") {
        QCOMPARE(mkfifo(path_.c_str(), 0600), 0);
        app.chooseFile("Importance", "A text file", path_);
    }
    ~HeldText() { release(); }

    bool isBeingRead() {
        if (pipe_ < 0) pipe_ = open(path_.c_str(), O_WRONLY | O_NONBLOCK);
        return pipe_ >= 0;
    }

    void release() {
        if (pipe_ < 0) return;
        const std::string text = textOf(2500).content;
        QCOMPARE(write(pipe_, text.data(), text.size()), std::ssize(text));
        close(std::exchange(pipe_, -1));
    }

private:
    std::filesystem::path path_;
    int pipe_ = -1;
};

void useCheckpoint(const QuantizeDriver& app, const TinyCheckpoint& model = TinyCheckpoint()) {
    app.drop(writeFiles(app.scratch / "Tiny-1.5B", model.files()));
    app.chooseFile("Folder", "Another folder", app.folder);
}

void useMachine(const QuantizeDriver& app, const std::vector<vulkan::DeviceInfo>& devices) {
    app.services->hardware.survey = [devices] { return runtime::Machine{memoryStatus(), devices}; };
    app.click("Explore");
    app.press("Quantize");
}

QString plannedName(const QuantizeDriver& app) {
    return app.column("Files to write", 0).value(0);
}

}  // namespace

class QuantizeStepsTest : public QObject {
    Q_OBJECT

private slots:
    void aFolderDroppedOnAnyPageIsConverted() {
        const QuantizeDriver app;
        app.click("Explore");
        useCheckpoint(app);
        QCOMPARE(app.label("sourceName"), "Tiny-1.5B");
        QVERIFY(app.menuOf("Convert to BF16"));
        app.pick(app.menuOf("Convert to"), {"F16"});
        app.rest();
        app.toggle({"Q4_K_M"});
        QCOMPARE(app.startButton()->text(), "Convert");
        const QString size = app.recipe("F16 source", 1)->text();
        app.run();
        QCOMPARE(app.files(), QStringList{"Tiny-1.5B-F16.gguf"});
        QCOMPARE(ui::bytesText(app.written("Tiny-1.5B-F16.gguf")->fileBytes()), size);
        QCOMPARE(app.label("sourceName"), "Tiny-1.5B-F16.gguf");
    }

    void aCheckpointThatCannotBeConvertedIsNamed() {
        const QuantizeDriver app;
        TinyCheckpoint model;
        model.config["quantization_config"] = jsonObject(R"({"quant_method": "gptq"})");
        app.drop(writeFiles(app.scratch / "packed", model.files()));
        QVERIFY2(app.said().contains("GPTQ", Qt::CaseInsensitive), qPrintable(app.said()));
        QVERIFY(app.shows("Make a model that fits"));
    }

    void oneClickConvertsCalibratesAndQuantizes() {
        const QuantizeDriver app;
        useCheckpoint(app);
        app.chooseFile("Importance", "A text file", app.shortText());
        app.fill("Pattern of tensor names", "ffn_up");
        app.press("Apply");
        QVERIFY(app.shows("fall back"));
        app.run();
        QCOMPARE(app.files(),
                 QStringList({"Tiny-1.5B-BF16.gguf", "Tiny-1.5B-Q4_K_M.gguf", "Tiny-1.5B.imatrix.gguf"}));
        QVERIFY(app.written("Tiny-1.5B-Q4_K_M.gguf")->metadata().find("quantize.imatrix.file"));
        QCOMPARE(app.typeIn("Tiny-1.5B-Q4_K_M.gguf", "blk.0.ffn_up.weight"), "Q8_0");
        QCOMPARE(app.column("Files to write", 0), QStringList{"Tiny-1.5B-Q4_K_M.gguf"});
        app.openResult("Compare", "Tiny-1.5B-Q4_K_M.gguf");
        QCOMPARE(app.lineup().entries().front().model->fileName, "Tiny-1.5B-BF16.gguf");
    }

    void aSmallRecipeAsksForAMatrixOfThisModel() {
        const QuantizeDriver app;
        const auto source = app.useModel();
        app.toggle({"Q4_K_M"});
        app.chooseFile("Importance", "A text file", app.shortText());
        QCOMPARE(app.startButton()->text(), "Calibrate");
        app.run();
        const auto matrix = app.folder / "tiny.imatrix.gguf";
        QVERIFY(quantize::readImportance(matrix).tensors.contains("blk.1.ffn_down.weight"));

        app.useModel("wide-F16.gguf", {.type = quant::Type::F16, .width = 512});
        app.drop(matrix);
        QVERIFY2(app.said().contains("tiny.imatrix.gguf"), qPrintable(app.said()));

        app.drop(source);
        app.toggle({"IQ2_XS"});
        QVERIFY(app.refuses("needs an importance matrix"));
        app.press("Calibrate one");
        QCOMPARE(app.startButton()->text(), "Calibrate and quantize");
        app.chooseFile("Importance", "An existing matrix", matrix);
        app.run();
        QCOMPARE(app.typeIn("tiny-IQ2_XS.gguf", "blk.1.ffn_up.weight"), "IQ2_XS");
    }

    void aTextThatIsNoGoodStopsTheJob() {
        const QuantizeDriver app;
        app.useModel();
        app.choose("Importance", "My chats");
        app.begin();
        app.rest();
        QVERIFY2(app.said().contains("no chats"), qPrintable(app.said()));
        QCOMPARE(app.files(), QStringList{"tiny-F16.gguf"});
        QVERIFY(app.startButton()->isEnabled());
    }

    void cancelKeepsOnlyFinishedSteps() {
        const QuantizeDriver app;
        useCheckpoint(app);
        HeldText text(app);
        app.begin();
        QTRY_VERIFY_WITH_TIMEOUT(text.isBeingRead(), runPatience);
        QTRY_VERIFY(app.shows("Calibrate on held.txt") && app.shows("Write Q4_K_M"));
        QTest::mouseClick(app.find<QPushButton>("cancelTask"), Qt::LeftButton);
        text.release();
        app.rest();
        QCOMPARE(app.files(), QStringList{"Tiny-1.5B-BF16.gguf"});
        QCOMPARE(app.said(), "");
        QCOMPARE(app.startButton()->text(), "Calibrate and quantize");
    }

    void closingDuringAJobAsksFirst() {
        QuantizeDriver app;
        app.useModel();
        HeldText text(app);
        app.begin();
        QTRY_VERIFY_WITH_TIMEOUT(text.isBeingRead(), runPatience);
        app.click("Chat");
        QVERIFY(!app.window->close());
        app.click("Keep working");
        QVERIFY(!app.window->close());
        app.click("Stop and quit");
        QVERIFY(!app.window->isVisible());
        text.release();
        app.quit();
        QCOMPARE(app.files(), QStringList{"tiny-F16.gguf"});
    }

    void aFitIsMeasuredOnceAndThenFollowsAnyTarget() {
        const QuantizeDriver app;
        app.useModel("tiny-F16.gguf", {.type = quant::Type::F16, .layers = 1});
        app.press("Fit my GPU");
        QVERIFY(app.refuses("no GPU"));
        app.press("Fit a size");
        app.fill("Largest file", "lots");
        QVERIFY(app.refuses("not a size"));
        app.fill("Largest file", "20 KB");
        QVERIFY(app.refuses("smallest"));
        app.fill("Largest file", "450 KB");
        app.chooseFile("Measure on", "A text file", app.shortText());
        QCOMPARE(app.startButton()->text(), "Measure");
        app.run();
        QCOMPARE(app.files(), QStringList{"tiny-F16.gguf"});
        QVERIFY(app.shows("expected KL divergence"));

        app.fill("Pattern of tensor names", "attn_k");
        app.press("Apply");
        const std::string name = plannedName(app).toStdString();
        app.run();
        const uint64_t bytes = app.written(name)->fileBytes();
        QVERIFY(bytes <= 450'000 && bytes > 430'000);
        QCOMPARE(ui::bytesText(bytes), app.label("planSize"));
        QCOMPARE(app.typeIn(name, "blk.0.attn_k.weight"), "Q8_0");

        QTest::keyClick(app.control<QSlider>("Size to fit"), Qt::Key_PageUp);
        app.rest();
        QCOMPARE(app.startButton()->text(), "Quantize");
        QVERIFY(plannedName(app).toStdString() != name);

        app.press("Fit my GPU");
        useMachine(app, {card(8 * gibibyte, mebibyte)});
        QVERIFY(app.refuses("Example GPU"));
        useMachine(app, {card(8 * gibibyte, 8 * gibibyte)});
        const std::string whole = plannedName(app).toStdString();
        app.run();
        QVERIFY(app.written(whole)->fileBytes() > bytes);
        app.press("Recipes");
        QCOMPARE(app.recipe("Q4_K_M", 3)->text(), "2 / 2 GPU");
    }
};

QTEST_MAIN(QuantizeStepsTest)
#include "quantize_steps_test.moc"

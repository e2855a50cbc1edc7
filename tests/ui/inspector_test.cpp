#include <QApplication>
#include <QFileDialog>
#include <QJsonDocument>
#include <QLineEdit>
#include <QSpinBox>
#include <cmath>

#include "base/mapped_file.h"
#include "common/histogram_chart.h"
#include "common/notice.h"
#include "explore/export_menu.h"
#include "explore/inspector/heat_map_view.h"
#include "explore/inspector/inspector.h"
#include "support/raw_gguf.h"
#include "support/tiny_model.h"
#include "ui/window_driver.h"

using namespace qs;
using namespace qs::ui;

namespace {

enum { Experts, Coded, Odd, Foreign, Constant };

/// The window on a file with one tensor of each kind above.
struct Explorer : test::WindowDriver {
    Explorer() {
        std::mt19937 random(2);
        std::vector<float> values = test::randomFloats(400 * 300 * 4, random);
        values[(2 * 300 + 17) * 400 + 333] = -40;
        const std::vector<uint8_t> blocks = test::randomWeights(quant::Type::Q4_K, 512 * 16, 1, random);
        path = scratch.write(
            "m.gguf",
            test::RawGguf()
                .label("general.name", "Sample")
                .tensor("blk.0.ffn_up_exps.weight", {400, 300, 4}, 0,
                        {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float)})
                .tensor("../<b>coded", {512, 16}, 12, {blocks.begin(), blocks.end()})
                .floats("odd", {1, NAN, 3, INFINITY, 0})
                .tensor("foreign", {4}, 999, "data")
                .floats("constant", {2, 2})
                .bytes());
        open(fromPath(path));
    }

    QString figure(const QString& name) const { return findByAccessibleName<QLabel>(name)->text(); }
    QString caption(const QString& part) const { return find<QLabel>(part + "Caption")->text(); }
    HistogramChart* chart() const { return window->findChild<Inspector*>()->findChild<HistogramChart*>(); }
    HeatMapView* heat() const { return window->findChild<HeatMapView*>(); }

    /// Gives the name that the dialog suggested.
    QString exportAs(const QString& entry, const std::filesystem::path& output) const {
        auto* menu = window->findChild<ExportMenu*>();
        menu->popup({});
        menu->hide();
        for (QAction* action : menu->actions()) {
            if (action->text().remove('&').contains(entry)) action->trigger();
        }
        auto* dialog = window->findChild<QFileDialog*>();
        QString suggested = QFileInfo(dialog->selectedFiles().value(0)).fileName();
        dialog->setOption(QFileDialog::DontConfirmOverwrite);
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(fromPath(output));
        static_cast<QDialog*>(dialog)->accept();
        [&] { QTRY_VERIFY(idle() && !window->findChild<QFileDialog*>()); }();
        return suggested;
    }

    std::filesystem::path path;
};

}  // namespace

class InspectorTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { QApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void figuresCountOddValuesApart() {
        const Explorer app;
        app.exploration().select(Odd);
        QTRY_COMPARE(app.figure("Mean"), "1.333");
        QCOMPARE(app.figure("Max"), "3");
        QCOMPARE(app.figure("Kurtosis"), "−1.5");
        QCOMPARE(app.figure("Zeros"), "20 %");
        QCOMPARE(app.figure("NaN, Inf"), "1 · 1");
        QTRY_COMPARE(app.caption("block"), "Column 1: NaN");

        app.exploration().select(Constant);
        QTRY_VERIFY(!app.chart()->histogram().counts.empty());
        QCOMPARE(app.chart()->histogram().outside, 0);
        app.exploration().select(Foreign);
        QVERIFY(!app.heat()->isVisible());
    }

    void theHistogramStartsOnTheBulkAndRecountsOnZoom() {
        const Explorer app;
        QTRY_VERIFY(app.caption("histogram").startsWith("1 (< 0.001 %) out of view"));
        QTest::keyClick(app.chart(), Qt::Key_0);
        QTRY_COMPARE(app.chart()->histogram().range.low, -40);
        QCOMPARE(app.chart()->histogram().counts.front(), 1);
        QTest::keyClick(app.chart(), Qt::Key_Plus);
        QTRY_COMPARE(app.chart()->histogram().outside, 480'000);
        for (int step = 0; step < 100; ++step) QTest::keyClick(app.chart(), Qt::Key_Plus);
        QVERIFY(app.chart()->view().low < app.chart()->view().high);
    }

    void codesAndScalesHaveHistogramsToo() {
        const Explorer app;
        app.exploration().select(Coded);
        app.click("Codes");
        QTRY_COMPARE(app.chart()->histogram().counts.size(), 16);
        app.click("Scales");
        const auto& counts = app.chart()->histogram().counts;
        QTRY_COMPARE(std::reduce(counts.begin(), counts.end()), 512 * 16 / 32);
        app.exploration().select(Odd);
        QVERIFY(counts.empty());
    }

    void theHeatMapKeepsAnOutlierAtEveryZoom() {
        const Explorer app;
        QTRY_COMPARE(app.caption("block"), "Column 333: −40");
        for (int step = 0; step < 12; ++step) {
            QTest::keyClick(app.heat(), Qt::Key_Plus);
            QTest::qWait(10);
            QCOMPARE(app.heat()->picture()->strongest(), 40);
        }
        QTRY_VERIFY(app.heat()->picture()->map().region.columns < 10);
        const analysis::HeatMap map = app.heat()->picture()->map();
        QCOMPARE(map.cells.size(), map.region.rows * map.region.columns);

        for (int step = 0; step < 20; ++step) QTest::keyClick(app.heat(), Qt::Key_Left);
        QTRY_VERIFY(app.caption("block").startsWith("Column 313: "));
        QTRY_COMPARE(app.heat()->picture()->map().region.column, 313);
        QTest::mousePress(app.heat(), Qt::LeftButton, {}, {10, 10});
        QTest::mouseMove(app.heat(), {200, 10});
        QTest::mouseRelease(app.heat(), Qt::LeftButton, {}, {200, 10});
        QTRY_COMPARE(app.heat()->picture()->map().region.column, 309);
        QTest::mouseClick(app.heat(), Qt::LeftButton, {}, {2, 10});
        QTRY_VERIFY(app.caption("block").startsWith("Column 309: "));
    }

    void oneExpertCanBeSeenAlone() {
        const Explorer app;
        auto* expert = app.findByAccessibleName<QSpinBox>("Expert or slice");
        QCOMPARE(expert->text(), "All experts");
        for (const int number : {0, 1, 2}) {
            QTest::keyClick(expert, Qt::Key_Up);
            QTRY_VERIFY(app.heat()->picture());
            QCOMPARE(app.heat()->picture()->map().region.row, 300 * number);
            QCOMPARE(app.heat()->picture()->strongest() == 40, number == 2);
        }
    }

    void aBlockListsItsScalesCodesAndValues() {
        const Explorer app;
        app.exploration().select(Coded);
        QTRY_VERIFY(app.caption("block").contains("offset"));
        app.click("Numbers");
        const auto* numbers = app.findByAccessibleName<QPlainTextEdit>("Numbers of the block");
        QVERIFY(numbers->isVisible());
        QCOMPARE(numbers->toPlainText().count("scale"), 8);
        QCOMPARE(numbers->blockCount(), 1 + 8 + 256 + 3);
    }

    void thePassWaitsWhileHiddenAndStaysStoppedOnceCancelled() {
        Explorer app;
        app.click("Chat");
        app.open(app.writeModel("other.gguf", test::TinyCheckpoint()));
        Exploration& exploration = app.exploration();
        QVERIFY(exploration.pass() == Exploration::Pass::Measuring && !exploration.statistics().back());
        app.click("Explore");
        QTRY_VERIFY(exploration.pass() == Exploration::Pass::Finished);
        QVERIFY(exploration.statistics().back());

        // Too large to be measured before the click, though the disk holds none of it.
        const auto huge =
            app.scratch.write("huge.gguf", test::RawGguf().entry("t", {1 << 20, 1 << 17}, 24, 0).bytes());
        std::filesystem::resize_file(huge, (uint64_t{1} << 37) + 4096);
        app.services->workspace.open({fromPath(huge)});
        QTRY_VERIFY(app.shows("Statistics: 0 of 1 tensors"));
        app.click("Cancel");
        QTRY_VERIFY(exploration.pass() == Exploration::Pass::Stopped);
        app.click("Chat");
        app.click("Explore");
        QVERIFY(exploration.pass() == Exploration::Pass::Stopped);
        exploration.resume();
        QTRY_VERIFY(app.shows("Statistics: 0 of 1 tensors"));
    }

    void everyExportWritesItsFile() {
        const Explorer app;
        app.exploration().select(Coded, {Coded, Odd});
        QTRY_VERIFY(app.caption("block").contains("code"));
        QCOMPARE(app.exportAs(".npy", app.scratch / "t"), "_.__b_coded.npy");
        QCOMPARE(readFile(app.scratch / "t.npy").size(), 128 + 512 * 16 * 4);
        QVERIFY(app.shows("Saved t.npy"));
        app.exportAs(".npz", app.scratch / "t.npz");
        QVERIFY(readFile(app.scratch / "t.npz").find("odd.npy") != std::string::npos);
        app.exportAs("CSV", app.scratch / "t.csv");
        QCOMPARE(QByteArray::fromStdString(readFile(app.scratch / "t.csv")).count('\n'), 6);
        app.exportAs("JSON", app.scratch / "t.json");
        QCOMPARE(QJsonDocument::fromJson(readFile(app.scratch / "t.json").c_str())["general.name"], "Sample");
        for (const std::string picture : {"the map", "histogram", "heat map", "block"}) {
            app.exportAs(fromUtf8(picture), app.scratch / picture);
            const QImage image(fromPath(app.scratch / (picture + ".png")));
            QVERIFY2(image.width() > 400 && !image.allGray(), picture.c_str());
        }
    }

    void noExportReplacesTheModel() {
        const Explorer app;
        const std::string before = readFile(app.path);
        std::filesystem::create_symlink(app.path, app.scratch / "link.out");
        for (const char* entry : {".npy", ".npz", "CSV", "JSON", "the map"}) {
            auto* notice = app.find<Notice>("exploreFailure");
            notice->say({});
            app.exportAs(entry, app.scratch / "link.out");
            QVERIFY2(notice->text().contains("one of the input files"), entry);
        }
        QVERIFY(readFile(app.path) == before);
    }
};

QTEST_MAIN(InspectorTest)
#include "inspector_test.moc"

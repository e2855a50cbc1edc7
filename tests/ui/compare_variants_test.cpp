#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "compare/variants/size_chart.h"
#include "explore/map/legend.h"
#include "ui/compare_driver.h"

using namespace qs;
using test::CompareDriver;

class CompareVariantsTest : public QObject {
    Q_OBJECT

private slots:
    void siblingsJoinAndTheMostPreciseLeads() {
        CompareDriver app;
        const test::TinyCheckpoint model;
        app.writeModel("m-F16.gguf", model, quant::Type::F16);
        app.writeModel("m-Q8_0.gguf", model);
        app.compare(app.writeModel("m-Q4_0.gguf", model, quant::Type::Q4_0));
        QCOMPARE(app.variants(), QStringList({"F16", "Q8_0", "Q4_0"}));
        QCOMPARE(app.table()->currentRow(), 2);
        QCOMPARE(app.variants(CompareDriver::Size).at(0),
                 ui::bytesText(file_size(app.scratch / "m-F16.gguf")));

        const QColor colour = app.lineup().colourOf(1);
        app.change(1, {"Make it the reference"});
        QVERIFY(app.shows("Variants against Q8_0"));
        QCOMPARE(app.lineup().colourOf(0), colour);
        app.change(2, {"Add it again", "q4_0"});
        QCOMPARE(app.variants(), QStringList({"Q8_0", "F16", "Q4_0", "Q4_0, q4_0 cache"}));
        app.change(0, {"Remove"});
        QCOMPARE(app.variants().at(0), "F16");
        app.pick(app.menuOf("Add variant"), {"m-Q8_0.gguf"});
        QTRY_COMPARE(app.variants().at(1), "Q8_0");
    }

    void whatFitsFollowsTheContextAndTheCache() {
        CompareDriver app;
        app.compare(app.writeDamagedPair());
        const auto cacheBytes = [&](size_t row) {
            return app.lineup().headers().facts[row].budget.value_or(runtime::Budget()).ram.kv;
        };
        const uint64_t atFirst = cacheBytes(1);
        app.pick(app.menuOf("Context: 1k"), {"512"});
        app.settle();
        QCOMPARE(cacheBytes(1), atFirst / 2);
        app.change(1, {"Cache type", "q4_0"});
        QVERIFY(cacheBytes(1) < cacheBytes(0) / 3);

        app.services->hardware.survey = [] {
            return runtime::Machine{{.total = 1 << 20, .available = 1 << 20}};
        };
        app.change(1, {"Cache type", "f16"});
        QCOMPARE(app.variants(CompareDriver::Fit), QStringList({"Too large", "Too large"}));
    }

    void whatCannotBeComparedSaysWhy() {
        CompareDriver app;
        app.compare(app.writeModel("alone.gguf", test::TinyCheckpoint()));
        QVERIFY(app.shows("Add a second variant"));
        app.addFile(ui::fromPath(app.scratch / "alone.gguf"));
        QVERIFY(app.notice().contains("is here already"));
        app.addFile(ui::fromPath(app.scratch.write("page.gguf", "<html>")));
        QVERIFY(!app.notice().isEmpty());
        QCOMPARE(app.variants().size(), 1);

        app.addFile(
            ui::fromPath(test::TinyModel({.type = quant::Type::Q4_0}).write(app.scratch / "<b>other.gguf")));
        QCOMPARE(app.variants(CompareDriver::Divergence).at(1), "Cannot be scored");
        QVERIFY(app.shows("<b>other.gguf has a vocabulary of"));

        test::TinyModel projector;
        projector.metadata.set("general.architecture", gguf::Value::scalar(std::string("clip")));
        app.open(ui::fromPath(projector.write(app.scratch / "eyes.gguf")));
        QTRY_VERIFY(app.shows("eyes.gguf is a projector"));
    }

    void measuringFillsTheTableAndIsKept() {
        CompareDriver app;
        const QString path = app.writeDamagedPair();
        app.compare(path);
        app.useShortText();
        app.click("Measure");
        app.settle();
        const QString divergence = app.variants(CompareDriver::Divergence).at(1);
        const compare::Variants variants = app.lineup().headers().variants;
        const compare::Comparison direct =
            compare::measureQuality(variants, compare::readSampleText(app.scratch / "short.txt"),
                                    {.measuresSpeed = false, .usesKept = false});
        const compare::Estimate expected = direct.variants[1].quality.value_or(compare::Quality()).divergence;
        QVERIFY(expected.mean > 0);
        QVERIFY(std::abs(divergence.section(" ± ", 0, 0).toDouble() - expected.mean) < expected.error / 10);
        QVERIFY(QLocale().toDouble(app.variants(CompareDriver::Speed).at(1)) > 0);
        QVERIFY(app.variants().contains(app.find<QLabel>("advice")->text().section(' ', 0, 0)));
        QVERIFY(app.page()->findChild<ui::SizeChart*>()->accessibleDescription().contains(divergence));

        app.pick(app.menuOf("Text: short.txt"), {"Bundled"});
        QCOMPARE(app.variants(CompareDriver::Divergence).at(1), "–");
        app.useShortText();
        QTRY_COMPARE_WITH_TIMEOUT(app.variants(CompareDriver::Divergence).at(1), divergence,
                                  test::runPatience);

        app.pick(app.menuOf("Export"), {"JSON"});
        app.giveFile(app.scratch / "report.json");
        const std::string report = readFile(app.scratch / "report.json");
        QCOMPARE(Json::parse(report)["variants"][0]["kld_mean"].get<double>(), expected.mean);
        QVERIFY(report.find("sha256") != std::string::npos);
    }

    void aSecondRunAsksBeforeItStopsTheFirst() {
        CompareDriver app;
        app.compare(app.writeDamagedPair());
        // No result arrives without the event loop, so the first run is still in hand.
        app.click("Measure");
        auto* prompt = app.findByAccessibleName<QPlainTextEdit>("Prompt for the variants");
        prompt->setPlainText("Hi");
        app.click("Ask all");
        QVERIFY(app.notice().contains("Measuring is under way"));
        QCOMPARE(prompt->toPlainText(), "Hi");
        app.click("Stop it and go on");
        QTRY_VERIFY_WITH_TIMEOUT(app.replyOf("F16"), test::runPatience);
        app.services->workspace.closeCurrent();
        QTRY_COMPARE(app.lineup().size(), 0U);
        app.settle();
    }

    void headersShowWhatDiffers() {
        CompareDriver app;
        app.compare(app.writeDamagedPair());
        app.openTab("Precision");
        QTRY_VERIFY(app.shows("1 of 21 differ"));
        QVERIFY(app.findByAccessibleName<ui::Legend>("Types of Q8_0")
                    ->accessibleDescription()
                    .contains("Differs"));
        QVERIFY(!app.findByAccessibleName<ui::Legend>("Types of F16")
                     ->accessibleDescription()
                     .contains("Differs"));
        QTest::keyClick(app.findByAccessibleName<QWidget>("Precision map of Q8_0"), Qt::Key_Home);
        QVERIFY(app.shows("F16 in F16 · F16 in Q8_0"));

        app.openTab("Differences");
        QTRY_COMPARE(app.column("Differences", 0), QStringList({"general.file_type"}));
        app.click("Tensor types");
        QTRY_COMPARE(app.column("Differences", 0), QStringList({"blk.1.ffn_down.weight"}));
        QCOMPARE(app.column("Differences", 2), QStringList({"Q8_0"}));
    }

    void theKeyboardReachesEverythingInOrder() {
        CompareDriver app;
        app.compare(app.writeDamagedPair());
        app.table()->setFocus();
        QStringList stops;
        for (int press = 0; press < 8; ++press) {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            const QWidget* stop = QApplication::focusWidget();
            stops << (stop->accessibleName().isEmpty() ? stop->property("text").toString()
                                                       : stop->accessibleName());
        }
        QCOMPARE(stops.join('|'),
                 "Ways to compare|Settings for asking|Export|Prompt for the variants|Ask all|Follow up|Only "
                 "Q8_0|From my chats");
        app.table()->setFocus();
        QTest::keyClick(app.table(), Qt::Key_Up);
        QCOMPARE(app.lineup().selected(), 0U);
        QTest::keyClick(app.table(), Qt::Key_Delete);
        QTRY_COMPARE(app.variants(), QStringList({"Q8_0"}));
    }

    void everyTabFitsTheWindow() {
        CompareDriver app;
        app.compare(app.writeDamagedPair());
        for (const char* cache : {"q8_0,", "q8_0", "q4_0"}) {
            app.change(0, {"Add it again", cache});
            app.change(app.table()->rowCount() - 1, {"Add it again", cache});
        }
        QCOMPARE(app.variants().size(), 8);
        for (const char* tab : {"Ask all", "Suite", "Precision", "Differences", "Weights", "Blame"}) {
            app.openTab(tab);
            app.settle();
            const QSize needed = app.page()->minimumSizeHint();
            QVERIFY2(needed.width() <= 1100 && needed.height() <= 640, tab);
        }
    }
};

QTEST_MAIN(CompareVariantsTest)
#include "compare_variants_test.moc"

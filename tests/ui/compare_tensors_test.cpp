#include "base/mapped_file.h"
#include "common/histogram_chart.h"
#include "compare/tensors/amount_view.h"
#include "ui/compare_driver.h"

using namespace qs;
using test::CompareDriver;

namespace {

const std::string damaged = "blk.1.ffn_down.weight";

QString selectedIn(const CompareDriver& app) {
    for (auto* view : app.page()->findChildren<ui::AmountView*>()) {
        if (view->isVisible()) return view->selectedTensor();
    }
    return {};
}

}  // namespace

class CompareTensorsTest : public QObject {
    Q_OBJECT

private slots:
    void weightErrorPointsAtTheDamage() {
        CompareDriver app;
        app.compare(app.writeDamagedPair(damaged));
        app.openTab("Weights");
        app.settle();
        QCOMPARE(selectedIn(app), damaged.c_str());
        auto* chart = app.findByAccessibleName<ui::HistogramChart>("Histogram of the difference");
        QTRY_VERIFY(!chart->histogram().counts.empty());
        const std::vector<uint64_t>& counts = chart->histogram().counts;
        QCOMPARE(std::accumulate(counts.begin(), counts.end(), uint64_t{0}), 256U * 512);

        app.click("Table");
        QTRY_COMPARE(app.column("Weight error", 0).size(), 21);
        QCOMPARE(app.column("Weight error", 2).count("0"), 20);
        QTest::keyClick(app.findByAccessibleName<QTableView>("Weight error"), Qt::Key_Up);
        QVERIFY(selectedIn(app) != damaged.c_str() && app.shows(selectedIn(app)));
        app.selectVariant(0);
        QVERIFY(app.shows("Select a variant other than the reference"));
    }

    void anArchitectureThatCannotRunStillHasWeightErrors() {
        CompareDriver app;
        test::TinyModel({.architecture = "novel", .type = quant::Type::F16}).write(app.scratch / "a.gguf");
        app.compare(ui::fromPath(app.scratch / "a.gguf"));
        app.addFile(ui::fromPath(test::TinyModel({.architecture = "novel"}).write(app.scratch / "b.gguf")));
        QVERIFY(app.find<QLabel>("advice")->text().contains("novel"));
        app.openTab("Weights");
        app.settle();
        QVERIFY(app.shows("Weights of Q8_0 are "));
        app.openTab("Blame");
        app.click("Find the blame");
        QVERIFY(!app.services->jobs.status());
    }

    void blameLeadsToAMixThatTalksAndSaves() {
        CompareDriver app;
        app.compare(app.writeDamagedPair(damaged));
        app.useShortText();
        app.openTab("Blame");
        app.click("Find the blame");
        app.settle();
        QCOMPARE(selectedIn(app), damaged.c_str());
        QVERIFY(app.column("Repairs", 0).value(0).contains("ffn_down"));
        QCOMPARE(app.column("Repairs", 2).value(0), "− 100.0 %");

        app.click("Save as GGUF…");
        app.giveFile(app.scratch / "mix.gguf");
        QCOMPARE(gguf::File::open(app.scratch / "mix.gguf")->find(damaged)->typeName, "F16");

        app.pick(app.menuOf("Export"), {"HTML"});
        app.giveFile(app.scratch / "report.html");
        QVERIFY(readFile(app.scratch / "report.html").find("ffn_down") != std::string::npos);

        app.click("Try this mix");
        app.settle();
        QVERIFY(app.shows("Q8_0 mix is ready to talk"));
        ask::Settings brief;
        brief.maxTokens = 12;
        app.lineup().setSettings(brief);
        app.askAll("Hello");
        QVERIFY(app.replyOf("Q8_0 mix") && !app.replyOf("F16"));
        app.click("Only Q8_0 mix");
        app.askAll("");
        QVERIFY(!app.replyOf("F16")->toPlainText().isEmpty());
        QCOMPARE(app.replyOf("Q8_0 mix")->toPlainText(), app.replyOf("F16")->toPlainText());
        QVERIFY(app.replyOf("Q8_0")->toPlainText() != app.replyOf("F16")->toPlainText());
    }

    void aPartingCanBeBlamed() {
        CompareDriver app;
        app.compare(app.writeDamagedPair(damaged));
        app.askAll("Hello");
        app.click("Which tensors caused this?");
        app.settle();
        QVERIFY(app.shows("Where Q8_0 loses most") && app.shows(" and not "));
        QTRY_COMPARE(app.column("Blame", 0), QStringList({damaged.c_str()}));
        // It chose another token than the reference, so the odds between those two have turned.
        QVERIFY(app.column("Blame", 2).value(0).toDouble() > 0);

        app.change(1, {"Make it the reference"});
        app.selectVariant(1);
        QVERIFY(!app.shows(" and not "));
    }
};

QTEST_MAIN(CompareTensorsTest)
#include "compare_tensors_test.moc"

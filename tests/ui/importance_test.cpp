#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QSpinBox>

#include "common/notice.h"
#include "explore/importance/column_chart.h"
#include "explore/importance/importance_menu.h"
#include "explore/map/tensor_view.h"
#include "explore/table/tensor_rows.h"
#include "quantize/importance.h"
#include "support/legacy_matrix.h"
#include "ui/table_driver.h"

using namespace qs;
using ui::TensorRows;
using Floats = std::vector<float>;

namespace {

enum Tensor : uint8_t { Norm, Query, Experts };

quantize::Importance sample() {
    return {{{"blk.0.attn_q.weight", {{2, 4, 20, 6}, {2}}},
             {"blk.0.ffn_up_exps.weight", {{1, 1, 1, 5, 0, 0, 0, 0, 3, 3, 3, 3}, {1, 0, 3}}}},
            {"notes & more.txt"},
            3,
            512,
            "Tiny"};
}

struct ImportanceDriver : test::WindowDriver {
    ImportanceDriver() {
        window->resize(1280, 720);
        openModel("Tiny", 4);
    }

    void openModel(const std::string& name, uint64_t columns) const {
        const auto weights = [&](uint64_t rows) { return std::string(columns * rows * sizeof(float), '?'); };
        test::RawGguf raw;
        raw.label("general.architecture", "x").label("general.name", name);
        raw.tensor("blk.0.attn_norm.weight", {columns}, 0, weights(1));
        raw.tensor("blk.0.attn_q.weight", {columns, 2}, 0, weights(2));
        raw.tensor("blk.0.ffn_up_exps.weight", {columns, 2, 3}, 0, weights(6));
        open(ui::fromPath(scratch.write(name + ".gguf", raw.bytes())));
    }

    QString write(const quantize::Importance& importance) const {
        quantize::writeImportance(importance, scratch / "matrix.gguf");
        return ui::fromPath(scratch / "matrix.gguf");
    }

    /// The menu's entries, one of which is chosen if it starts with `choice`.
    QStringList useMenu(const QString& choice = {}) const {
        QMenu* menu = window->findChild<ui::ImportanceMenu*>();
        emit menu->aboutToShow();
        QStringList entries;
        for (QAction* action : menu->actions()) {
            entries << action->iconText();
            if (!choice.isEmpty() && entries.back().startsWith(choice)) action->trigger();
        }
        [&] { QTRY_VERIFY(idle()); }();
        return entries;
    }

    void load(const QString& path) const {
        useMenu("Load");
        QDialog* dialog = window->findChild<QFileDialog*>();
        dialog->findChild<QLineEdit*>("fileNameEdit")->setText(path);
        dialog->accept();
        QTRY_VERIFY(idle() && !window->findChild<QFileDialog*>());
    }

    QString colouring() const { return findByAccessibleName<QComboBox>("Colour by")->currentText(); }
    QString legend() const { return findByAccessibleName<QWidget>("Legend")->accessibleDescription(); }
    ui::ColumnChart* chart() const { return window->findChild<ui::ColumnChart*>(); }
    QString label(const char* name) const { return find<QLabel>(name)->text(); }
    QString notice() const {
        const auto* shown = find<ui::Notice>("exploreFailure");
        return shown->isVisible() ? shown->text() : QString();
    }
    QColor colourOf(int tensor) const {
        auto* map = findByAccessibleName<ui::TensorView>("Precision map");
        return map->viewport()->grab().toImage().pixelColor(map->viewportArea(tensor).center());
    }
};

}  // namespace

class ImportanceTest : public QObject {
    Q_OBJECT
private slots:
    void initTestCase() { QApplication::setAttribute(Qt::AA_DontUseNativeDialogs); }

    void aLoadedMatrixColoursTheMapAndJoinsTheTable() {
        const ImportanceDriver app;
        const test::TableDriver table(app, "Tensors");
        QVERIFY(table.view->isColumnHidden(TensorRows::Importance) && !app.chart()->isVisible());
        app.findByAccessibleName<QComboBox>("Colour by")->setCurrentText("Importance");
        QVERIFY(app.legend().startsWith("No matrix yet"));

        app.load(app.write(sample()));
        QCOMPARE(app.notice(), "");
        QCOMPARE(app.legend(), "Importance from 1.25 to 4 · Not covered");
        QCOMPARE(app.colourOf(Query), ui::amountColour(1));
        QCOMPARE(app.colourOf(Experts), ui::amountColour(0));
        QVERIFY(!table.view->isColumnHidden(TensorRows::Importance) &&
                table.view->isColumnHidden(TensorRows::Shape));
        QTRY_COMPARE(table.column(TensorRows::Importance), QStringList({"–", "4", "1.25"}));
        QCOMPARE(table.column(TensorRows::TopShare), QStringList({"–", "62.5 %", "40 %"}));
        QVERIFY(app.useMenu().contains("Text: notes & more.txt"));

        app.useMenu("Remove");
        QVERIFY(app.colouring() == "Type" && !table.view->isColumnHidden(TensorRows::Shape));
        QVERIFY(table.view->isColumnHidden(TensorRows::Importance) && !app.chart()->isVisible());
    }

    void theInspectorShowsEachColumnAndExpert() {
        const ImportanceDriver app;
        app.load(app.write(sample()));
        QCOMPARE(app.chart()->values(), Floats({1, 2, 10, 3}));
        QCOMPARE(app.label("importanceCaption"), "Column 2: 10 · 2.5 × the mean");
        for (int press = 0; press < 3; ++press) QTest::keyClick(app.chart(), Qt::Key_Right);
        QVERIFY(app.label("importanceCaption").startsWith("Column 3: 3"));

        app.exploration().select(Experts);
        QVERIFY(app.label("importanceSummary").endsWith("1 idle"));
        auto* expert = app.findByAccessibleName<QSpinBox>("Expert whose importance is shown");
        expert->setValue(2);
        QCOMPARE(app.label("importanceSummary"), "Mean 1 · 3 tokens");
        expert->setValue(1);
        QVERIFY(app.chart()->values().empty());
        app.exploration().select(Norm);
        QVERIFY(app.chart()->isVisible() && app.chart()->values().empty() && !expert->isVisible());
    }

    void zoomingKeepsThePeakOfAWideTensorInView() {
        ui::ColumnChart chart;
        chart.resize(300, 100);
        Floats values(20'000, 1);
        values[12'345] = 50;
        size_t pointed = 0;
        connect(&chart, &ui::ColumnChart::pointedAt, this, [&](size_t column) { pointed = column; });
        chart.setValues(values);
        QCOMPARE(pointed, 12'345);
        for (int press = 0; press < 15; ++press) QTest::keyClick(&chart, Qt::Key_Plus);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, {299, 50});
        QVERIFY(pointed > 12'345 && pointed < 12'345 + 16);
        QTest::keyClick(&chart, Qt::Key_0);
        QTest::mouseClick(&chart, Qt::LeftButton, {}, {299, 50});
        QVERIFY(pointed > 19'000);
    }

    void aMatrixOfAnotherModelIsNamed() {
        const ImportanceDriver app;
        quantize::Importance importance = sample();
        importance.model = "Cousin";
        app.load(app.write(importance));
        QVERIFY(app.notice().contains("another model, Cousin") && app.chart()->isVisible());

        importance.tensors["blk.9.attn_q.weight"] = {{1}, {1}};
        app.load(app.write(importance));
        QVERIFY(app.notice().contains("of another model. The model has no blk.9.attn_q.weight."));
        app.load(ui::fromPath(app.scratch / "Tiny.gguf"));
        QVERIFY(app.notice().contains("not an importance matrix"));
        QCOMPARE(app.chart()->values().size(), 4);
    }

    void itStaysForTheModelsThatItFits() {
        const ImportanceDriver app;
        app.load(app.write(sample()));
        app.openModel("Wider", 8);
        QVERIFY(app.colouring() == "Type" && !app.chart()->isVisible() && app.notice().isEmpty());
        app.chooseModel("Tiny");
        QCOMPARE(app.chart()->values().size(), 4);
    }

    void eitherFormOpensByItself() {
        const ImportanceDriver app;
        app.open(app.write(sample()));
        QCOMPARE(app.legend(), "Importance from 1.25 to 4");
        QCOMPARE(app.exploration().model()->structure.stacks.at(0).roles.size(), 2);

        app.open(ui::fromPath(
            app.scratch.write("old.dat", test::legacyMatrix({{"blk.0.attn_q.weight", 2, {2, 4, 6, 8}}}))));
        QVERIFY(app.shows("Importance matrix") && app.colouring() == "Importance");
        QCOMPARE(app.chart()->values(), Floats({1, 2, 3, 4}));
        app.click("Byte layout");
        app.chooseModel("Tiny");
        QVERIFY(!app.chart()->isVisible());
        app.useMenu("Use old.dat");
        QCOMPARE(app.chart()->values(), Floats({1, 2, 3, 4}));
    }
};

QTEST_MAIN(ImportanceTest)
#include "importance_test.moc"

#include <QScrollBar>
#include <QSpinBox>

#include "common/filter_table.h"
#include "explore/table/tensor_rows.h"
#include "explore/table/tensor_table.h"
#include "gguf/writer.h"
#include "ui/table_driver.h"

using namespace qs;
using namespace qs::test;
using gguf::Value;
using ui::TensorRows;
using Rows = std::vector<int>;

namespace {

using Tensors = std::vector<std::pair<std::string, std::vector<float>>>;

QString writeFile(const WindowDriver& app, const Tensors& tensors, const gguf::Metadata& metadata = {}) {
    gguf::Writer writer(metadata);
    for (const auto& tensor : tensors) {
        const std::span bytes(reinterpret_cast<const uint8_t*>(tensor.second.data()),
                              4 * tensor.second.size());
        writer.addTensor(tensor.first, {tensor.second.size()}, quant::Type::F32,
                         [bytes](const gguf::Writer::Sink& sink) { sink(bytes); });
    }
    writer.write(app.scratch / "file.gguf");
    return ui::fromPath(app.scratch / "file.gguf");
}

/// Tensor 2n is blk.n.a and 2n + 1 is blk.n.b. Later layers are larger and spread wider.
Tensors layers(int count) {
    Tensors tensors;
    for (int layer = 0; layer < count; ++layer) {
        std::vector<float> values(8 * (layer + 1), static_cast<float>(layer + 1));
        std::fill_n(values.begin(), values.size() / 2, -values.back());
        for (const char* role : {"a", "b"})
            tensors.emplace_back(fmt::format("blk.{}.{}", layer, role), values);
    }
    return tensors;
}

void openMetadata(WindowDriver& app, const std::string& key, const Value& value) {
    gguf::Metadata metadata;
    metadata.set(key, value);
    metadata.set("other", Value::scalar<int32_t>(-5));
    app.open(writeFile(app, {}, metadata));
    app.showTab("Metadata");
}

QString shownValue(const WindowDriver& app) {
    return app.findByAccessibleName<QPlainTextEdit>("Value of the selected key")->toPlainText();
}

QMenu* openMenu(QWidget* owner) {
    QContextMenuEvent event(QContextMenuEvent::Mouse, {5, 5}, owner->mapToGlobal(QPoint(5, 5)));
    QApplication::sendEvent(owner, &event);
    return qobject_cast<QMenu*>(QApplication::activePopupWidget());
}

}  // namespace

class TablesTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates)); }

    void tensorsFilterSortAndCopy() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(app.writeModel("model.gguf", TinyCheckpoint()));
        const QStringList inFileOrder = table.column(0);
        QCOMPARE(inFileOrder.size(), 20);
        QTest::keyClick(app.window.get(), Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "FFN_down q8");
        QTRY_COMPARE(table.column(0), QStringList({"blk.0.ffn_down.weight", "blk.1.ffn_down.weight"}));
        QVERIFY(app.shows("2 of 20"));
        table.click(1);
        table.press(Qt::Key_C, Qt::ControlModifier);
        QTRY_VERIFY(clipboardText().startsWith("blk.1.ffn_down.weight\tQ8_0\t96 × 64\t8.50\t6.38 KiB\t"));

        table.filter->clear();
        for (const char* first : {"256 B", "17.5 KiB"}) {
            table.clickHeading(TensorRows::Size);
            QTRY_COMPARE(table.cell(0, TensorRows::Size), first);
        }
        const auto* tensors = app.window->findChild<ui::TensorTable*>();
        QCOMPARE(inFileOrder[tensors->shownTensors().back()], table.cell(19, 0));
        table.clickHeading(TensorRows::Size);
        QTRY_COMPARE(table.column(0), inFileOrder);
    }

    void eachTensorIsDescribedAndTroubleIsNamed() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        const QString path = writeFile(app, {{"<b>sound</b>", {-4, 0, 0, 0}},
                                             {"=1+1\tx", {1, NAN}},
                                             {"blank", {0, 0}},
                                             {"cut", std::vector<float>(8, 1)}});
        QVERIFY(QFile::resize(path, QFileInfo(path).size() - 8));
        app.open(path);
        QStringList cells;
        for (int column = 0; column <= TensorRows::Shard; ++column) cells << table.cell(0, column);
        QCOMPARE(cells, QStringList({"<b>sound</b>", "F32", "4", "32.00", "16 B", "1.73", "4", "−1", "−0.667",
                                     "75 %", "0", "1.73", "1"}));
        QCOMPARE(table.data(0, TensorRows::Size, ui::BarRole).toDouble(), 0.5);
        QTextDocument tip;
        tip.setHtml(table.data(0, 0, Qt::ToolTipRole).toString());
        QCOMPARE(tip.toPlainText(), "<b>sound</b>");
        QStringList warnings;
        for (int line = 0; line < 4; ++line) warnings << table.data(line, 0, ui::WarningRole).toString();
        QCOMPARE(warnings, QStringList({"", "NaN/Inf", "all zeros", "unreadable"}));

        table.click(1);
        table.press(Qt::Key_C, Qt::ControlModifier);
        QTRY_VERIFY(clipboardText().startsWith("'=1+1␉x\tF32\t"));
        table.clickHeading(TensorRows::Largest);
        QTRY_COMPARE(table.column(TensorRows::Largest), QStringList({"0", "1", "4", "–"}));
        table.clickHeading(TensorRows::Largest);
        QTRY_COMPARE(table.column(TensorRows::Largest), QStringList({"4", "1", "0", "–"}));
        app.chooseModel("Close file");
        QCOMPARE(table.lines(), 0);
    }

    void theSelectionIsSharedAndOutlivesAFilter() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(writeFile(app, layers(40)));
        ui::Exploration& shared = app.exploration();
        table.click(1);
        table.click(3, Qt::ShiftModifier);
        table.click(2, Qt::ControlModifier);
        QCOMPARE(shared.selection(), Rows({1, 3}));

        table.filter->setText("blk.30.");
        QTRY_COMPARE(table.lines(), 2);
        QCOMPARE(shared.selection(), Rows({1, 3}));
        table.click(0, Qt::ControlModifier);
        QCOMPARE(shared.selection(), Rows({1, 3, 60}));
        QCOMPARE(shared.current(), 60);
        table.filter->clear();
        QCOMPARE(table.view->selectionModel()->selectedRows().size(), 3);
        QVERIFY(table.showsLine(60));

        shared.select(20);
        QVERIFY(table.showsLine(20) && table.view->selectionModel()->isRowSelected(20));
        table.press(Qt::Key_Down, Qt::ShiftModifier);
        QCOMPARE(shared.selection(), Rows({20, 21}));
        table.press(Qt::Key_End);
        QCOMPARE(shared.selection(), Rows{79});
    }

    void aScatteredSelectionStaysWhole() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(writeFile(app, layers(300)));
        table.filter->setText(".a");
        QTRY_COMPARE(table.lines(), 300);
        table.press(Qt::Key_A, Qt::ControlModifier);
        table.filter->clear();
        table.click(598, Qt::ControlModifier);
        table.click(1, Qt::ControlModifier);
        QCOMPARE(app.exploration().selection().size(), 300);
        QCOMPARE(app.exploration().selection().back(), 596);
    }

    void layersGroupCollapseAndSelect() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(writeFile(app, layers(12)));
        ui::Exploration& shared = app.exploration();
        app.click("Group by layer");
        QTRY_COMPARE(table.lines(), 36);
        QCOMPARE(table.cell(3, 0), "Layer 1 · 2 tensors");
        QCOMPARE(table.cell(3, TensorRows::Size), "128 B");
        QCOMPARE(table.cell(3, TensorRows::Largest), "2");
        table.click(2);
        table.click(4, Qt::ShiftModifier);
        QCOMPARE(shared.selection(), Rows({1, 2}));
        table.click(3);
        QCOMPARE(shared.selection(), Rows({2, 3}));

        table.press(Qt::Key_Left);
        QCOMPARE(table.lines(), 34);
        QCOMPARE(shared.selection(), Rows({2, 3}));
        table.press(Qt::Key_Down);
        QCOMPARE(shared.selection(), Rows({4, 5}));
        shared.select(3);
        QCOMPARE(table.lines(), 36);
        QCOMPARE(table.cell(table.view->currentIndex().row(), 0), "blk.1.b");

        for (int click = 0; click < 2; ++click) table.clickHeading(TensorRows::Size);
        QTRY_COMPARE(table.cell(0, 0), "Layer 11 · 2 tensors");
    }

    void statisticsArriveWithoutMovingAnything() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(writeFile(app, layers(40)));
        ui::Exploration& shared = app.exploration();
        table.clickHeading(TensorRows::Deviation);
        table.clickHeading(TensorRows::Deviation);
        shared.setWatched(false);
        shared.setModel(shared.model());
        QTRY_COMPARE(table.lines(), 80);
        QCOMPARE(table.cell(79, TensorRows::Deviation), "–");
        shared.select(2, {2, 3});
        table.view->verticalScrollBar()->setValue(300);
        shared.setWatched(true);
        QTRY_COMPARE(table.cell(0, TensorRows::Deviation), "40");
        QCOMPARE(table.view->verticalScrollBar()->value(), 300);
        QCOMPARE(shared.selection(), Rows({2, 3}));
        QTRY_COMPARE(table.cell(table.view->selectionModel()->selectedRows().value(0).row(), 0), "blk.1.a");
    }

    void aStoppedPassCanBeResumed() {
        WindowDriver app;
        app.open(app.writeModel("first.gguf", TinyCheckpoint()));
        ui::Exploration& shared = app.exploration();
        shared.setWatched(false);
        const QString path = writeFile(app, layers(40));
        app.open(path);
        // Unlike Cancel, this cannot come too late for so small a file.
        QVERIFY(QFile::resize(path, 100));
        shared.setWatched(true);
        QTRY_COMPARE(shared.pass(), ui::Exploration::Pass::Stopped);
        app.click("Resume statistics");
        QCOMPARE(shared.pass(), ui::Exploration::Pass::Measuring);
    }

    void menusOfferColumnsAndTheOwnersActions() {
        WindowDriver app;
        const TableDriver table(app, "Tensors");
        app.open(writeFile(app, layers(1)));
        QAction* extra = app.window->findChild<ui::TensorTable*>()->addAction("Extra");
        QMenu* menu = openMenu(table.view->viewport());
        QCOMPARE(menu->actions().front()->text(), "&Copy");
        QVERIFY(menu->actions().contains(extra));
        menu->close();

        QVERIFY(table.view->isColumnHidden(TensorRows::Kurtosis));
        menu = openMenu(table.view->horizontalHeader()->viewport());
        menu->actions().at(TensorRows::Kurtosis - 1)->trigger();
        menu->close();
        QVERIFY(!table.view->isColumnHidden(TensorRows::Kurtosis));
    }

    void metadataShowsTheWholeValue() {
        WindowDriver app;
        const TableDriver keys(app, "Metadata");
        const TinyCheckpoint model;
        const QString source = model.tokenizerConfig["chat_template"].toString();
        app.open(app.writeModel("model.gguf", model));
        app.showTab("Metadata");
        QTest::keyClick(app.window.get(), Qt::Key_F, Qt::ControlModifier);
        QTest::keyClicks(QApplication::focusWidget(), "chat_template");
        QTRY_COMPARE(keys.lines(), 1);
        QTest::keyClick(keys.filter, Qt::Key_Return);
        QCOMPARE(shownValue(app), source);
        app.click("Copy");
        QTRY_COMPARE(clipboardText(), source);
    }

    void aLongStringComesInPartsAndIsSearchedWhole() {
        WindowDriver app;
        const TableDriver keys(app, "Metadata");
        const QString text = QString("€uro ").repeated(10'000) + "needle";
        openMetadata(app, "long", Value::scalar(text.toStdString()));
        QVERIFY(keys.cell(0, 2).size() < 300);
        auto* part = app.findByAccessibleName<QSpinBox>("Part of the value");
        QVERIFY(part->maximum() > 1);
        QString joined;
        for (int step = 0; step < part->maximum(); ++step) {
            joined += shownValue(app);
            app.click("Next");
        }
        QCOMPARE(joined, text);
        app.click("Copy");
        QTRY_COMPARE(clipboardText(), text);
        keys.click(1);
        keys.press(Qt::Key_C, Qt::ControlModifier);
        QTRY_COMPARE(clipboardText(), "other\ti32\t-5");
        keys.filter->setText("NEEDLE");
        QTRY_COMPARE(keys.column(0), QStringList{"long"});
    }

    void aHugeArrayScrollsSortsAndIsSearched() {
        WindowDriver app;
        const TableDriver keys(app, "Metadata");
        const TableDriver elements(app, "Elements");
        std::vector<int32_t> numbers(250'000, 7);
        numbers[123'456] = -99;
        numbers[5] = 10;
        openMetadata(app, "numbers", Value::array(numbers));
        QCOMPARE(keys.cell(0, 1), "i32[250000]");
        QCOMPARE(elements.lines(), 250'000);
        elements.press(Qt::Key_End);
        QTRY_VERIFY(elements.showsLine(249'999));
        elements.clickHeading(1);
        QTRY_COMPARE(elements.cell(0, 0), "123456");
        QCOMPARE(elements.cell(249'999, 1), "10");
        elements.filter->setText("99");
        QTRY_COMPARE(elements.lines(), 2);
        app.click("Copy");
        QTRY_COMPARE(clipboardText(), "123456\t-99\n99\t7");
    }

    void nestedArraysOpen() {
        WindowDriver app;
        const TableDriver elements(app, "Elements");
        const Value words = Value::array<std::string>({"=a", "one\ntwo"});
        openMetadata(app, "nest",
                     Value({.type = gguf::ValueType::Array,
                            .isArray = true,
                            .children = {Value::array<int32_t>({}), words}}));
        elements.click(1);
        elements.press(Qt::Key_Return);
        QCOMPARE(elements.column(1), QStringList({"=a", "one\\ntwo"}));
        app.click("Copy");
        QTRY_COMPARE(clipboardText(), "0\t'=a\n1\tone␊two");
        elements.click(1);
        elements.press(Qt::Key_Return);
        QVERIFY(app.shows("nest[1][1]"));
        QCOMPARE(shownValue(app), "one\ntwo");
        for (int level = 0; level < 2; ++level) app.click("Back");
        QCOMPARE(elements.cell(0, 1), "[]");
    }
};

QTEST_MAIN(TablesTest)
#include "tables_test.moc"

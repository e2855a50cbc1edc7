#include <atomic>

#include "chat/budget/live_chart.h"
#include "support/tiny_model.h"
#include "ui/budget_driver.h"

using namespace qs;
using namespace qs::test;
using ui::bytesText;

namespace {

/// Its cache takes 2 KiB for each token.
QString writeLongModel(const BudgetDriver& app, const std::string& architecture = "llama") {
    return ui::fromPath(TinyModel({.architecture = architecture, .layers = 4, .context = 1 << 17})
                            .write(app.scratch / "long.gguf"));
}

QPoint handleAt(const QSlider* slider, double share) {
    return {7 + qRound(share * (slider->width() - 15)), slider->height() / 2};
}

void dragTo(QSlider* slider, double share) {
    const QPoint place = handleAt(slider, share);
    QMouseEvent move(QEvent::MouseMove, place, slider->mapToGlobal(place), Qt::NoButton, Qt::LeftButton, {});
    QApplication::sendEvent(slider, &move);
}

}  // namespace

class BudgetTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates)); }

    void noDriverIsLoadedBeforeTheChatPage() {
        std::atomic<int> surveys = 0;
        std::atomic<bool> onUiThread = false;
        BudgetDriver app;
        app.services->hardware.survey = [&] {
            ++surveys;
            if (QThread::currentThread() == qApp->thread()) onUiThread = true;
            return runtime::Machine{memoryStatus()};
        };
        app.open(app.writeModel("model.gguf", parrot("OK")));
        QCOMPARE(surveys, 0);
        app.click("Chat");
        app.settle();
        app.converse("Hello");
        QTRY_VERIFY(app.window->findChild<ui::LiveChart*>()->samples().size() > 2);
        QCOMPARE(surveys, 1);
        QVERIFY(!onUiThread);
    }

    void withNoDriverItRunsOnTheCpuAndSaysWhy() {
        BudgetDriver app;
        app.setMachine({});
        app.chatWith(app.writeModel("model.gguf", parrot("OK")));
        app.converse("Hello");
        QTRY_VERIFY(app.window->findChild<ui::LiveChart*>()->samples().size() > 2);
        QVERIFY(app.shows("No driver is installed."));
        QVERIFY(app.where().contains("on the CPU"));
        QVERIFY(app.shows("Estimated speed"));
        QVERIFY(!app.layers()->isEnabled());
        QVERIFY(!app.findByAccessibleName<QWidget>("Planned VRAM")->isVisible());
        QVERIFY(!app.find<QLabel>("statusVram")->isVisible());
        QCOMPARE(app.figure("Other programs, RAM"), "8.00 GiB");
        QCOMPARE(app.figure("Cache fill, Planned"), "8,192");
        QVERIFY(app.figure("Cache fill, Measured").toInt() > 20);
        QVERIFY(app.figure("RAM, Measured").endsWith("MiB"));
    }

    void softwareAndUnusableDevicesAreListedButNotPicked() {
        BudgetDriver app;
        vulkan::DeviceInfo old = card(gibibyte, gibibyte);
        old.unusable = "Its driver is too old.";
        vulkan::DeviceInfo software = card(gibibyte, gibibyte, vulkan::DeviceType::Software);
        software.index = old.index + 1;
        app.setMachine({old, software});
        app.chatWith(app.writeModel("model.gguf", parrot("OK")));
        const QComboBox* devices = app.devices();
        QCOMPARE(devices->currentText(), "CPU, 32.0 GiB");
        QVERIFY(devices->itemText(1).contains("Its driver is too old."));
        QVERIFY(!(devices->model()->index(1, 0).flags() & Qt::ItemIsEnabled));
        QCOMPARE(devices->itemText(2), "Software: Example GPU");
        QVERIFY(devices->model()->index(2, 0).flags() & Qt::ItemIsEnabled);
        QVERIFY(!app.running()->setup.device);
    }

    void theFiguresFollowADragAndLoadingWaitsForItsEnd() {
        BudgetDriver app;
        app.setMachine({});
        app.chatWith(writeLongModel(app));
        app.press(app.context(), Qt::Key_Home);
        QCOMPARE(app.figure("KV cache, RAM"), "256 KiB");
        const auto before = app.running();

        QTest::mousePress(app.context(), Qt::LeftButton, {}, handleAt(app.context(), 0));
        dragTo(app.context(), 1);
        QTRY_COMPARE(app.figure("KV cache, RAM"), "256 MiB");
        QTest::qWait(600);
        QCOMPARE(app.running(), before);
        QTest::mouseRelease(app.context(), Qt::LeftButton, {}, handleAt(app.context(), 1));
        app.settle();
        QCOMPARE(app.running()->setup.allocated.cpu.cache, 256 * mebibyte);

        app.click("Fit for me");
        app.settle();
        QCOMPARE(app.running()->setup.options.length, 8192);
    }

    void cacheTypesAndResidencyReachTheEngine() {
        using graph::CacheType;
        BudgetDriver app;
        app.setMachine({});
        app.chatWith(writeLongModel(app));
        app.choose("KV cache", "q8_0");
        QCOMPARE(app.running()->setup.options.cache, (graph::CacheTypes{CacheType::Q8_0, CacheType::Q8_0}));
        app.click("Memory options");
        app.choose("Values", "q4_0");
        app.choose("Weights", "Warm");
        const runtime::Setup setup = app.running()->setup;
        QCOMPARE(setup.options.cache, (graph::CacheTypes{CacheType::Q8_0, CacheType::Q4_0}));
        QCOMPARE(setup.options.residency, runtime::Residency::Warm);
        QCOMPARE(app.figure("KV cache, RAM"), bytesText(setup.allocated.cpu.cache));
        app.choose("KV cache", "q8_0");
        QCOMPARE(app.running()->setup.options.cache.values, CacheType::Q8_0);
    }

    void whatCannotFitLeavesTheModelLoadedAndOffersARemedy() {
        BudgetDriver app;
        app.setMachine({}, 150 * mebibyte);
        app.chatWith(writeLongModel(app));
        const auto before = app.running();
        QVERIFY(before);
        app.press(app.context(), Qt::Key_End);
        QVERIFY2(app.verdict().startsWith("Does not fit: it needs"), qPrintable(app.verdict()));
        QCOMPARE(app.figure("Free, RAM"), "0 B");
        QCOMPARE(app.running(), before);

        QVERIFY(app.shows("Shorten the context"));
        app.click("Apply");
        app.settle();
        QVERIFY(app.verdict().startsWith("✓"));
        QVERIFY(app.running() != before);
        QCOMPARE(app.running()->setup.options.length, app.budget().options.length);
    }

    void aModelThatCannotFitLoadsOnceThereIsRoom() {
        BudgetDriver app;
        app.setMachine({}, mebibyte);
        app.chatWith(app.writeModel("model.gguf", parrot("OK")));
        QVERIFY(app.shows("The model was not loaded. Does not fit"));
        QCOMPARE(app.where(), "Not loaded.");
        app.setMachine({});
        app.click("Check again");
        app.settle();
        app.converse("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
    }

    void anArchitectureThatCannotRunGetsALabelledEstimate() {
        BudgetDriver app;
        app.setMachine({card(6 * gibibyte, 5 * gibibyte)});
        app.chatWith(writeLongModel(app, "novel"));
        QVERIFY(app.shows("Chat is not available"));
        QVERIFY(app.verdict().startsWith("Estimate only."));
        QCOMPARE(app.devices()->currentText(), "Example GPU, 6.00 GiB");
        QCOMPARE(app.figure("KV cache, VRAM"), "16.0 MiB");
        QCOMPARE(app.figure("Other programs, VRAM"), "1.00 GiB");
        app.press(app.layers(), Qt::Key_Home);
        QCOMPARE(app.figure("KV cache, VRAM"), "0 B");
        QCOMPARE(app.figure("KV cache, RAM"), "16.0 MiB");
    }

    void sharedMemoryHasOneBar() {
        BudgetDriver app;
        app.setMachine({card(16 * gibibyte, 16 * gibibyte, vulkan::DeviceType::Integrated)});
        app.chatWith(writeLongModel(app, "novel"));
        QVERIFY(!app.findByAccessibleName<QWidget>("Planned VRAM")->isVisible());
        QCOMPARE(app.figure("KV cache, GPU"), "16.0 MiB");
        QCOMPARE(app.figure("Other programs, GPU"), "");
        const uint64_t used = 8 * gibibyte + app.budget().ram.total() + app.budget().vram.total();
        QCOMPARE(app.findByAccessibleName<QWidget>("Planned RAM")->accessibleDescription(),
                 bytesText(used) + " / 32.0 GiB");
    }

    void aSettingWaitsForTheReplyToEnd() {
        BudgetDriver app;
        app.setMachine({});
        app.chatWith(app.writeModel("endless.gguf", parrot("ab", Ending::Never)));
        app.press(app.context(), Qt::Key_End);
        app.send("Go");
        QTRY_VERIFY(app.replies().value(0).startsWith("abab"));
        const QString meter = app.find<QLabel>("contextMeter")->text();
        QTest::keyClicks(app.editor(), "Next");
        QTest::keyClick(app.context(), Qt::Key_Left);
        QTRY_VERIFY(app.where().contains("after this reply"));
        const qsizetype written = app.replies().value(0).size();
        QTRY_VERIFY(app.replies().value(0).size() > written);
        QVERIFY(app.find<QLabel>("contextMeter")->text() != meter);
        QCOMPARE(app.running()->setup.options.length, 131072);

        app.press(app.editor(), Qt::Key_Escape);
        QCOMPARE(app.running()->setup.options.length, 98304);
        QVERIFY(app.replies().value(0).startsWith("abab"));
        QCOMPARE(app.editor()->toPlainText(), "Next");
    }

    void tabGoesDownThePanel() {
        BudgetDriver app;
        app.setMachine({}, 150 * mebibyte);
        app.chatWith(writeLongModel(app));
        app.press(app.context(), Qt::Key_End);
        app.editor()->setFocus();
        QStringList stops;
        for (int step = 0; step < 20 && !stops.contains("Sampling"); ++step) {
            QTest::keyClick(QApplication::focusWidget(), Qt::Key_Tab);
            const auto* button = qobject_cast<QPushButton*>(QApplication::focusWidget());
            stops << (button ? button->text() : QApplication::focusWidget()->accessibleName());
        }
        stops.removeDuplicates();
        QCOMPARE(stops, QStringList({"Attach", "Fit for me", "Device", "Context length", "f16", "Apply",
                                     "Memory options", "Preset", "Sampling"}));
    }

    void theChartKeepsTwoMinutes() {
        ui::LiveChart chart;
        for (int second = 0; second < 300; ++second) {
            ui::MemorySample sample;
            sample.time += std::chrono::seconds(second);
            sample.cachedTokens = second;
            chart.add(sample);
        }
        QCOMPARE(chart.samples().front().cachedTokens, 179);
        QCOMPARE(chart.samples().back().cachedTokens, 299);
    }
};

QTEST_MAIN(BudgetTest)
#include "budget_test.moc"

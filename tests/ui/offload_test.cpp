#include "explore/map/legend.h"
#include "support/family_models.h"
#include "support/faulty_driver.h"
#include "ui/budget_driver.h"

using namespace qs;
using namespace qs::test;
using ui::bytesText;

namespace {

const std::string alphabet = "abcdefghijklmnopqrstuvwxyz";

void chatOnTheGpu(BudgetDriver& app, const std::string& reply) {
    app.setMachine({card(6 * gibibyte, 5 * gibibyte)});
    app.chatWith(app.writeModel("model.gguf", parrot(reply)));
}

int gpuLayers(const BudgetDriver& app) {
    return app.running() ? app.running()->setup.options.gpuLayers.value_or(0) : -1;
}

}  // namespace

/// The window with layers really on the test device.
class OffloadTest : public QObject {
    Q_OBJECT
    FaultyDriver driver_;

private slots:
    void initTestCase() { QLocale::setDefault(QLocale(QLocale::English, QLocale::UnitedStates)); }
    void cleanup() { driver_.heal(); }

    void theSliderMovesLayersMidConversation() {
        BudgetDriver app;
        chatOnTheGpu(app, "Yes!");
        QVERIFY2(app.where().contains("3 of 3 layers"), qPrintable(app.where()));
        QVERIFY(app.where().contains(ui::fromUtf8(vulkan::pathName(testDevice().features.path))));
        app.converse("One");
        const int oneTurn = app.contextUsed();
        QTRY_VERIFY(app.find<QLabel>("statusVram")->isVisible());
        QCOMPARE(app.find<QLabel>("statusVram")->text(), "VRAM 1.00 GiB / 6.00 GiB");
        QCOMPARE(app.figure("VRAM, Planned"), bytesText(app.running()->budget.vram.total()));
        QVERIFY(app.figure("VRAM, Measured").endsWith("iB"));

        QTest::keyClicks(app.editor(), "Two");
        app.press(app.layers(), Qt::Key_Left);
        QCOMPARE(gpuLayers(app), 2);
        QCOMPARE(app.figure("KV cache, VRAM"), bytesText(app.running()->setup.allocated.gpu.cache));
        app.press(app.editor(), Qt::Key_Return);
        app.press(app.devices(), Qt::Key_Up);
        QVERIFY(app.where().contains("on the CPU"));
        QVERIFY(!app.find<QLabel>("statusVram")->isVisible());
        app.converse("Three");
        QCOMPARE(app.replies(), QStringList(3, "Yes!"));
        QVERIFY(app.contextUsed() > 2 * oneTurn);
    }

    void aSecondSliderMovesExpertsToTheCpu() {
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        auto* experts = app.findByAccessibleName<QSlider>("Experts on the CPU");
        QVERIFY(!experts->isVisible());

        app.services->workspace.open({ui::fromPath(familyFile("qwen3moe"))});
        app.settle();
        QVERIFY(experts->isVisible());
        const auto holdsExperts = [&] {
            return app.running()->setup.gpuTensors.contains("blk.0.ffn_up_exps.weight");
        };
        const uint64_t allOnGpu = app.budget().vram.weights;
        QVERIFY(holdsExperts());
        app.press(experts, Qt::Key_End);
        QVERIFY(!holdsExperts() && app.budget().vram.weights < allOnGpu);
        QCOMPARE(gpuLayers(app), app.budget().layers);
        QCOMPARE(app.figure("Weights, VRAM"), bytesText(app.running()->setup.allocated.gpu.weights));
        QVERIFY2(app.where().contains("experts"), qPrintable(app.where()));

        app.click("Fit for me");
        app.settle();
        QVERIFY(holdsExperts() && experts->value() == 0);
    }

    void aSoftwareDeviceCanBeChosen() {
        BudgetDriver app;
        app.setMachine({card(gibibyte, gibibyte, vulkan::DeviceType::Software)});
        app.chatWith(app.writeModel("model.gguf", parrot("OK")));
        QCOMPARE(gpuLayers(app), 0);
        app.press(app.devices(), Qt::Key_Down);
        QCOMPARE(gpuLayers(app), 3);
        QVERIFY(!app.shows("Estimated speed"));
    }

    void whatTheLoadedModelHoldsCountsAsFree() {
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        // Layers that are left to be fitted would want headroom too.
        QTest::keyClick(app.layers(), Qt::Key_Left);
        app.press(app.layers(), Qt::Key_End);
        const auto loaded = app.running();
        // Only a real card's driver has an allowance of its own, which is all that is left free here.
        vulkan::DeviceInfo full = card(6 * gibibyte, app.budget().vram.total() - loaded->budget.vram.total());
        full.heaps[0].ours = loaded->budget.vram.total();
        app.setMachine({full});
        QTRY_COMPARE(app.figure("Free, VRAM"), "0 B");
        QVERIFY(app.budget().fits());
        QCOMPARE(app.running(), loaded);
        app.press(app.context(), Qt::Key_Left);
        QCOMPARE(app.running()->setup.options.length, 6144);
        QCOMPARE(gpuLayers(app), 3);
    }

    void exploreShowsWhereTensorsAre() {
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        app.press(app.layers(), Qt::Key_Left);
        app.click("Explore");
        const auto& tensors = app.exploration().model()->file->tensors();
        uint64_t bytesOnGpu = 0;
        for (int index = 0; index < std::ssize(tensors); ++index) {
            const std::string name(tensors[index].name);
            const bool expected = name.starts_with("blk.1.") || name.starts_with("output");
            app.exploration().select(index);
            QVERIFY2(app.shows("· on the GPU") == expected, name.c_str());
            if (expected) bytesOnGpu += tensors[index].bytes;
        }
        app.findByAccessibleName<QComboBox>("Colour by")->setCurrentText("Device");
        QCOMPARE(app.findByAccessibleName<ui::Legend>("Legend")->entries().at(0).text,
                 "On the GPU " + bytesText(bytesOnGpu));
    }

    void aLostDeviceKeepsThePartialReply() {
        BudgetDriver app;
        chatOnTheGpu(app, alphabet);
        driver_.loseDeviceAfter(12);
        app.send("One");
        QTest::keyClicks(app.editor(), "Two");
        app.settle();
        const QString partial = app.replies().value(0);
        QVERIFY2(partial.startsWith("ab") && partial.size() < 26, qPrintable(partial));
        QVERIFY(app.shows("The reply broke off"));
        QCOMPARE(app.where(), "Not loaded.");

        app.click("Use the CPU");
        app.settle();
        QCOMPARE(gpuLayers(app), 0);
        app.press(app.editor(), Qt::Key_Return);
        QCOMPARE(app.replies(), QStringList({partial, alphabet.c_str()}));
    }

    void tryingAgainSendsTheMessageAgain() {
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        driver_.loseDeviceAfter(0);
        app.send("One");
        QTest::keyClicks(app.editor(), "Two");
        app.settle();
        QCOMPARE(app.editor()->toPlainText(), "One\n\nTwo");

        app.click("Try again");
        QTRY_COMPARE_WITH_TIMEOUT(app.replies(), QStringList{"OK"}, patience);
        QCOMPARE(gpuLayers(app), 3);
        QCOMPARE(app.editor()->toPlainText(), "Two");
    }

    void runningOutOfMemoryOffersFewerLayers() {
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        app.converse("One");
        driver_.limitMemory(driver_.counts().heldBytes);
        app.press(app.context(), Qt::Key_End);
        QVERIFY(app.shows("Chat is not available"));
        driver_.heal();
        app.click("Use fewer layers");
        app.settle();
        QCOMPARE(gpuLayers(app), 2);
        app.converse("Two");
        QCOMPARE(app.replies(), QStringList(2, "OK"));
    }

    void aFailedCheckIsToldAndTheCpuTakesOver() {
        driver_.spoilShaders("rms_norm");
        BudgetDriver app;
        chatOnTheGpu(app, "OK");
        QVERIFY(app.find<QWidget>("engineNotice")->isVisible());
        QVERIFY(app.where().contains("on the CPU"));
        QTRY_COMPARE(app.figure("Weights, VRAM"), "0 B");
        QCOMPARE(app.layers()->value(), 0);
        app.click("Fit for me");
        app.settle();
        QCOMPARE(app.layers()->value(), 0);
        app.converse("Hello");
        QCOMPARE(app.replies(), QStringList{"OK"});
    }
};

QTEST_MAIN(OffloadTest)
#include "offload_test.moc"

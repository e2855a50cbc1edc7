#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include "support/gpu.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using test::runCli;

namespace {

QJsonDocument parsed(const test::CliResult& result) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(result.out));
}

}  // namespace

class BudgetTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string path_;
    std::string device_;

private slots:
    void initTestCase() {
        path_ = test::TinyModel().write(scratch_ / "tiny.gguf");
        device_ = std::to_string(test::testDevice().index);
    }

    void listsDevices() {
        const vulkan::DeviceInfo device = test::testDevice();
        const QJsonValue listed = parsed(runCli({"devices", "--json"}))[device.index];
        QCOMPARE(listed["name"].toString().toStdString(), device.name);
        QVERIFY(listed["total"].toInteger() >= listed["free"].toInteger() && listed["free"].toInteger() > 0);
        QVERIFY(runCli({"devices"}).out.find(vulkan::pathName(device.features.path)) != std::string::npos);
    }

    void addsUp() {
        const QJsonDocument budget =
            parsed(runCli({"budget", path_, "-ngl", "2", "--device", device_, "-c", "1024", "--json"}));
        QCOMPARE(budget["gpu_layers"].toInt(), 2);
        QVERIFY(budget["fits"].toBool());
        for (const char* name : {"ram", "vram"}) {
            const QJsonValue pool = budget[name];
            QCOMPARE(pool["kv"].toInteger(), 1024 * 2 * 64 * 2 * 2);
            QCOMPARE(pool["total"].toInteger(), pool["weights"].toInteger() + pool["kv"].toInteger() +
                                                    pool["compute"].toInteger() +
                                                    pool["overhead"].toInteger());
        }
    }

    void refusesAnAbsentDevice() {
        const test::CliResult result = runCli({"budget", path_, "--device", "99"});
        QCOMPARE(result.status, 1);
        QVERIFY(result.err.find("no device 99") != std::string::npos);
    }

    void saysWhyThereIsNoGpu() {
        qputenv("VK_ICD_FILENAMES", (scratch_ / "absent.json").c_str());
        const test::CliResult devices = runCli({"devices", "--json"});
        QCOMPARE(devices.out, "[]\n");
        QVERIFY(devices.status == 0 && devices.err.find("driver") != std::string::npos);
        const std::string text = runCli({"budget", path_, "-ngl", "all"}).out;
        for (const char* part : {"0 of 3", "Fits", "estimate", "driver"})
            QVERIFY2(text.find(part) != std::string::npos, part);
    }
};

QTEST_GUILESS_MAIN(BudgetTest)
#include "budget_test.moc"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cmath>

#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using test::runCli;

namespace {

QJsonObject jsonOf(const char* command, const std::string& path) {
    return QJsonDocument::fromJson(QByteArray::fromStdString(runCli({command, path, "--json"}).out)).object();
}

}  // namespace

class HealthCommandTest : public QObject {
    Q_OBJECT
    test::Scratch scratch_;

private slots:
    void inspectGivesTheSummaryAndTheVerdict() {
        const std::string path = test::TinyModel().write(scratch_ / "sound.gguf");
        const QJsonObject json = jsonOf("inspect", path);
        QCOMPARE(json["layers"], 2);
        QCOMPARE(json["context"], 2048);
        QCOMPARE(json["active_weights"], json["weights"]);
        QCOMPARE(json["by_type"][0]["name"], "Q8_0");
        QCOMPARE(json["by_role"][0]["bytes"], 2 * 3 * 256 * 512 / 32 * 34);
        QCOMPARE(json["tensors"][2]["layer"], 0);
        QCOMPARE(json["tensors"][2]["role"], "attn_q");
        QCOMPARE(json["verdict"]["chats"], true);
        QCOMPARE(json["findings"], QJsonArray());
        QVERIFY(
            QString::fromStdString(runCli({"inspect", path}).out).contains("Verdict: Quantscope can run"));
    }

    void onlyHealthReadsTheValues() {
        test::TinyModel model;
        model.addVector("stray", 4, NAN);
        const std::string path = model.write(scratch_ / "sick.gguf");
        const QJsonObject inspected = jsonOf("inspect", path);
        QCOMPARE(inspected["problems"], QJsonArray());
        QCOMPARE(inspected["findings"].toArray().size(), 1);

        const QJsonObject checked = jsonOf("health", path);
        QCOMPARE(checked["findings"][0], inspected["findings"][0]);
        QCOMPARE(checked["findings"][1]["id"], "nan");
        QCOMPARE(checked["findings"][1]["severity"], "problem");
        QCOMPARE(checked["findings"][1]["tensors"][0]["name"], "stray");
        const auto printed = runCli({"health", path});
        QCOMPARE(printed.status, 0);
        QCOMPARE(QString::fromStdString(printed.out), checked["report"].toString());
        QCOMPARE(runCli({"health", scratch_.write("page.gguf", "<html>")}).status, 1);
    }
};

QTEST_GUILESS_MAIN(HealthCommandTest)
#include "health_test.moc"

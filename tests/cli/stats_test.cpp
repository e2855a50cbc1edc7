#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <cmath>

#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using namespace std::string_literals;
using test::runCli;

class StatsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::string path_;

    static QJsonObject jsonOf(const std::vector<std::string>& arguments) {
        return QJsonDocument::fromJson(QByteArray::fromStdString(runCli(arguments).out)).object();
    }

private slots:
    void initTestCase() {
        // Two Q4_0 blocks with scales 1 and 2, whose first halves have code 9 and second halves code 3.
        const std::string codes(16, '\x39');
        path_ = scratch_.write("m.gguf",
                               test::RawGguf()
                                   .floats("odd", {1, 3, NAN})
                                   .tensor("foreign", {4}, 999, "data")
                                   .tensor("coded", {32, 2}, 2, "\x00\x3c"s + codes + "\x00\x40"s + codes)
                                   .bytes());
    }

    void statsGivesWhatTensorGivesWhetherCachedOrNot() {
        const QJsonObject first = jsonOf({"stats", path_, "--json"});
        const QJsonArray tensors = first["tensors"].toArray();
        QCOMPARE(tensors.size(), 3);
        QCOMPARE(tensors[0].toObject(), jsonOf({"tensor", path_, "odd", "--json"}));
        QCOMPARE(tensors[0][u"kurtosis"], -2);
        QVERIFY(tensors[1][u"problem"].toString().contains("999"));
        QCOMPARE(tensors[2][u"mean"], -3);
        QCOMPARE(jsonOf({"stats", path_, "--json"}), first);
        QCOMPARE(jsonOf({"stats", path_, "--json", "--fresh"}), first);
    }

    void statsNamesOddTensorsOnStderr() {
        const test::CliResult result = runCli({"stats", path_});
        QCOMPARE(result.status, 0);
        QVERIFY(QString::fromStdString(result.out).simplified().contains("unreadable coded Q4_0 -10 2 -3"));
        QVERIFY(QString::fromStdString(result.err).contains("odd holds 1 NaN and 0 Inf"));
    }

    void tensorShowsCodesScalesAndABlock() {
        const QJsonObject result = jsonOf(
            {"tensor", path_, "coded", "--codes", "--scales", "--block", "1,20", "--bins", "2", "--json"});
        QCOMPARE(result["codes"][u"histogram"],
                 (QJsonArray{0, 0, 0, 32, 0, 0, 0, 0, 0, 32, 0, 0, 0, 0, 0, 0}));
        QCOMPARE(result["scales"], (QJsonObject{{"min", 1}, {"max", 2}, {"histogram", QJsonArray{1, 1}}}));
        QCOMPARE(result["block"][u"scales"], QJsonArray{2});
        QCOMPARE(result["block"][u"values"][20], -10);
        QVERIFY(result["block"][u"bytes"].toString().startsWith("004039"));
        const auto text = QString::fromStdString(runCli({"tensor", path_, "coded", "--block", "1,20"}).out);
        QVERIFY(text.simplified().contains("Column Code Scale Value 0 9 2 2 1 9 2 2"));
    }

    void tensorRefusesWhatIsNotThere() {
        QCOMPARE(runCli({"tensor", path_, "coded", "--block", "1"}).status, 2);
        QVERIFY(runCli({"tensor", path_, "coded", "--block", "2,0"}).err.find("counted from 0") !=
                std::string::npos);
        QVERIFY(runCli({"tensor", path_, "odd", "--codes"}).err.find("plain F32") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(StatsTest)
#include "stats_test.moc"

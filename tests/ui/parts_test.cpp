#include <QSemaphore>
#include <QSignalSpy>
#include <cmath>

#include "common/jobs.h"
#include "common/settings.h"
#include "common/texts.h"
#include "common/theme.h"
#include "support/support.h"

using namespace qs;
using namespace qs::ui;

namespace {

double luminance(const QColor& shade) {
    return 0.2126 * std::pow(shade.redF(), 2.2) + 0.7152 * std::pow(shade.greenF(), 2.2) +
           0.0722 * std::pow(shade.blueF(), 2.2);
}

int waitForStop(const Progress& progress) {
    while (true) {
        progress.update("Waiting", 1, 4);
        QThread::msleep(1);
    }
}

}  // namespace

class PartsTest : public QObject {
    Q_OBJECT
private slots:
    void namesSortNaturally() {
        const QStringList sorted{"blk",   "blk.2.a", "blk.002.b", "blk.10.a", "blk.99999999999999999999999",
                                 "output"};
        for (qsizetype left = 0; left < sorted.size(); ++left) {
            for (qsizetype right = 0; right < sorted.size(); ++right) {
                QCOMPARE(naturalLess(sorted[left], sorted[right]), left < right);
            }
        }
    }

    void typeColoursDarkenWithBits() {
        for (int halves = 2; halves < 32; ++halves) {
            QVERIFY(luminance(typeColour((halves + 1) / 2.0)) < luminance(typeColour(halves / 2.0)));
        }
    }

    void themeFollowsTheDesktopUntilChosen() {
        const test::Scratch scratch;
        Settings settings(fromPath(scratch / "settings.ini"));
        Theme theme(settings);
        const auto dark = [] { return colour(Token::Card).lightness() < 128; };
        theme.setDesktopPreference(Theme::Choice::Dark);
        QVERIFY(dark());
        QVERIFY2(!qApp->styleSheet().contains('@'), "a token in the style sheet has no value");
        theme.choose(Theme::Choice::Light);
        QVERIFY(!dark());
        QCOMPARE(Theme(settings).choice(), Theme::Choice::Light);
    }

    void newerSettingsAreLeftAlone() {
        const test::Scratch scratch;
        const QString file =
            fromPath(scratch.write("settings.ini", "[General]\nformatVersion=99\ntheme=dark\n"));
        Settings settings(file);
        QVERIFY(!settings.value("theme").isValid());
        settings.setValue("theme", "light");
        QCOMPARE(QSettings(file, QSettings::IniFormat).value("theme").toString(), "dark");
    }

    void aNewJobDropsTheOldOnesResult() {
        Jobs jobs;
        JobLane lane(jobs);
        QSemaphore started;
        QSemaphore release;
        QList<int> results;
        const auto keep = [&](int result) { results << result; };
        lane.start(
            "first",
            [&](const Progress&) {
                started.release();
                release.acquire();
                return 1;
            },
            keep);
        started.acquire();
        lane.start("second", [](const Progress&) { return 2; }, keep);
        release.release();
        QTRY_VERIFY(!lane.busy());
        QCOMPARE(results, QList<int>{2});
    }

    void aJobReportsAndCancels() {
        Jobs jobs;
        JobLane lane(jobs);
        std::optional<Failure> failure;
        lane.start("title", waitForStop, [](int) {}, [&](const Failure& reason) { failure = reason; });
        QTRY_COMPARE(jobs.status().value().text, "Waiting");
        jobs.cancel();
        QTRY_VERIFY(failure);
        QCOMPARE(failure->kind, Failure::Kind::Cancelled);
        QVERIFY(!jobs.status());
    }
};

QTEST_MAIN(PartsTest)
#include "parts_test.moc"

// Times the Explore page on the files given: from the program's start to the file on screen, then the longest
// that each action holds the UI thread. Run it on a display, with nothing else running.

#include <QApplication>
#include <QDialog>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QProcess>
#include <QPushButton>
#include <QScrollBar>
#include <QTabBar>
#include <QTableView>
#include <QThread>
#include <QWindow>

#include "base/stopwatch.h"
#include "base/system.h"
#include "common/histogram_chart.h"
#include "common/services.h"
#include "common/texts.h"
#include "explore/exploration.h"
#include "explore/inspector/heat_map_view.h"
#include "explore/map/overview.h"
#include "explore/map/precision_map.h"
#include "shell/main_window.h"
#include "support/support.h"

namespace {

using namespace qs;
using namespace qs::ui;

constexpr int starts = 7;

class Session {
public:
    /// Returns once the file has been painted.
    explicit Session(const QString& path)
        : services_(fromPath(scratch_ / "settings.ini")), window_(services_) {
        services_.workspace.open({path});
        window_.show();
        QObject::connect(&services_.workspace, &Workspace::failed,
                         [](const QString& why) { qFatal("%s", qPrintable(why)); });
        while (!services_.workspace.current() || !window_.windowHandle()->isExposed()) {
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        window_.repaint();
    }

    void tour() {
        auto& exploration = *window_.findChild<Exploration*>();
        const auto& tensors = exploration.model()->file->tensors();
        const auto largest = std::max_element(tensors.begin(), tensors.end(),
                                              [](const auto& a, const auto& b) { return a.bytes < b.bytes; });
        watch("Select in the map", 20, [&](int) { press<PrecisionMap>(Qt::Key_Right); });
        watch("Select the largest tensor", 1, [&](int) {
            if (!tensors.empty()) exploration.select(largest - tensors.begin());
        });
        watch(
            "Wait for statistics", 1, [](int) {},
            [&] { return exploration.pass() != Exploration::Pass::Measuring; });
        watch("Zoom the heat map", 24,
              [&](int step) { press<HeatMapView>(step < 12 ? Qt::Key_Plus : Qt::Key_Minus); });
        watch("Zoom the histogram", 6, [&](int) { press<HistogramChart>(Qt::Key_Plus); });
        for (const char* caption :
             {"Codes", "Scales", "Log", "Numbers", "Byte layout", "Precision map", "By role"}) {
            watch(caption, 1, [&](int) { click(caption); });
        }
        watch("Group by layer", 2, [&](int) { click("Group by layer"); });
        useTable();
        for (int tab = 1; tab < visible<QTabBar>()->count(); ++tab) {
            watch(visible<QTabBar>()->tabText(tab), 1,
                  [&](int) { visible<QTabBar>()->setCurrentIndex(tab); });
            if (visible<QTableView>()) useTable();
            if (auto* box = visible<QPlainTextEdit>(); box && !box->isReadOnly()) {
                watch("  Type", 20, [&](int) { QTest::keyClicks(box, "word "); });
            }
        }
        visible<QTabBar>()->setCurrentIndex(0);
        watch("Resize", 4,
              [&](int step) { window_.resize(step % 2 ? QSize(1280, 720) : QSize(1900, 1050)); });
        watch("Picture of the map", 1, [&](int) { visible<Overview>()->picture(); });
        watch("Export dialog", tensors.empty() ? 0 : 2,
              [&](int step) { step == 0 ? click("Export .npy") : window_.findChild<QDialog*>()->reject(); });
        watch("Theme", 2,
              [&](int step) { services_.theme.choose(step ? Theme::Choice::Light : Theme::Choice::Dark); });
        watch("Open again", 1, [&](int) { services_.workspace.open({exploration.model()->path}); });
        watch("Close", 1, [&](int) { services_.workspace.closeCurrent(); });
        fmt::print("Peak private memory {:.0f} MB\n", peak_ / 1e6);
    }

private:
    template <class Widget>
    Widget* visible() const {
        for (Widget* widget : window_.findChildren<Widget*>()) {
            if (widget->isVisible()) return widget;
        }
        return nullptr;
    }

    template <class Widget>
    void press(Qt::Key key) const {
        if (auto* widget = visible<Widget>()) QTest::keyClick(widget, key);
    }

    void click(const QString& caption) const {
        for (auto* button : window_.findChildren<QAbstractButton*>()) {
            if (button->text().remove('&') == caption) return button->click();
        }
        qFatal("No button says %s", qPrintable(caption));
    }

    void useTable() {
        auto* table = visible<QTableView>();
        watch("  Sort", 4,
              [&](int step) { table->sortByColumn(step / 2, static_cast<Qt::SortOrder>(step % 2)); });
        watch("  Scroll", 10, [&](int step) {
            table->verticalScrollBar()->setValue(table->verticalScrollBar()->maximum() / 9 * step);
        });
        watch("  Filter", 4,
              [&](int step) { visible<QLineEdit>()->setText(QString("to1").left((step + 1) % 4)); });
    }

    /// Keeps the event loop turning for a while after each step, so that results arrive and are painted.
    void watch(
        const QString& name, int steps, const std::function<void(int)>& action,
        const std::function<bool()>& finished = [] { return true; }) {
        double longest = 0;
        const auto timed = [&](const auto& work) {
            const Stopwatch turn;
            work();
            longest = std::max(longest, turn.seconds());
        };
        const Stopwatch whole;
        for (int step = 0; step < steps; ++step) {
            timed([&] { action(step); });
            for (const Stopwatch wait; wait.seconds() < std::max(0.1, 0.6 / steps) || !finished();) {
                timed([] { QCoreApplication::processEvents(); });
                peak_ = std::max(peak_, memoryStatus().anonymous);
                QThread::msleep(2);
            }
        }
        fmt::print("{:28} longest turn {:5.1f} ms in {:.1f} s\n", name.toStdString(), longest * 1000,
                   whole.seconds());
    }

    test::Scratch scratch_;
    Services services_;
    MainWindow window_;
    uint64_t peak_ = 0;
};

void timeStarts(const QString& path) {
    std::vector<double> times;
    for (int round = 0; round < starts; ++round) {
        QProcess child;
        const Stopwatch clock;
        child.start(QCoreApplication::applicationFilePath(), {"--show", path});
        if (!child.waitForReadyRead()) qFatal("%s", child.readAllStandardError().constData());
        times.push_back(clock.seconds() * 1000);
        child.waitForFinished();
    }
    std::sort(times.begin(), times.end());
    fmt::print("\n{}\nStart to on screen {:.0f} ms ({:.0f} to {:.0f})\n", path.toStdString(),
               times[starts / 2], times.front(), times.back());
}

}  // namespace

int main(int argc, char** argv) {
    const QApplication application(argc, argv);
    const QStringList paths = QApplication::arguments().sliced(1);
    if (paths.value(0) == "--show") {
        const Session session(paths.value(1));
        std::puts("shown");
        return std::fflush(stdout);
    }
    for (const QString& path : paths) {
        timeStarts(path);
        Session(path).tour();
    }
}

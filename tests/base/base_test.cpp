#include <QThread>
#include <nlohmann/json.hpp>

#include "base/json.h"
#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/team.h"
#include "base/units.h"
#include "support/support.h"

using namespace qs;
namespace fs = std::filesystem;

class BaseTest : public QObject {
    Q_OBJECT

private slots:
    void teamRunsEveryChunkOnce() {
        Team team(7);
        std::vector<int> counts(50);
        std::vector<int> expected(50);
        std::atomic<bool> threadInRange = true;
        team.run([&] {
            for (int step = 0; step < 5000; ++step) {
                team.share(step % 51, [&](int chunk, int thread) {
                    ++counts[chunk];
                    if (thread < 0 || thread >= 7) threadInRange = false;
                });
                std::for_each_n(expected.begin(), step % 51, [](int& count) { ++count; });
            }
        });
        QCOMPARE(counts, expected);
        QVERIFY(threadInRange);
        QS_VERIFY_ERROR(team.run([] { throw Cancelled(); }), "Cancelled");
    }

    void teamBringsAsManyThreadsAsAskedFor() {
        constexpr int threads = 9;
        Team team(threads);
        std::atomic<int> present = 0;
        std::atomic<int> sawEveryone = 0;
        const QDeadlineTimer deadline(20'000);
        team.run([&] {
            team.share(threads, [&](int, int) {
                ++present;
                while (present < threads && !deadline.hasExpired()) QThread::yieldCurrentThread();
                sawEveryone += !deadline.hasExpired();
            });
        });
        QCOMPARE(sawEveryone, threads);
    }

    void abandonedOutputLeavesTheOldFile() {
        const test::Scratch scratch;
        const auto path = scratch.write("out", "old");
        OutputFile(path).write("new");
        QCOMPARE(readFile(path), "old");
        QCOMPARE(std::distance(fs::directory_iterator(scratch.path()), {}), 1);
        QS_VERIFY_ERROR(OutputFile(path, uint64_t{1} << 60), "Not enough disk space");
        QS_VERIFY_ERROR(writeFile(scratch.path(), "x"), "not a regular file");
        fs::create_symlink(path, scratch / "link");
        QS_VERIFY_ERROR(refuseToOverwrite(path, scratch / "link"), "one of the input files");
    }

    void shortenedMappingGivesAnErrorNotACrash() {
        const test::Scratch scratch;
        const auto path = scratch.write("file", std::string(1 << 20, 'x'));
        const MappedFile file(path);
        QCOMPARE(test::errorOf([&] { file.throwIfChanged(); }), "");
        fs::resize_file(path, 10);
        QCOMPARE(file.bytes().back(), 0);
        QS_VERIFY_ERROR(file.throwIfChanged(), "changed on disk");
    }

    void readingStatesItsLimits() {
        const test::Scratch scratch;
        QS_VERIFY_ERROR(readFile(scratch.write("file", "12345"), 4), "larger than the limit");
        QS_VERIFY_ERROR(readFile(scratch.path()), "Cannot open");
        QS_VERIFY_ERROR(parseJson(std::string(100'000, '['), "deep.json"), "deep.json nests more than");
        QS_VERIFY_ERROR(parseJson("{\n,", "bad.json"), "line 2");
        QCOMPARE(dumpJson(parseJson("\xEF\xBB\xBF{\"b\": 1,\r\n\"a\": 2}", "saved.json")),
                 R"({"b":1,"a":2})");
    }

    void formatsUnits() {
        QCOMPARE(formatBytes(1023), "1023 B");
        QCOMPARE(formatBytes(48'168'960), "45.9 MiB");
        QCOMPARE(formatCount(999'999), "1.00 M");
        QCOMPARE(formatSeconds(125), "2 min 5 s");
    }
};

QTEST_GUILESS_MAIN(BaseTest)
#include "base_test.moc"

#include "base/system.h"
#include "support/support.h"

using namespace qs;

namespace {

constexpr uint64_t mib = 1 << 20;

/// A machine with 16,000 MiB, of which 12,000 are available.
struct FakeRoot : test::Scratch {
    explicit FakeRoot(const char* groups) {
        write("proc/meminfo", "MemTotal:       16384000 kB\nMemFree: 5 kB\nMemAvailable:   12288000 kB\n");
        write("proc/self/status", "Name:\tx\nVmRSS:\t   30720 kB\nRssAnon:\t   10240 kB\n");
        write("proc/self/cgroup", groups);
    }

    void put(const std::string& file, uint64_t mebibytes) const {
        write("sys/fs/cgroup/" + file, fmt::format("{}\n", mebibytes * mib));
    }
    MemoryStatus status() const { return memoryStatus(path()); }
};

}  // namespace

class MemoryStatusTest : public QObject {
    Q_OBJECT

private slots:
    void withoutALimit() {
        const FakeRoot root("0::/user\n");
        root.write("sys/fs/cgroup/user/memory.max", "max\n");
        root.put("user/memory.current", 15000);
        QCOMPARE(root.status().total, 16000 * mib);
        QCOMPARE(root.status().available, 12000 * mib);
        QCOMPARE(root.status().resident, 30 * mib);
        QCOMPARE(root.status().anonymous, 10 * mib);
        QCOMPARE(memoryStatus(root / "absent").total, 0U);
    }

    void seesItsOwnCode() {
        if (!std::filesystem::exists("/proc/self/pagemap")) QSKIP("The system has no page map");
        const MemoryStatus status = memoryStatus();
        QVERIFY(status.code > mib && status.code < status.resident);
    }

    void countsReclaimableCache() {
        const FakeRoot root("0::/\n");
        root.put("memory.max", 2000);
        root.put("memory.current", 1900);
        root.write("sys/fs/cgroup/memory.stat", fmt::format("file {}\ninactive_file {}\nactive_file {}\n",
                                                            1800 * mib, 1000 * mib, 400 * mib));
        QCOMPARE(root.status().total, 2000 * mib);
        QCOMPARE(root.status().available, 1500 * mib);
        QCOMPARE(root.status().installed, 16000 * mib);
    }

    void takesTheTightestOfNestedGroups() {
        const FakeRoot root("0::/pod/app:1\n");
        root.put("pod/app:1/memory.max", 3000);
        root.put("pod/app:1/memory.current", 100);
        root.put("pod/memory.max", 4000);
        root.put("pod/memory.current", 3500);
        QCOMPARE(root.status().total, 3000 * mib);
        QCOMPARE(root.status().available, 500 * mib);
        root.put("pod/app:1/memory.high", 300);
        QCOMPARE(root.status().available, 200 * mib);
        root.put("pod/memory.current", 4100);
        QCOMPARE(root.status().available, 0U);
    }

    void theHostMayHaveLess() {
        const FakeRoot root("0::/\n");
        root.put("memory.max", 15000);
        root.put("memory.current", 100);
        QCOMPARE(root.status().available, 12000 * mib);
    }

    void readsVersionOneMountedAtItsOwnGroup() {
        const FakeRoot root("5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n0::/docker/a\n");
        root.put("memory/memory.limit_in_bytes", 1000);
        root.put("memory/memory.usage_in_bytes", 900);
        root.write(
            "sys/fs/cgroup/memory/memory.stat",
            fmt::format("inactive_file 1\ntotal_inactive_file {}\ntotal_active_file {}\n", 300 * mib, mib));
        QCOMPARE(root.status().total, 1000 * mib);
        QCOMPARE(root.status().available, 401 * mib);
        root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
        QCOMPARE(root.status().available, 12000 * mib);
    }
};

QTEST_GUILESS_MAIN(MemoryStatusTest)
#include "memory_status_test.moc"

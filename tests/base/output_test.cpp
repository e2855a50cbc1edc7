#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QScopeGuard>
#include <csignal>
#include <random>

#include "base/block_stream.h"
#include "base/output_file.h"
#include "base/units.h"
#include "support/packages.h"

using namespace qs;
using test::listing;
namespace fs = std::filesystem;

namespace {

constexpr size_t block = BlockStream::blockBytes;

/// Its period divides no block, so a block in the wrong place shows.
std::string pattern(size_t size) {
    std::string bytes = "0123456789abcdefghijklm";
    while (bytes.size() < size) bytes += bytes;
    return bytes.substr(0, size);
}

std::string readBack(OutputFile& file) {
    std::string bytes;
    file.readBack([&](std::span<const uint8_t> piece) {
        bytes.append(reinterpret_cast<const char*>(piece.data()), piece.size());
    });
    return bytes;
}

}  // namespace

class OutputTest : public QObject {
    Q_OBJECT

private slots:
    void everySizeComesOutAsWritten() {
        const test::Scratch scratch;
        std::mt19937 random(1);
        for (const size_t size :
             {size_t{0}, size_t{1}, block - 1, block, block + 1, block + 4096, 3 * block + 77}) {
            const std::string bytes = pattern(size);
            OutputFile file(scratch / "out", 4 * block);
            while (file.written() < size)
                file.write(std::string_view(bytes).substr(file.written(), random() % (block + block / 2)));
            QVERIFY(readBack(file) == bytes);
            file.commit();
            QVERIFY(readFile(scratch / "out") == bytes);
        }
        QCOMPARE(listing(scratch.path()), "out");
    }

    void seekingRewritesWhatHasGoneToTheDisk() {
        const test::Scratch scratch;
        std::string bytes = pattern(2 * block + 5);
        OutputFile file(scratch / "out");
        file.write(bytes);
        file.seek(block - 2);
        file.write("PATCH");
        file.seek(bytes.size());
        file.write(bytes);
        file.commit();
        bytes += bytes;
        QVERIFY(readFile(scratch / "out") == bytes.replace(block - 2, 5, "PATCH"));
    }

    void replacingKeepsPermissionsAndLinks() {
        const test::Scratch scratch;
        const fs::path old = scratch.write("old", "old");
        const fs::perms mine = fs::perms::owner_read | fs::perms::owner_write;
        fs::permissions(old, mine);
        fs::create_symlink(old, scratch / "link");
        writeFile(scratch / "link", "new");
        QCOMPARE(readFile(old), "new");
        QVERIFY(fs::status(old).permissions() == mine);
        QVERIFY(fs::is_symlink(scratch / "link"));
        QCOMPARE(listing(scratch.path()), "link old");
    }

    void anImpossibleNameFailsBeforeTheWork() {
        const test::Scratch scratch;
        QS_VERIFY_ERROR(const OutputFile file(scratch / std::string(300, 'n')), "Cannot write");
        QS_VERIFY_ERROR(const OutputFile file(scratch / "absent/out"), "Cannot write");
    }

    void aWriteThatFailsInTheBackgroundIsReported() {
        const test::Scratch scratch;
        const fs::path old = scratch.write("old", "precious");
        rlimit usual = {};
        getrlimit(RLIMIT_FSIZE, &usual);
        const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
        const rlimit tight = {block + block / 2, usual.rlim_max};
        QCOMPARE(setrlimit(RLIMIT_FSIZE, &tight), 0);
        const auto writeTwoBlocks = [&] {
            OutputFile file(old);
            file.write(pattern(2 * block));
            file.commit();
        };
        QS_VERIFY_ERROR(writeTwoBlocks(), "Cannot write");
        QCOMPARE(readFile(old), "precious");
        QCOMPARE(listing(scratch.path()), "old");
    }

    void aKilledWriterLeavesNothing() {
        const test::Scratch scratch;
        const fs::path old = scratch.write("old", "precious");
        const pid_t child = fork();
        if (child == 0) {
            OutputSet outputs;
            outputs.add(scratch / "whole", 0).finish();
            outputs.add(old, 3 * block).write(pattern(2 * block));
            raise(SIGKILL);
        }
        int status = 0;
        QCOMPARE(waitpid(child, &status, 0), child);
        QCOMPARE(WTERMSIG(status), SIGKILL);
        QCOMPARE(readFile(old), "precious");
        QCOMPARE(listing(scratch.path()), "old");
    }

    void aSetAppearsWholeOrNotAtAll() {
        const test::Scratch scratch;
        const auto fill = [&](OutputSet& outputs) {
            for (const char* name : {"new/deep/a", "new/b", "new/last"})
                outputs.add(scratch / name, 1).write(name);
        };
        {
            OutputSet abandoned;
            fill(abandoned);
        }
        QCOMPARE(listing(scratch.path()), "");
        {
            OutputSet blocked;
            fill(blocked);
            fs::create_directory(scratch / "new/last");
            QS_VERIFY_ERROR(blocked.commit(), "Cannot write");
            fs::remove(scratch / "new/last");
        }
        QCOMPARE(listing(scratch.path()), "");
        OutputSet outputs;
        fill(outputs);
        outputs.commit();
        QCOMPARE(listing(scratch.path()), "new new/b new/deep new/deep/a new/last");
        QCOMPARE(readFile(scratch / "new/b"), "new/b");
    }

    void readsSizes() {
        QCOMPARE(parseBytes("1500"), uint64_t{1500});
        QCOMPARE(parseBytes("240MB"), uint64_t{240'000'000});
        QCOMPARE(parseBytes(" 4.1 g "), uint64_t{4'100'000'000});
        QCOMPARE(parseBytes("1.5GiB"), uint64_t{3} << 29);
        for (const char* text : {"", "MB", "-1", "1.5", "1e9", "nan", "infG", "2 cows", "1,5G", "99999999T"})
            QVERIFY2(!parseBytes(text), text);
    }
};

QTEST_GUILESS_MAIN(OutputTest)
#include "output_test.moc"

#include "integrity/pins.h"

#include <fstream>
#include <future>

#include "base/mapped_file.h"
#include "base/system.h"
#include "integrity/expected.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using namespace qs::integrity;
namespace fs = std::filesystem;
using State = PinStatus::State;

namespace {

const std::string abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

std::string model(float weight) {
    return test::RawGguf().floats("w", {weight}).bytes();
}

Checksums checksumsOf(const fs::path& path) {
    return computeChecksums(*gguf::File::open(path));
}

void pinFile(const fs::path& path) {
    pin(*gguf::File::open(path), checksumsOf(path));
}

State stateOf(const fs::path& path) {
    return pinStatus(*gguf::File::open(path)).state;
}

/// Loads as a chat does, and says how many bytes that hashed.
int load(const fs::path& path) {
    int hashed = 0;
    throwIfPinBroken(*gguf::File::open(path),
                     {[&](const std::string&, uint64_t done, uint64_t) { hashed = done; }});
    return hashed;
}

/// In place, keeping the size and the modification time.
void tamper(const fs::path& path) {
    const auto modified = fs::last_write_time(path);
    std::fstream(path, std::ios::in | std::ios::out).seekp(-1, std::ios::end).put('\x12');
    fs::last_write_time(path, modified);
}

void repoint(const fs::path& link, const fs::path& target) {
    fs::remove(link);
    fs::create_symlink(target, link);
}

Comparison compareWith(const fs::path& path, const std::string& pasted) {
    return compare(*gguf::File::open(path), checksumsOf(path), parseExpected(pasted));
}

}  // namespace

class PinsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const fs::path store_ = dataFolder() / "pins.json";

    fs::path writeShard(int index, float weight = 1) const {
        return scratch_.write(
            fmt::format("set-0000{}-of-00003.gguf", index + 1),
            test::RawGguf().shard(index, 3, 3).floats(std::to_string(index), {weight}).bytes());
    }

private slots:
    void cleanup() { fs::remove(store_); }

    void readsValuesAsPeoplePasteThem() {
        const std::string upper = QByteArray::fromStdString(abc).toUpper().toStdString();
        const std::string spaced = QByteArray::fromHex(abc.c_str()).toHex(' ').toStdString();
        const std::string other(64, 'e');
        const std::vector<std::pair<std::string, std::string>> cases = {
            {"\xEF\xBB\xBF  " + upper + " \r\n", ""},
            {"sha256:" + abc, ""},
            {"SHA-256: " + spaced, ""},
            {"\"0x" + abc + "\",", ""},
            {abc.substr(0, 40) + "\n" + abc.substr(40), ""},
            {abc + " *out/My Model.gguf\r\n", "My Model.gguf"},
            {abc + "  blobs/sha256-" + other, "sha256-" + other},
            {"SHA2-256(" + other + ".gguf)= " + abc, other + ".gguf"},
            {"m.gguf: " + abc, "m.gguf"},
            {"version https://git-lfs.github.com/spec/v1\noid sha256:" + abc + "\nsize 3\n", ""},
            {"\r\nAlgorithm  Hash  Path\r\n---------  ----  ----\r\nSHA256  " + upper + "  C:\\x\\m.gguf\r\n",
             "m.gguf"},
            {"SHA256  " + upper + "  C:\\Users\\me\\Down...", ""},
            {"SHA256 hash of m.gguf:\r\n" + spaced +
                 "\r\nCertUtil: -hashfile command completed successfully.",
             ""},
            {"Xet hash:\n" + other + "\nSHA256:\n" + abc, ""}};
        for (const auto& [text, name] : cases) {
            const std::vector<Expected> found = parseExpected(text);
            QVERIFY2(found.size() == 1 && found[0].sha256 == abc && found[0].fileName == name, text.c_str());
        }
    }

    void saysWhatAnotherValueIs() {
        QS_VERIFY_ERROR(parseExpected(""), "not a SHA-256");
        QS_VERIFY_ERROR(parseExpected("model.gguf"), "not a SHA-256");
        QS_VERIFY_ERROR(parseExpected(abc.substr(1)), "63 hex digits");
        QS_VERIFY_ERROR(parseExpected(abc + "0  m.gguf"), "65 hex digits");
        QS_VERIFY_ERROR(parseExpected("g" + abc.substr(1)), "not a SHA-256");
        QS_VERIFY_ERROR(parseExpected(abc.substr(32) + "  m.gguf"), "MD5");
        QS_VERIFY_ERROR(parseExpected(abc.substr(32) + "\n" + abc.substr(32)), "MD5");
        QS_VERIFY_ERROR(parseExpected(abc + abc), "SHA-512");
        QS_VERIFY_ERROR(parseExpected("BLAKE3 (m.gguf) = " + abc), "another kind");
        QS_VERIFY_ERROR(parseExpected(std::string(2 << 20, 'a')), "over 1");
    }

    void comparesOneFile() {
        const fs::path path = scratch_.write("one.gguf", model(1));
        const std::string right = checksumsOf(path)[0].sha256;
        QCOMPARE(compareWith(path, right + "  old-name.gguf").overall, Match::Same);
        QCOMPARE(compareWith(path, abc + "  a.gguf\n" + right + "  one.gguf").overall, Match::Same);
        QCOMPARE(compareWith(path, right + "  a.gguf\n" + abc + "  one.gguf").overall, Match::Different);
        QCOMPARE(compareWith(path, abc).overall, Match::Different);
        QS_VERIFY_ERROR(compareWith(path, abc + "  a.gguf\n" + abc + "  b.gguf"), "is listed for one.gguf");
    }

    void saysWhichShardsWereChecked() {
        const std::vector shards = {writeShard(0), writeShard(1), writeShard(2)};
        const Checksums checksums = checksumsOf(shards[2]);
        const std::string lines = checksumLines(checksums) + abc + "  README.md";
        QCOMPARE(compareWith(shards[1], lines).text, "All 3 shards match.");
        const Comparison one = compareWith(shards[0], checksums[1].sha256);
        QCOMPARE(one.overall, Match::Unchecked);
        QCOMPARE(one.shards, (std::vector{Match::Unchecked, Match::Same, Match::Unchecked}));
        QVERIFY(one.text.ends_with(": set-00001-of-00003.gguf, set-00003-of-00003.gguf."));
        QCOMPARE(compareWith(shards[0], checksums[1].sha256 + "\n" + abc).overall, Match::Different);

        fs::remove(shards[2]);
        QCOMPARE(compareWith(shards[0], lines).text,
                 "Shards that match: 2 of 3. Missing, and so not checked: 1 of 3.");
        writeShard(2, 5);
        QCOMPARE(compareWith(shards[0], lines).shards,
                 (std::vector{Match::Same, Match::Same, Match::Different}));
    }

    void hashesOnlyWhatWasTouched() {
        const fs::path path = scratch_.write("caf\xE9.gguf", model(1));
        QCOMPARE(load(path), 0);
        QVERIFY(!fs::exists(store_));
        pinFile(path);
        QCOMPARE(stateOf(path), State::Unchanged);
        QCOMPARE(load(path), 0);

        scratch_.write("caf\xE9.gguf", model(1));
        QCOMPARE(stateOf(path), State::Touched);
        const std::stop_source stop;
        stop.request_stop();
        QS_VERIFY_ERROR(throwIfPinBroken(*gguf::File::open(path), {{}, stop.get_token()}), "Cancelled");
        QCOMPARE(load(path), model(1).size());
        QCOMPARE(load(path), 0);
        fs::remove(path);  // Qt cannot, as the name is not UTF-8.
    }

    void refusesAChangedFileUntilItIsRestoredUnpinnedOrPinnedAgain() {
        const fs::path path = scratch_.write("m.gguf", model(1));
        pinFile(path);
        const auto openedBefore = gguf::File::open(path);
        tamper(path);
        QS_VERIFY_ERROR(throwIfPinBroken(*openedBefore), "m.gguf has changed");
        QS_VERIFY_ERROR(load(path), "unpin it or pin it again");
        QCOMPARE(stateOf(path), State::Changed);
        scratch_.write("m.gguf", model(1));
        QVERIFY(load(path) > 0);

        const auto restored = gguf::File::open(path);
        scratch_.write("m.gguf", model(2));
        QVERIFY(pinStatus(*restored).text.find("was replaced") != std::string::npos);
        QS_VERIFY_ERROR(load(path), "has changed");
        QS_VERIFY_ERROR(pin(*openedBefore, computeChecksums(*openedBefore)), "Open it again");
        pinFile(path);
        QCOMPARE(load(path), 0);
        tamper(path);
        QVERIFY(unpin(std::vector{path}));
        QCOMPARE(stateOf(path), State::NotPinned);
    }

    void followsLinks() {
        const fs::path first = scratch_.write("v1/m.gguf", model(1));
        const fs::path second = scratch_.write("v2/m.gguf", model(2));
        const fs::path link = scratch_ / "link.gguf";
        repoint(link, "v1/m.gguf");
        repoint(scratch_ / "outer.gguf", link);
        pinFile(link);
        repoint(link, second);
        QS_VERIFY_ERROR(load(link), "has changed");
        QS_VERIFY_ERROR(load(scratch_ / "v2/../outer.gguf"), "has changed");
        QCOMPARE(stateOf(second), State::NotPinned);
        pinFile(link);
        QCOMPARE(load(link), 0);

        fs::create_hard_link(first, scratch_ / "hard.gguf");
        tamper(first);
        QS_VERIFY_ERROR(load(first), "has changed");
        QS_VERIFY_ERROR(load(scratch_ / "hard.gguf"), "has changed");
        QVERIFY(unpin(std::vector{scratch_ / "hard.gguf"}) && unpin(std::vector{second}));
        QCOMPARE(stateOf(first), State::NotPinned);
        QCOMPARE(stateOf(link), State::NotPinned);

        repoint(scratch_ / "current", "v1");
        pinFile(scratch_ / "current/m.gguf");
        repoint(scratch_ / "current", "v2");
        QS_VERIFY_ERROR(load(scratch_ / "current/m.gguf"), "has changed");
    }

    void coversEveryShardWhicheverIsOpened() {
        const std::vector shards = {writeShard(0), writeShard(1), writeShard(2)};
        pinFile(shards[1]);
        writeShard(2);
        QCOMPARE(load(shards[0]), fs::file_size(shards[2]));
        tamper(shards[2]);
        for (const fs::path& shard : shards)
            QS_VERIFY_ERROR(load(shard), "set-00003-of-00003.gguf has changed");
        fs::remove(shards[0]);
        QS_VERIFY_ERROR(load(shards[1]), "there were 3, and there are now 2");
        QS_VERIFY_ERROR(pinFile(shards[1]), "shards are missing");
    }

    void neitherIgnoresNorReplacesAStoreThatItCannotRead() {
        const fs::path path = scratch_.write("m.gguf", model(1));
        pinFile(path);
        const std::string good = readFile(store_);
        for (const std::string& text :
             std::vector<std::string>{"", good.substr(0, good.size() / 2), "[]", R"({"version":1})",
                                      R"({"version":1,"pins":[{}]})", R"({"version":2})"}) {
            std::ofstream(store_) << text;
            const char* cause = text.ends_with(":2}") ? "newer" : "damaged";
            QS_VERIFY_ERROR(load(path), cause);
            QS_VERIFY_ERROR(pinFile(path), cause);
            QS_VERIFY_ERROR(unpin(std::vector{path}), cause);
            QCOMPARE(readFile(store_), text);
        }
    }

    void readsVersionOneOfTheStore() {
        const fs::path path = fs::canonical(scratch_.write("m.gguf", model(1)));
        fs::create_directories(dataFolder());
        std::ofstream(store_) << fmt::format(
            R"({{"version":1,"pins":[{{"targets":["{0}"],"names":["{0}"],"pinned":[{1}],"last_seen":[{1}]}}]}})",
            path.string(),
            fmt::format(R"({{"file":"m.gguf","bytes":{},"sha256":"{}","stamp":""}})", model(1).size(),
                        checksumsOf(path)[0].sha256));
        QVERIFY(load(path) > 0);
        QCOMPARE(stateOf(path), State::Unchanged);
    }

    void losesNoPinMadeAtTheSameTime() {
        std::vector<fs::path> paths;
        std::vector<std::future<void>> pinning;
        for (int index = 0; index < 12; ++index) {
            paths.push_back(scratch_.write(std::to_string(index), model(index)));
            pinning.push_back(std::async(std::launch::async, pinFile, paths.back()));
        }
        for (auto& each : pinning) each.get();
        for (const fs::path& path : paths) QCOMPARE(stateOf(path), State::Unchanged);
    }
};

QTEST_GUILESS_MAIN(PinsTest)
#include "pins_test.moc"

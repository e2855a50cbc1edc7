#include <nlohmann/json.hpp>
#include <random>

#include "base/json.h"
#include "gguf/shard.h"
#include "integrity/pins.h"
#include "integrity/segments.h"
#include "package/edit.h"
#include "support/packages.h"
#include "support/tiny_model.h"

using namespace qs;
using test::packSmall;
namespace fs = std::filesystem;

namespace {

/// Between the places that a sample reads.
constexpr uint64_t unsampled = 5000;

void swapFiles(const fs::path& one, const fs::path& other) {
    const fs::path aside = one.string() + ".aside";
    fs::rename(one, aside);
    fs::rename(other, one);
    fs::rename(aside, other);
}

}  // namespace

/// A manifest in the place of a GGUF file, with sound segments and with faulty ones.
class OpeningTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const fs::path model_ = test::TinyModel().write(scratch_ / "model.gguf");
    const fs::path folder_ = scratch_ / "package";
    const fs::path manifest_ = folder_ / "manifest.json";
    gguf::PackedFile packed_;

    fs::path segment(size_t index) const { return folder_ / packed_.segments.at(index).file; }
    QString name(size_t index) const { return QString::fromStdString(packed_.segments.at(index).file); }
    QString problems() const {
        QString text;
        const auto file = gguf::File::open(manifest_);
        for (const std::string& problem : file->problems()) text += QString::fromStdString(problem);
        return text;
    }
    void pack(const fs::path& source) {
        fs::remove_all(folder_);
        packed_ = gguf::parseManifest(readFile(packSmall(source, folder_)), "").files[0];
    }

private slots:
    void init() { pack(model_); }

    void readsAsTheOriginalWithNoCopy() {
        const auto file = gguf::File::open(manifest_);
        QVERIFY(file->problems().empty());
        QCOMPARE(file->fileName(), "model.gguf");
        QCOMPARE(file->fileBytes(), fs::file_size(model_));
        QVERIFY(file->shard(0).mapping->text() == readFile(model_));
        const uint8_t* mapped = &file->shard(0).mapping->bytes()[packed_.segments[3].offset];
        const uint8_t before = *mapped;
        test::flipByte(segment(3), 0);
        QCOMPARE(*mapped, static_cast<uint8_t>(~before));
    }

    void aManifestMayBeSavedByAnEditorAndMoved() {
        const std::string text =
            QByteArray::fromStdString(readFile(manifest_)).replace("\n", "\r\n").toStdString();
        fs::rename(folder_, scratch_ / "moved #1");
        QVERIFY(
            gguf::File::open(scratch_.write("moved #1/renamed", "\xEF\xBB\xBF" + text))->problems().empty());
        QVERIFY(gguf::File::open(scratch_ / "moved #1/manifest.json#model.gguf")->problems().empty());
    }

    void aMissingSegmentIsNamedAndTheRestCanBeRead() {
        fs::remove(segment(5));
        fs::remove(segment(6));
        QVERIFY2(problems().contains("Missing segments: " + name(5) + ", " + name(6)),
                 qPrintable(problems()));
        const auto file = gguf::File::open(manifest_);
        const auto whole = gguf::File::open(model_);
        for (const gguf::Tensor& tensor : file->tensors()) {
            const uint64_t begin = file->shard(0).dataStart + tensor.offset;
            if (begin < packed_.segments[7].offset && begin + tensor.bytes > packed_.segments[5].offset) {
                QS_VERIFY_ERROR(file->data(tensor), name(5));
            } else {
                QVERIFY(std::ranges::equal(file->data(tensor), whole->data(*whole->find(tensor.name))));
            }
        }
        fs::remove(segment(0));
        QS_VERIFY_ERROR(gguf::File::open(manifest_), "Missing segments: " + name(0));
    }

    void aLegacyMatrixDoesNotOpenWithAGap() {
        const test::RawGguf raw;
        const std::string entry = raw.number(8) + "a.weight" + raw.number(1) + raw.number(50'000);
        const fs::path matrix =
            scratch_.write("matrix.dat", raw.number(1) + entry + std::string(200'000, '?'));
        pack(matrix);
        QVERIFY(gguf::File::open(manifest_)->kind() == gguf::Kind::Imatrix);
        fs::remove(segment(1));
        QS_VERIFY_ERROR(gguf::File::open(manifest_), "Missing segments: " + name(1));
    }

    void swappedSegmentsAreNamed() {
        swapFiles(segment(2), segment(9));
        QVERIFY2(problems().contains(name(2) + " holds the bytes of " + name(9)), qPrintable(problems()));
        QVERIFY(problems().contains(name(9) + " holds the bytes of " + name(2)));
    }

    void swappedSegmentsWithEqualSamplesAreNamedToo() {
        std::string data(6 * package::minSegmentBytes, '\0');
        const fs::path zeros =
            scratch_.write("zeros.gguf", test::RawGguf().tensor("t", {data.size() / 4}, 0, data).bytes());
        test::flipByte(zeros, 2 * package::minSegmentBytes + unsampled);
        pack(zeros);
        QCOMPARE(packed_.segments[2].sample, packed_.segments[3].sample);
        swapFiles(segment(3), segment(4));
        QCOMPARE(problems(), "");
        swapFiles(segment(2), segment(3));
        QVERIFY2(problems().contains(name(3) + " holds the bytes of " + name(2)), qPrintable(problems()));
    }

    void foreignAndCutSegmentsAreNamed() {
        scratch_.write("package/" + packed_.segments[4].file,
                       readFile(model_).substr(1, package::minSegmentBytes));
        fs::resize_file(segment(8), 1000);
        QVERIFY2(problems().contains(name(4) + " is corrupt or from another package"),
                 qPrintable(problems()));
        QVERIFY(problems().contains(name(8) + " has 1000 bytes where it should have 65536"));
    }

    void oneWrongByteIsNamedByWhateverReadsItAll() {
        test::flipByte(segment(7), unsampled);
        const auto file = gguf::File::open(manifest_);
        const fs::path output = scratch_ / "output.gguf";
        const QString cause = "not the manifest's: " + name(7) + ".";
        QS_VERIFY_ERROR(integrity::computeChecksums(*file), cause);
        QS_VERIFY_ERROR(package::writeJoin(package::planJoin(manifest_, output)), cause);
        QS_VERIFY_ERROR(package::writeEdit(package::planEdit(file, {}), output), cause);
        QS_VERIFY_ERROR(packSmall(manifest_, output), cause);
        QVERIFY(!fs::exists(output));
    }

    void verifyingCoversTheCompanions() {
        const fs::path manifest =
            packSmall(model_, scratch_ / "with", {.companions = {scratch_.write("notes", "text")}});
        QCOMPARE(integrity::verifyWithCompanions(*gguf::File::open(manifest))[0].sha256, packed_.sha256);
        test::flipByte(scratch_ / "with/notes.part1of1", 0);
        QS_VERIFY_ERROR(integrity::verifyWithCompanions(*gguf::File::open(manifest)),
                        "notes.part1of1 is corrupt");
        QCOMPARE(
            integrity::verifyWithCompanions(*gguf::File::open(manifest.string() + "#model.gguf"))[0].sha256,
            packed_.sha256);
    }

    void aSegmentCutWhileMappedGivesAnError() {
        const auto file = gguf::File::open(manifest_);
        fs::resize_file(segment(10), 0);
        QCOMPARE(file->shard(0).mapping->bytes()[packed_.segments[10].offset + 1], 0);
        QS_VERIFY_ERROR(file->throwIfChanged(), name(10) + " changed on disk");
        QS_VERIFY_ERROR(file->copyBlocks(file->tensors().back(), 0, 32), "changed on disk");
    }

    void pinsAndCachesFollowTheSegments() {
        const auto file = gguf::File::open(manifest_);
        integrity::pin(*file, integrity::computeChecksums(*file));
        QCOMPARE(gguf::stampsOf(*gguf::File::open(manifest_)), gguf::stampsOf(*file));
        QVERIFY(integrity::pinStatus(*gguf::File::open(manifest_)).state ==
                integrity::PinStatus::State::Unchanged);

        test::flipByte(segment(7), unsampled);
        QVERIFY(gguf::stampsOf(*gguf::File::open(manifest_)) != gguf::stampsOf(*file));
        QS_VERIFY_ERROR(integrity::throwIfPinBroken(*gguf::File::open(manifest_)), name(7));
        test::flipByte(model_, 100'000);
        pack(model_);
        QS_VERIFY_ERROR(integrity::throwIfPinBroken(*gguf::File::open(manifest_)),
                        "changed since it was pinned");
        QVERIFY(integrity::unpin(file->shardPaths()));
    }

    void nothingIsWrittenOverAPackage() {
        const auto file = gguf::File::open(manifest_);
        QS_VERIFY_ERROR(file->refuseToOverwrite(manifest_), "one of the input files");
        QS_VERIFY_ERROR(file->refuseToOverwrite(segment(4)), "one of the input files");
    }

    void aLinkIsNotFollowed() {
        fs::rename(segment(3), scratch_ / "outside");
        fs::create_symlink(scratch_ / "outside", segment(3));
        QVERIFY2(problems().contains(name(3) + " is a symbolic link"), qPrintable(problems()));
    }

    void aManifestThatBreaksTheRulesIsRefused() {
        const Json sound = parseJson(readFile(manifest_), "");
        const std::tuple<const char*, Json, const char*> cases[] = {
            {"/segments/1/file", "../model.gguf", "points outside its folder"},
            {"/segments/1/file", model_.string(), "points outside its folder"},
            {"/segments/1/file", "sub/segment", "outside the manifest's folder"},
            {"/segments/1/file", "..\\segment", "starts with a dot"},
            {"/segments/1/file", std::string("a\0b", 3), "The manifest"},
            {"/segments/1/file", sound["segments"][0]["file"], "listed twice"},
            {"/files/0/name", "sub/../../model.gguf", "points outside its folder"},
            {"/files/0/name", model_.string(), "points outside its folder"},
            {"/files/0/name", ".profile", "starts with a dot"},
            {"/files/0/length", 5, "bytes, not 5"},
            {"/files", Json::array(), "lists no files"},
            {"/segments/1", sound["segments"][2], "out of order"},
            {"/segments/1/offset", 0, "out of order"},
            {"/segments/1/length", -1, "segments.1.length"},
            {"/segments/1/sha256", "abc", "segments.1.sha256"},
            {"/segments", Json::array({sound["segments"][0]}), "segment 2 of model.gguf is not listed"},
            {"/version", 2, "Look for a newer release"}};
        for (const auto& [place, value, cause] : cases) {
            Json changed = sound;
            changed[Json::json_pointer(place)] = value;
            QS_VERIFY_ERROR(gguf::File::open(scratch_.write("package/changed.json", dumpJson(changed))),
                            cause);
        }
        QS_VERIFY_ERROR(gguf::File::open(scratch_.write("cut.json", readFile(manifest_).substr(0, 500))),
                        "not valid JSON");
    }

    void noSlipInAManifestJoinsToOtherBytes() {
        const std::string text = readFile(manifest_);
        const std::string bytes = readFile(model_);
        const fs::path output = scratch_ / "joined.gguf";
        std::mt19937 random(1);
        int refused = 0;
        for (int round = 0; round < 100; ++round) {
            std::string changed = text;
            changed[text.find_first_of("0123456789", random() % (text.size() - 100))] =
                static_cast<char>('0' + random() % 10);
            const fs::path path = scratch_.write("package/changed.json", changed);
            if (test::errorOf([&] { package::writeJoin(package::planJoin(path, output)); }).isEmpty()) {
                QVERIFY(changed == text && readFile(output) == bytes);
            } else {
                ++refused;
            }
        }
        QVERIFY(refused > 50);
    }
};

QTEST_GUILESS_MAIN(OpeningTest)
#include "opening_test.moc"

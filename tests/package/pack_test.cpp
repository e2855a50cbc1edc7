#include <QCryptographicHash>

#include "base/strings.h"
#include "gguf/neighbours.h"
#include "gguf/shard.h"
#include "package/shards.h"
#include "support/packages.h"
#include "support/tiny_model.h"

using namespace qs;
using test::listing;
using test::packSmall;
namespace fs = std::filesystem;

namespace {

std::string digestOf(const std::string& bytes) {
    return QCryptographicHash::hash(QByteArray::fromStdString(bytes), QCryptographicHash::Sha256)
        .toHex()
        .toStdString();
}

std::string namesIn(const package::PackPlan& plan) {
    return joinNames(plan.manifest.files,
                     [](const gguf::PackedFile& file) { return file.name + " " + file.kind; });
}

void join(const fs::path& manifest, const fs::path& output) {
    package::writeJoin(package::planJoin(manifest, output));
}

}  // namespace

/// What goes into a package, and what comes out of it again.
class PackTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const fs::path model_ = test::TinyModel().write(scratch_ / "model.gguf");
    const std::string bytes_ = readFile(model_);

    /// A model in two shards with its projector, another in a subfolder, and files that are no models.
    void fillWithModels(const test::Scratch& folder) const {
        package::writeSplit(package::planSplit(gguf::File::open(model_), folder / "b", {.maxTensors = 12}));
        folder.write("a-mmproj.gguf", test::projectorBytes("Eyes"));
        folder.write("sub/c.gguf", bytes_);
        folder.write("README.md", "Read me");
        folder.write("empty", "");
    }

private slots:
    void segmentsAreTheFileInOrder() {
        const test::Scratch folder;
        const auto plan = package::planPack(model_, folder / "out", {.segmentBytes = 200'000});
        QCOMPARE(listing(folder.path()), "");
        const gguf::Manifest manifest = package::writePack(plan);
        for (const auto& [path, bytes] : plan.outputs) QCOMPARE(fs::file_size(path), bytes);
        QCOMPARE(manifest.modelId, "Tiny llama");
        QCOMPARE(manifest.files[0].sha256, digestOf(bytes_));
        std::string joined;
        for (const gguf::Segment& segment : manifest.files[0].segments) {
            const std::string held = readFile(folder / "out" / segment.file);
            QCOMPARE(segment.offset, joined.size());
            QCOMPARE(segment.length, std::min<uint64_t>(196'608, bytes_.size() - joined.size()));
            QCOMPARE(segment.sha256, digestOf(held));
            joined += held;
        }
        QVERIFY(joined == bytes_);
        join(folder / "out/manifest.json", folder / "joined");
        QVERIFY(readFile(folder / "joined") == bytes_);
    }

    void theDefaultIsAtMost240MB() {
        const test::Scratch folder;
        const fs::path large = folder.write("large.gguf", bytes_);
        fs::resize_file(large, 700'000'000);
        const auto plan = package::planPack(large, folder / "out");
        QCOMPARE(plan.outputs.size(), 4);
        QCOMPARE(plan.outputs[0].bytes, 239'992'832);
        QS_VERIFY_ERROR(packSmall(large, folder / "out"), "the limit is 10000");
        QS_VERIFY_ERROR(package::planPack(large, folder / "out", {.segmentBytes = 65'535}), "at least 65536");
    }

    void aFolderComesBackWhole() {
        const test::Scratch source;
        const test::Scratch folder;
        fillWithModels(source);
        const fs::path manifest = packSmall(source.path(), folder / "out");
        join(manifest, folder / "joined");
        QCOMPARE(listing(folder / "joined"), listing(source.path()));
        for (const auto& entry : fs::recursive_directory_iterator(source.path())) {
            if (entry.is_regular_file())
                QVERIFY(readFile(entry) ==
                        readFile(folder / "joined" / entry.path().lexically_relative(source.path())));
        }
        QS_VERIFY_ERROR(join(manifest, folder / "joined"), "exists already");
        QS_VERIFY_ERROR(join(manifest, folder / "one.gguf"), "is 2 shards");
        join(manifest.string() + "#sub/c.gguf", folder / "one.gguf");
        QVERIFY(readFile(folder / "one.gguf") == bytes_);

        fs::remove(folder / "out/README.md.part1of1");
        QS_VERIFY_ERROR(join(manifest, folder / "x"), "Missing segments: README.md.part1of1");
    }

    void eachFileOfAPackageOpens() {
        const test::Scratch source;
        fillWithModels(source);
        source.write(".git/config", "hidden");
        packSmall(model_, source / "earlier");
        QCOMPARE(namesIn(package::planPack(source.path(), source / "out")),
                 "b-00001-of-00002.gguf model, README.md other, a-mmproj.gguf projector, "
                 "b-00002-of-00002.gguf shard, empty other, sub/c.gguf model");
        const std::string manifest = packSmall(source.path(), source / "out");
        const auto first = gguf::File::open(manifest);
        QVERIFY(first->problems().empty());
        QCOMPARE(first->shardPaths(), (std::vector<fs::path>{manifest, manifest + "#b-00002-of-00002.gguf"}));
        QCOMPARE(gguf::neighboursOf(*first),
                 (std::vector<fs::path>{manifest, manifest + "#a-mmproj.gguf", manifest + "#sub/c.gguf"}));
        QVERIFY(gguf::File::open(manifest + "#a-mmproj.gguf")->kind() == gguf::Kind::Projector);
        QCOMPARE(gguf::File::open(manifest + "#sub/c.gguf")->fileName(), "c.gguf");
        QS_VERIFY_ERROR(gguf::File::open(manifest + "#c.gguf"), "sub/c.gguf");
        package::writeMerge(package::planMerge(first), source / "merged.gguf");
        QVERIFY(readFile(source / "merged.gguf") == bytes_);

        const std::string second = first->shard(1).packed->segments[0].file;
        fs::remove(source / "out" / second);
        QS_VERIFY_ERROR(join(manifest, source / "one.gguf"), second.c_str());
    }

    void takesTheModelsOwnProjectors() {
        const test::Scratch folder;
        const fs::path model = folder.write("model.gguf", bytes_);
        const fs::path unnamed = folder.write("mmproj-F16.gguf", test::projectorBytes("Eyes"));
        const auto packed = [&](const package::PackOptions& options) {
            return namesIn(package::planPack(model, folder / "out", options));
        };
        QCOMPARE(packed({}), "model.gguf model, mmproj-F16.gguf projector");
        QCOMPARE(packed({.companions = {unnamed}}), "model.gguf model, mmproj-F16.gguf projector");
        QCOMPARE(packed({.findCompanions = false}), "model.gguf model");

        test::TinyModel({.architecture = "qwen2"}).write(folder / "other.gguf");
        folder.write("mmproj-own.gguf", test::projectorBytes("Tiny llama"));
        QCOMPARE(packed({}), "model.gguf model, mmproj-own.gguf projector");
        QVERIFY(
            package::planPack(model, folder / "out").notes.at(0).starts_with("mmproj-F16.gguf is left out"));
        QS_VERIFY_ERROR(packed({.companions = {model_}}), "Two of the files are named model.gguf");
    }

    void aPackageCanBeCutAnew() {
        const test::Scratch folder;
        const fs::path manifest = packSmall(
            model_, folder / "small", {.companions = {folder.write("notes", "text")}, .modelId = "me/mine"});
        const gguf::Manifest large = package::writePack(package::planPack(manifest, folder / "large"));
        QCOMPARE(listing(folder / "large"), "manifest.json model.gguf.part1of1 notes.part1of1");
        QCOMPARE(large.modelId, "me/mine");
        QCOMPARE(large.files[0].sha256, digestOf(bytes_));
        QS_VERIFY_ERROR(
            package::planPack(manifest, folder / "small", {.existing = package::Existing::Replace}),
            "one of the input files");
    }

    void refusesWhatIsNotWhole() {
        const test::Scratch folder;
        QS_VERIFY_ERROR(packSmall(folder.path(), folder / "out"), "no GGUF files");
        QS_VERIFY_ERROR(packSmall(folder.path(), folder.path()), "into itself");
        QS_VERIFY_ERROR(packSmall(model_, model_), "is a file");
        QS_VERIFY_ERROR(packSmall(folder.write("cut.gguf", bytes_.substr(0, 500'000)), folder / "out"),
                        "truncated");
        fillWithModels(folder);
        fs::remove(folder / "b-00002-of-00002.gguf");
        QS_VERIFY_ERROR(packSmall(folder / "b-00001-of-00002.gguf", folder / "out"), "Missing shards");
        QS_VERIFY_ERROR(join(model_, folder / "out"), "not a package's manifest");
        QVERIFY(!fs::exists(folder / "out"));
    }

    void cancellingAtAnyStepKeepsTheOldPackage() {
        const test::Scratch folder;
        const fs::path manifest = packSmall(model_, folder.path());
        const std::string before = listing(folder.path()) + readFile(manifest);
        QS_VERIFY_ERROR(packSmall(model_, folder.path()), "exists already");
        const auto plan = package::planPack(
            model_, folder.path(), {.segmentBytes = 1 << 20, .existing = package::Existing::Replace});
        int steps = 0;
        for (;; ++steps) {
            std::stop_source stop;
            const auto stopInTime = [&, left = steps](const std::string&, uint64_t, uint64_t) mutable {
                if (left-- == 0) stop.request_stop();
            };
            const QString error =
                test::errorOf([&] { package::writePack(plan, {stopInTime, stop.get_token()}); });
            if (!stop.stop_requested()) break;
            QCOMPARE(error, "Cancelled.");
            QCOMPARE(listing(folder.path()) + readFile(manifest), before);
        }
        QCOMPARE(steps, 4);
        QVERIFY(readFile(manifest).contains("model.gguf.part2of2"));
    }

    void aSourceThatChangesIsNotPacked() {
        const test::Scratch folder;
        const fs::path source = folder.write("model.gguf", bytes_);
        const auto plan = package::planPack(source, folder / "out", {.segmentBytes = 200'000});
        const auto shorten = [&](const std::string&, uint64_t, uint64_t) {
            fs::resize_file(source, 300'000);
        };
        QS_VERIFY_ERROR(package::writePack(plan, {shorten}), "changed on disk");
        QCOMPARE(listing(folder.path()), "model.gguf");
    }

    void joinStaysInItsTarget() {
        const test::Scratch source;
        const test::Scratch folder;
        fillWithModels(source);
        const fs::path manifest = packSmall(source.path(), folder / "out");
        const auto force = [&] {
            package::writeJoin(package::planJoin(manifest, folder / "target", package::Existing::Replace));
        };
        const fs::path outside = folder.write("outside/c.gguf", "precious");
        fs::create_directory(folder / "target");
        fs::create_directory_symlink(folder / "outside", folder / "target/sub");
        QS_VERIFY_ERROR(force(), "symbolic link");
        fs::remove(folder / "target/sub");
        fs::create_symlink(outside, folder / "target/README.md");
        QS_VERIFY_ERROR(force(), "not a plain file");
        QCOMPARE(readFile(outside), "precious");
        QCOMPARE(listing(folder / "target"), "README.md");
        QS_VERIFY_ERROR(join(manifest.string() + "#README.md", folder / "out/empty.part1of1"),
                        "one of the input files");
    }
};

QTEST_GUILESS_MAIN(PackTest)
#include "pack_test.moc"

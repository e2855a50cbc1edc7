#include "gguf/file.h"

#include <fstream>
#include <random>

#include "gguf/summary.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using namespace std::string_literals;
using gguf::File;
using test::RawGguf;

namespace {

const std::vector<float> sample = {-3.5F, 0.25F, 1e-3F, 7, 9};
constexpr uint32_t q8Id = 8;
constexpr uint64_t huge = uint64_t{1} << 62;

std::vector<float> valuesOf(const File& file, const std::string& name) {
    const gguf::Tensor* tensor = file.find(name);
    if (!tensor) return {};
    std::vector<float> values(tensor->problem.empty() ? tensor->elements() : 0);
    file.decode(*tensor, 0, values);
    return values;
}

QString problemsOf(const File& file) {
    QStringList problems;
    for (const std::string& problem : file.problems()) problems << QString::fromStdString(problem);
    return problems.join('\n');
}

/// One Q8_0 block with the scale 0.5 and the codes 0 to 31.
std::string q8Block(const RawGguf& raw) {
    std::string block = raw.number<uint16_t>(0x3800);
    for (char code = 0; code < 32; ++code) block += code;
    return block;
}

RawGguf withEverything(RawGguf raw) {
    raw.label("general.architecture", "llama")
        .pair("general.alignment", 4, raw.number<uint32_t>(raw.alignment));
    raw.pair("tokens", 9, raw.arrayHead(8, 3) + raw.text("") + raw.text("\0\xff"s) + raw.text("\xe6\xad"));
    raw.pair("nested", 9,
             raw.arrayHead(9, 2) + raw.arrayHead(3, 2) + raw.number<int16_t>(-2) + raw.number<int16_t>(300) +
                 raw.arrayHead(12, 0));
    raw.pair("flag", 7, "\x02");
    return raw.floats("empty", {})
        .tensor("q", {32, 2}, q8Id, q8Block(raw) + q8Block(raw))
        .floats("b", sample);
}

}  // namespace

#define VERIFY_PROBLEM(file, part) \
    QVERIFY2(problemsOf(*(file)).contains(part), qPrintable(problemsOf(*(file))))

class FileTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    int files_ = 0;

    std::shared_ptr<const File> open(const std::string& bytes, const std::string& name = "") {
        const auto path = scratch_ / (name.empty() ? std::to_string(++files_) : name);
        std::ofstream(path, std::ios::binary) << bytes;
        return File::open(path);
    }
    std::shared_ptr<const File> open(const RawGguf& raw, const std::string& name = "") {
        return open(raw.bytes(), name);
    }

private slots:
    void everyContainerFormGivesTheSameValues() {
        for (const RawGguf& form : {RawGguf{1}, RawGguf{2}, RawGguf{3}, RawGguf{3, true},
                                    RawGguf{3, false, 8}, RawGguf{3, false, 24}, RawGguf{3, true, 4096}}) {
            const auto file = open(withEverything(form));
            QCOMPARE(problemsOf(*file), "");
            QCOMPARE(file->bigEndian(), form.bigEndian);
            QCOMPARE(valuesOf(*file, "b"), sample);
            QCOMPARE(valuesOf(*file, "q").at(63), 15.5F);
            QCOMPARE(file->find("q")->bytes, 68U);
            QCOMPARE(file->metadata().find("tokens")->string(1), "\0\xff"s);
            QCOMPARE(file->metadata().find("tokens")->preview(99), R"(["", "\x00\xff", "\xe6\xad"])");
            QCOMPARE(file->metadata().find("nested")->preview(99), "[[-2, 300], []]");
            QCOMPARE(file->metadata().boolean("flag"), true);
        }
    }

    void acceptsLongNamesScalarsAndNoTensors() {
        const std::string stem(64, 'x');
        const auto file =
            open(RawGguf().floats(stem + "1", {1}).tensor(stem + "2", {}, 0, RawGguf().number(2.F)),
                 "Željko 田中.GGUF");
        QCOMPARE(valuesOf(*file, stem + "2"), std::vector{2.F});
        QVERIFY(!file->find(stem));
        QCOMPARE(problemsOf(*open(RawGguf().label("a", "b"))), "");
    }

    void decodesOnlyWholeBlocksInsideTheTensor() {
        const auto file = open(withEverything({}));
        std::vector<float> block(32);
        file->decode(*file->find("q"), 32, block);
        QCOMPARE(block[3], 1.5F);
        for (const uint64_t first : {uint64_t{16}, uint64_t{64}, uint64_t{0} - 32}) {
            QS_VERIFY_ERROR(file->decode(*file->find("q"), first, block), "no whole blocks");
        }
    }

    void tellsKindsApart() {
        using enum gguf::Kind;
        QCOMPARE(open(withEverything({}))->kind(), Model);
        QCOMPARE(open(RawGguf().label("general.architecture", "clip"))->kind(), Projector);
        QCOMPARE(open(RawGguf().label("general.type", "mmproj"))->kind(), Projector);
        QCOMPARE(open(RawGguf().label("general.type", "adapter"))->kind(), Adapter);
        QCOMPARE(open(RawGguf().floats("w.lora_a", sample))->kind(), Adapter);
        QCOMPARE(open(RawGguf().label("general.type", "imatrix"))->kind(), Imatrix);
        QCOMPARE(open(RawGguf().pair("general.type", 7, "\x01"))->kind(), Model);
    }

    void summarizes() {
        RawGguf raw = withEverything({});
        const gguf::Summary plain = gguf::summarize(*open(raw, "plain.gguf"));
        QCOMPARE(plain.name, "plain.gguf");
        QCOMPARE(plain.architecture, "llama");
        QCOMPARE(plain.recipe, "Q8_0");
        QCOMPARE(plain.weights, 69U);
        QCOMPARE(plain.bitsPerWeight, 88.0 * 8 / 69);
        raw.label("general.name", "Named").pair("general.file_type", 4, raw.number(15));
        QCOMPARE(gguf::summarize(*open(raw)).name, "Named");
        QCOMPARE(gguf::summarize(*open(raw)).recipe, "Q4_K_M");
    }

    void namesTypesThatItCannotDecode() {
        const std::vector<std::tuple<uint32_t, size_t, const char*>> cases = {
            {32, 160, "Q4_0_4_8"}, {36, 160, "IQ4_NL_4_4"}, {36, 96, "I2_S"},
            {139, 160, "IQ4_K"},   {142, 96, "PQ2_0"},      {999, 96, "999"}};
        for (const auto& [id, size, name] : cases) {
            const auto file =
                open(RawGguf().tensor("a", {256}, id, std::string(size, 'x')).floats("b", sample));
            VERIFY_PROBLEM(file, name);
            QVERIFY(file->find("a")->typeName.find(name) != std::string::npos);
            QCOMPARE(file->find("a")->bytes, size);
            QS_VERIFY_ERROR(valuesOf(*file, "a"), name);
            QCOMPARE(valuesOf(*file, "b"), sample);
        }
    }

    void neverDecodesASizeMismatch() {
        for (const size_t size : {1024, 1152}) {
            const auto file =
                open(RawGguf().tensor("a", {1024}, q8Id, std::string(size, 0)).floats("b", sample));
            VERIFY_PROBLEM(file, "size of Q8_0");
            QS_VERIFY_ERROR(valuesOf(*file, "a"), "needs 1088 bytes and is given " + QString::number(size));
            QCOMPARE(valuesOf(*file, "b"), sample);
        }
        VERIFY_PROBLEM(open(RawGguf().tensor("last", {1024}, q8Id, std::string(1152, 0))), "size of Q8_0");
        VERIFY_PROBLEM(open(RawGguf().tensor("a", {31}, q8Id, q8Block({}))), "not a multiple of the 32");
    }

    void distrustsAWholeTypeWhoseLayoutMostlyMisfits() {
        // Q2_0 as 34 bytes for 128 weights, where the standard has 36.
        RawGguf raw;
        raw.tensor("small", {128}, 42, std::string(34, 0));
        for (const char* name : {"a", "b", "last"}) raw.tensor(name, {4096}, 42, std::string(32 * 34, 0));
        const auto file = open(raw);
        QCOMPARE(file->problems().size(), 1U);
        VERIFY_PROBLEM(file, "another variant. Tensors affected: small, a, b, last.");
    }

    void ignoresSpareBytesThatCannotBeAnotherLayout() {
        const std::string spare(100, 'x');
        QCOMPARE(problemsOf(*open(RawGguf().floats("a", sample).bytes() + spare)), "");
        const RawGguf raw =
            RawGguf().tensor("a", {32}, q8Id, q8Block({})).tensor("b", {32}, q8Id, q8Block({}));
        QCOMPARE(problemsOf(*open(raw.bytes() + spare)), "");
    }

    void reportsImpossibleEntries() {
        VERIFY_PROBLEM(open(RawGguf().entry("a", {huge, 4}, 0, 0)), "shape is impossibly large");
        VERIFY_PROBLEM(open(RawGguf().entry("a", {0, huge}, 0, 0)), "shape is impossibly large");
        VERIFY_PROBLEM(open(RawGguf().entry("a", {8}, 0, uint64_t{0} - 32)), "offset");
        VERIFY_PROBLEM(open(RawGguf().floats("a", sample).entry("b", {1}, 0, 4)), "alignment");
        VERIFY_PROBLEM(open(RawGguf().pair("general.alignment", 0, "\0"s).floats("a", sample)),
                       "general.alignment");
        VERIFY_PROBLEM(open(RawGguf().label("general.alignment", "8").floats("a", sample)),
                       "general.alignment");
    }

    void reportsDuplicatesAndKeepsTheFirst() {
        const auto file = open(RawGguf().label("k", "1").label("k", "2").floats("t", {1}).floats("t", {2}));
        VERIFY_PROBLEM(file, "Duplicate keys");
        VERIFY_PROBLEM(file, "Duplicate tensor names: t");
        QCOMPARE(file->metadata().label("k"), "1");
        QCOMPARE(valuesOf(*file, "t"), std::vector{1.F});
    }

    void showsWhatIsLeftOfACutFile() {
        const std::string whole =
            RawGguf().floats("a", sample).floats("b", sample).floats("c", sample).bytes();
        const std::string cut = whole.substr(0, whole.size() - 40);
        const auto file = open(cut);
        VERIFY_PROBLEM(file, QString("has %1 of the %2 bytes").arg(cut.size()).arg(whole.size()));
        VERIFY_PROBLEM(file, "Tensors affected: b, c.");
        QCOMPARE(valuesOf(*file, "a"), sample);
        QS_VERIFY_ERROR(valuesOf(*file, "b"), "truncated");
        VERIFY_PROBLEM(open(cut, "m.gguf.part1of2"), "raw slice");
    }

    void noticesACutAtEveryByte() {
        const std::string whole = withEverything({}).bytes();
        for (size_t size = 1; size < whole.size(); ++size) {
            QString problems;
            const QString error = test::errorOf([&] { problems = problemsOf(*open(whole.substr(0, size))); });
            QVERIFY2((error + problems).contains("truncated"), qPrintable(QString::number(size)));
        }
    }

    void saysWhatOtherFilesAre() {
        const std::vector<std::pair<std::string, const char*>> cases = {
            {"", "empty"},
            {"\xEF\xBB\xBF\r\n<!DOCTYPE html>", "web page"},
            {"version https://git-lfs.github.com/spec/v1\n", "LFS"},
            {"tjgg\3\0\0\0"s, "older GGML"},
            {"\x3c\0\0\0\0\0\0\0{\"a\":"s, "safetensors"},
            {"\1\0\0\0\x08\0\0\0a.weight"s, "importance matrix"},
            {std::string(100, 0) + "weights", "unfinished"},
            {"PK\3\4", "PyTorch"},
            {"\x1f\x8b\x08", "compressed"},
            {"{\"error\": \"Invalid credentials\"}", "JSON"},
            {"hello", "does not start with"},
            {RawGguf{9}.bytes(), "version 9"},
            {RawGguf{9, true}.bytes(), "version 9"}};
        for (const auto& other : cases) QS_VERIFY_ERROR(open(other.first), other.second);
        QS_VERIFY_ERROR(open("<any bytes", "m.gguf.part2of2"), "raw slice");
        QS_VERIFY_ERROR(File::open(scratch_.path()), "folder");
    }

    void refusesAbsurdHeadersWithoutAllocating() {
        const RawGguf raw;
        QS_VERIFY_ERROR(open(RawGguf{.pairCount = huge}), "limit");
        QS_VERIFY_ERROR(open(RawGguf{.tensorCount = huge}), "limit");
        QS_VERIFY_ERROR(open(RawGguf().pair("k", 8, raw.count(huge))), "damaged");
        QS_VERIFY_ERROR(open(RawGguf().pair("k", 13, "")), "unknown type 13");
        QS_VERIFY_ERROR(open(RawGguf().entry("t", std::vector<uint64_t>(9, 1), 0, 0)), "9 dimensions");
        for (const uint32_t type : {4, 8, 9}) {
            QS_VERIFY_ERROR(open(RawGguf().pair("k", 9, raw.arrayHead(type, huge))), "damaged");
        }
        std::string nested;
        for (int depth = 0; depth < 1000; ++depth) nested += raw.arrayHead(9, 1);
        QS_VERIFY_ERROR(open(RawGguf().pair("k", 9, nested)), "levels deep");

        // In a large file a damaged count can fit; the file here is sparse.
        const auto large = scratch_.write("large", RawGguf().pair("k", 9, raw.arrayHead(0, 1 << 29)).bytes());
        std::filesystem::resize_file(large, 1 << 30);
        QS_VERIFY_ERROR(File::open(large), "limit of 256 MiB");
    }

    void mutatedFilesAreRefusedOrStayWithinTheirBytes() {
        std::mt19937 random(1);
        int opened = 0;
        constexpr int rounds = 3000;
        for (int round = 0; round < rounds; ++round) {
            std::string bytes = withEverything({1U + round % 3, round % 2 == 0}).bytes();
            for (int change = 0; change <= round % 4; ++change) {
                bytes[random() % bytes.size()] = static_cast<char>(random() % 2 ? random() : random() % 44);
            }
            std::shared_ptr<const File> file;
            if (!test::errorOf([&] { file = open(bytes); }).isEmpty()) continue;
            ++opened;
            for (const auto& entry : file->metadata().entries())
                QVERIFY(entry.second.preview(20).size() <= 20);
            for (const gguf::Tensor& tensor : file->tensors()) {
                if (!tensor.problem.empty()) {
                    QVERIFY(!file->problems().empty());
                } else if (tensor.elements() > 0) {
                    QVERIFY(tensor.offset + file->data(tensor).size() < bytes.size());
                    std::vector<float> values(tensor.elements());
                    file->decode(tensor, 0, values);
                }
            }
        }
        QVERIFY(opened > rounds / 10 && opened < rounds);
    }

    void anyShardOpensTheSet() {
        const std::vector paths = {
            scratch_.write("set/m-00001-of-00003.gguf", RawGguf().label("k", "v").shard(0, 3, 2).bytes()),
            scratch_.write("set/m-00002-of-00003.gguf", RawGguf().shard(1, 3, 2).floats("a", {1}).bytes()),
            scratch_.write("set/m-00003-of-00003.gguf",
                           RawGguf().shard(2, 3, 2).floats("b", sample).bytes())};
        for (const auto& path : paths) {
            const auto file = File::open(path);
            QCOMPARE(problemsOf(*file), "");
            QCOMPARE(file->shardPaths(), paths);
            QCOMPARE(file->metadata().label("k"), "v");
            QCOMPARE(file->find("b")->shard, 2U);
            QCOMPARE(valuesOf(*file, "b"), sample);
        }
    }

    void namesMissingAndForeignShards() {
        const auto path =
            scratch_.write("m-00002-of-00002.gguf", RawGguf().shard(1, 2, 2).floats("b", sample).bytes());
        VERIFY_PROBLEM(File::open(path), "Missing shards: m-00001-of-00002.gguf");
        QCOMPARE(valuesOf(*File::open(path), "b"), sample);

        const auto besides = [&](const std::string& first) {
            scratch_.write("m-00001-of-00002.gguf", first);
            return File::open(path);
        };
        VERIFY_PROBLEM(besides(RawGguf().shard(0, 2, 7).bytes()), "m-00001-of-00002.gguf is not shard 1");
        VERIFY_PROBLEM(besides(RawGguf().bytes()), "m-00001-of-00002.gguf is not shard 1");
        VERIFY_PROBLEM(besides("<html>"), "m-00001-of-00002.gguf is not a GGUF");
        VERIFY_PROBLEM(besides(RawGguf().shard(0, 2, 2).bytes()), "hold 1 tensors, but should hold 2");
        VERIFY_PROBLEM(besides(RawGguf().shard(0, 2, 2).floats("b", {1}).bytes()), "Duplicate tensor names");
        VERIFY_PROBLEM(open(RawGguf().shard(0, 2, 2), "renamed.gguf"), "original names");
        VERIFY_PROBLEM(open(RawGguf().shard(5, 2, 2)), "impossible split keys");
        QCOMPARE(problemsOf(*open(RawGguf().shard(0, 0, 0), "merged-00001-of-00002.gguf")), "");
    }

    void survivesTruncationWhileMapped() {
        const auto file = open(RawGguf().label("k", "v").floats("a", std::vector<float>(100'000, 1)));
        std::filesystem::resize_file(file->path(), 0);
        QS_VERIFY_ERROR(valuesOf(*file, "a"), "changed on disk");
        QS_VERIFY_ERROR(file->throwIfChanged(), "changed on disk");
        QCOMPARE(file->metadata().label("k"), "v");
    }

    void keepsItsValuesWhenAnotherFileTakesItsName() {
        const auto file = open(RawGguf().floats("a", sample), "replaced.gguf");
        scratch_.write("replaced.gguf", "other");
        QCOMPARE(valuesOf(*file, "a"), sample);
    }
};

QTEST_GUILESS_MAIN(FileTest)
#include "file_test.moc"

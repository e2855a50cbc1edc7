#include <cmath>
#include <numeric>
#include <random>

#include "analysis/npy_export.h"
#include "analysis/statistics.h"
#include "base/mapped_file.h"
#include "support/raw_gguf.h"
#include "support/support.h"

using namespace qs;
using namespace std::string_literals;
using analysis::Statistics;
using test::RawGguf;

class TensorTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    std::shared_ptr<const gguf::File> open(const RawGguf& raw) {
        return gguf::File::open(scratch_.write("t.gguf", raw.bytes()));
    }
    Statistics measure(const RawGguf& raw, size_t bins = 4, const Progress& progress = {}) {
        const auto file = open(raw);
        return analysis::tensorStatistics(*file, file->tensors().at(0), bins, progress);
    }
    std::string exported(const RawGguf& raw) {
        const auto file = open(raw);
        analysis::exportNpy(*file, file->tensors().at(0), scratch_ / "t.npy");
        return readFile(scratch_ / "t.npy");
    }

private slots:
    void countsNanAndInfApart() {
        const Statistics result =
            measure(RawGguf().floats("t", {NAN, -2, INFINITY, 0, -0.F, 6, -INFINITY, 1}));
        QCOMPARE((std::vector{result.finite, result.zeros, result.nans, result.infinities}),
                 (std::vector<uint64_t>{5, 2, 1, 2}));
        QCOMPARE((std::vector{result.min, result.max, result.mean}), (std::vector<double>{-2, 6, 1}));
        QCOMPARE(result.deviation, std::sqrt(36.0 / 5));
        QCOMPARE(result.kurtosis, (81 + 1 + 1 + 625) / 5.0 / (7.2 * 7.2) - 3);
        QCOMPARE(result.outlierDistance(), 5 / std::sqrt(7.2));
        QCOMPARE(result.histogram, (std::vector<uint64_t>{1, 3, 0, 1}));
    }

    void handlesTensorsWithoutARange() {
        const Statistics constant = measure(RawGguf().floats("t", {0.1F, 0.1F, 0.1F}));
        QCOMPARE(constant.deviation, 0.0);
        QVERIFY(std::isnan(constant.kurtosis) && std::isnan(constant.outlierDistance()));
        QVERIFY(std::isnan(measure(RawGguf().values("t", 28, std::vector(99'999, 0.1))).kurtosis));
        QCOMPARE(constant.histogram, (std::vector<uint64_t>{0, 0, 3, 0}));
        for (const std::vector<float>& values : {std::vector<float>{}, std::vector<float>{NAN}}) {
            const Statistics none = measure(RawGguf().floats("t", values));
            QVERIFY(std::isnan(none.min) && std::isnan(none.mean));
            QCOMPARE(none.histogram, std::vector<uint64_t>(4));
        }
    }

    void manyChunksAgreeWithAPlainLoopDespiteALargeMean() {
        std::mt19937 random(1);
        std::normal_distribution<float> normal(1e6, 1);
        std::vector<float> values(300'001);
        for (float& value : values) value = normal(random);
        values[123'456] = 1e6 - 8;
        values.back() = 1e6 + 8;
        const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
        long double squares = 0;
        std::vector<uint64_t> counts(16);
        for (const float value : values) {
            squares += (value - mean) * (value - mean);
            ++counts[std::min(static_cast<int>(value - (1e6 - 8)), 15)];
        }
        const Statistics result = measure(RawGguf().floats("t", values), counts.size());
        QCOMPARE(result.mean, static_cast<double>(mean));
        QCOMPARE(result.deviation, static_cast<double>(std::sqrt(squares / values.size())));
        QCOMPARE(result.histogram, counts);
    }

    void wideTypesKeepTheirPrecisionAndRange() {
        QCOMPARE(static_cast<int64_t>(measure(RawGguf().values<int32_t>("t", 26, {1, 16'777'217})).max),
                 16'777'217);
        const int64_t base = int64_t{1} << 60;
        QCOMPARE(measure(RawGguf{3, true}.values<int64_t>("t", 27, {base, base + 2})).deviation, 1.0);
        const Statistics doubles = measure(RawGguf().values<double>("t", 28, {-1e308, 1e308}));
        QCOMPARE(doubles.deviation, 1e308);
        QCOMPARE(doubles.histogram, (std::vector<uint64_t>{1, 0, 0, 1}));
        QCOMPARE(measure(RawGguf().floats("t", {-3e38F, 3e38F})).deviation, double{3e38F});
    }

    void reportsProgressAndStopsWhenAsked() {
        std::stop_source stop;
        int updates = 0;
        const auto onUpdate = [&](const std::string&, uint64_t, uint64_t) {
            ++updates;
            stop.request_stop();
        };
        QS_VERIFY_ERROR(measure(RawGguf().floats("t", {1, 2}), 4, {onUpdate, stop.get_token()}), "Cancelled");
        QCOMPARE(updates, 1);
    }

    void refusesAnUnreadableTensor() {
        const RawGguf raw = RawGguf().tensor("t", {4}, 999, "data");
        QS_VERIFY_ERROR(measure(raw), "999");
        QS_VERIFY_ERROR(exported(raw), "999");
    }

    void exportsFloatsInNumpyOrder() {
        const RawGguf raw;
        const std::string npy = exported(RawGguf().tensor("t", {2, 1}, 1, "\x00\x3c\x00\xc0"s));
        const std::string fields = "{'descr': '<f4', 'fortran_order': False, 'shape': (1,2,)}";
        QCOMPARE(npy, "\x93NUMPY\1\0\x76\0"s + fields + std::string(117 - fields.size(), ' ') + '\n' +
                          raw.number(1.F) + raw.number(-2.F));
    }

    void exportsIntegersAsTheyAreOverManyChunks() {
        std::vector<int32_t> values(300'000);
        std::iota(values.begin(), values.end(), 1 << 30);
        const std::string npy = exported(RawGguf{3, true}.values("t", 26, values));
        QVERIFY(npy.find("'<i4'") != std::string::npos);
        QVERIFY(npy.substr(128) == RawGguf().values("t", 26, values).data);
    }

    void exportNeverOverwritesAShard() {
        const std::string firstBytes = RawGguf().shard(0, 2, 1).bytes();
        const auto first = scratch_.write("m-00001-of-00002.gguf", firstBytes);
        const auto file = gguf::File::open(
            scratch_.write("m-00002-of-00002.gguf", RawGguf().shard(1, 2, 1).floats("t", {1}).bytes()));
        std::filesystem::create_symlink(first, scratch_ / "link.npy");
        for (const auto& output : {file->path(), first, scratch_ / "link.npy"}) {
            QS_VERIFY_ERROR(analysis::exportNpy(*file, *file->find("t"), output), "one of the input files");
        }
        QCOMPARE(readFile(first), firstBytes);
    }
};

QTEST_GUILESS_MAIN(TensorTest)
#include "tensor_test.moc"

#include <tbb/global_control.h>

#include <cmath>
#include <numeric>

#include "analysis/block.h"
#include "analysis/model_statistics.h"
#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/system.h"
#include "support/raw_gguf.h"
#include "support/support.h"
#include "support/tiny_model.h"

using namespace qs;
using namespace qs::analysis;
using Counts = std::vector<uint64_t>;
using Floats = std::vector<float>;
using test::RawGguf;

namespace {

template <class Number>
std::string bytesOf(const std::vector<Number>& numbers) {
    return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(Number)};
}

size_t measuredIn(const ModelStatistics& statistics) {
    return std::count_if(statistics.begin(), statistics.end(),
                         [](const auto& each) { return each.has_value(); });
}

/// What a stored code is multiplied by its scale as, from each format's description.
double levelOf(quant::Type type, int code) {
    using enum quant::Type;
    constexpr std::array iq4 = {-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113};
    constexpr std::array e2m1 = {0.0, 0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0};
    if (type == IQ4_NL || type == IQ4_XS) return iq4.at(code);
    if (type == MXFP4 || type == NVFP4) return e2m1.at(code % 8) * (code < 8 ? 1 : -1);
    if (type == Q1_0) return code ? 1 : -1;
    const std::map<quant::Type, int> zeros = {{Q4_0, 8}, {Q5_0, 16}, {Q3_K, 4}, {Q6_K, 32},
                                              {Q2_0, 1}, {TQ1_0, 1}, {TQ2_0, 1}};
    return code - (zeros.contains(type) ? zeros.at(type) : 0);
}

}  // namespace

class SurveyTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    std::mt19937 random_{3};
    std::shared_ptr<const gguf::File> file_;

    const gguf::Tensor& open(const RawGguf& raw) {
        file_ = gguf::File::open(scratch_.write("t.gguf", raw.bytes()));
        return file_->tensors().at(0);
    }
    const gguf::Tensor& openRandom(quant::Type type, uint64_t columns, uint64_t rows) {
        return open(RawGguf().tensor("t", {columns, rows}, static_cast<uint32_t>(type),
                                     bytesOf(test::randomWeights(type, columns * rows, 0.05F, random_))));
    }
    Floats decoded() const {
        Floats values(file_->tensors()[0].elements());
        file_->decode(file_->tensors()[0], 0, values);
        return values;
    }

private slots:
    void kurtosisHoldsWhenChunksDifferInMeanAndSpread() {
        Floats values(700'003);
        for (size_t at = 0; at < values.size(); ++at) {
            values[at] = std::pow(test::randomUnit(random_), 3) * (1 + at * 1e-5) + std::sqrt(at) / 100;
        }
        const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
        long double second = 0;
        long double fourth = 0;
        for (const float value : values) {
            const long double square = (value - mean) * (value - mean);
            second += square / values.size();
            fourth += square * square / values.size();
        }
        const gguf::Tensor& tensor = open(RawGguf().tensor("t", {values.size()}, 0, bytesOf(values)));
        const Statistics many = tensorStatistics(*file_, tensor);
        QCOMPARE(many.kurtosis + 3, static_cast<double>(fourth / (second * second)));

        const tbb::global_control alone(tbb::global_control::max_allowed_parallelism, 1);
        const Statistics one = tensorStatistics(*file_, tensor);
        QVERIFY(one.mean == many.mean && one.deviation == many.deviation && one.kurtosis == many.kurtosis);
    }

    void zeroOnAnEdgeGoesToTheUpperBin() {
        for (int round = 0; round < 200; ++round) {
            const float end = std::abs(test::randomUnit(random_)) + 0.01F;
            const gguf::Tensor& tensor = open(RawGguf().floats("t", {-end, 0, end}));
            QCOMPARE(tensorStatistics(*file_, tensor, 6).histogram, (Counts{1, 0, 0, 1, 0, 1}));
        }
    }

    void aNarrowRangeCountsWhatIsOutside() {
        const gguf::Tensor& tensor =
            open(RawGguf().floats("t", {-9, 1, 1.4F, 1.5F, 2, 2.0001F, NAN, INFINITY}));
        const Histogram histogram = histogramOf(*file_, tensor, Quantity::Values, 2, Range{1, 2});
        QCOMPARE(histogram.counts, (Counts{2, 2}));
        QCOMPARE(histogram.outside, 4);
        QS_VERIFY_ERROR(histogramOf(*file_, tensor, Quantity::Values, 2, Range{2, 1}), "the lower one first");
        QS_VERIFY_ERROR(histogramOf(*file_, tensor, Quantity::Codes, 2), "no codes or scales");
    }

    void codesAndScalesRebuildEveryBlock() {
        for (const quant::TypeInfo& type : quant::allTypes()) {
            if (!type.coding) continue;
            const uint64_t columns = 3 * type.blockSize;
            const gguf::Tensor& tensor = openRandom(type.type, columns, 7);
            const Floats values = decoded();
            Counts codes(type.coding->highestCode - type.coding->lowestCode + 1);
            Floats scales;
            for (uint64_t first = 0; first < values.size(); first += type.blockSize) {
                const Block block = blockAt(*file_, tensor, {first / columns, first % columns + 5});
                QCOMPARE(block.bytes.size(), type.blockBytes);
                QCOMPARE(block.scales.size(), type.blockSize / type.coding->group);
                for (size_t at = 0; at < type.blockSize; ++at) {
                    const size_t group = at / type.coding->group;
                    const auto scaled =
                        static_cast<float>(block.scales[group] * levelOf(type.type, block.codes[at]));
                    const float rebuilt = scaled + (block.offsets.empty() ? 0 : block.offsets[group]);
                    QVERIFY2(rebuilt == values[first + at] && rebuilt == block.values[at], type.name.data());
                    ++codes.at(block.codes[at] - type.coding->lowestCode);
                }
                scales.insert(scales.end(), block.scales.begin(), block.scales.end());
            }
            QCOMPARE(histogramOf(*file_, tensor, Quantity::Codes, 8).counts, codes);
            const Histogram spread = histogramOf(*file_, tensor, Quantity::Scales, 8);
            QCOMPARE(spread.range.high, *std::max_element(scales.begin(), scales.end()));
            QCOMPARE(std::reduce(spread.counts.begin(), spread.counts.end()), scales.size());
        }
    }

    void zoomedCodesKeepABinEach() {
        const gguf::Tensor& tensor = openRandom(quant::Type::Q4_0, 64, 8);
        const Counts all = histogramOf(*file_, tensor, Quantity::Codes, 8).counts;
        QCOMPARE(histogramOf(*file_, tensor, Quantity::Codes, 8, Range{2.9, 6.5}).counts,
                 Counts(&all[3], &all[7]));
    }

    void plainNumbersComeInRunsInEitherByteOrder() {
        std::vector<int32_t> numbers(40);
        std::iota(numbers.begin(), numbers.end(), 16'777'216);
        const gguf::Tensor& tensor = open(RawGguf{3, true}.values("t", 26, numbers));
        const Block block = blockAt(*file_, tensor, {0, 39});
        QCOMPARE(block.values, std::vector<double>(numbers.begin() + 32, numbers.end()));
        QVERIFY(block.codes.empty() && block.bytes[0] == 1);
        QS_VERIFY_ERROR(blockAt(*file_, tensor, {0, 40}), "1 rows and 40 columns");
    }

    void eachHeatCellIsTheLargestWeightUnderIt() {
        using enum quant::Type;
        for (const auto& [type, columns, rows] :
             {std::tuple{Q4_K, 8704, 9}, {Q5_0, 96, 500}, {F16, 3, 5000}, {F32, 10'001, 1}}) {
            const gguf::Tensor& tensor = openRandom(type, columns, rows);
            const Floats values = decoded();
            for (int round = 0; round < 8; ++round) {
                Region region = wholeRegion(tensor);
                if (round > 0) region = {random_() % rows, random_() % columns, 0, 0};
                if (round > 0) region.rows = 1 + random_() % (rows - region.row);
                if (round > 0) region.columns = 1 + random_() % (columns - region.column);
                const HeatMap map = heatMap(*file_, tensor, region, 1 + random_() % 40, 1 + random_() % 20);
                uint64_t covered = 0;
                for (int cell = 0; cell < std::ssize(map.cells); ++cell) {
                    const Region part = map.part(cell % map.width, cell / map.width);
                    float largest = 0;
                    for (uint64_t at = 0; at < part.rows * part.columns; ++at, ++covered) {
                        const uint64_t row = part.row + at / part.columns;
                        largest = std::max(largest,
                                           std::abs(values[row * columns + part.column + at % part.columns]));
                    }
                    QCOMPARE(std::abs(map.cells[cell]), largest);
                }
                QCOMPARE(covered, region.rows * region.columns);
            }
        }
    }

    void oneOutlierOrNanIsFoundAmongAMillion() {
        Floats values = test::randomFloats(1'000'000, random_);
        values[777'123] = -50;
        values[900'000] = NAN;
        const gguf::Tensor& tensor = open(RawGguf().tensor("t", {1000, 100, 10}, 0, bytesOf(values)));
        const HeatMap map = heatMap(*file_, tensor, wholeRegion(tensor), 1, 10);
        QCOMPARE(map.cells[7], -50);
        QVERIFY(std::isnan(map.cells[9]));
        QVERIFY((findLargest(*file_, tensor, {0, 0, 900, 1000}) == Position{777, 123}));
        QVERIFY((findLargest(*file_, tensor, wholeRegion(tensor)) == Position{900, 0}));
        QS_VERIFY_ERROR(heatMap(*file_, tensor, {999, 0, 2, 1}, 1, 1), "no weights there");
    }

    void figuresAreCachedUntilTheFileChanges() {
        RawGguf raw = RawGguf().floats("a", {1, 2, NAN}).tensor("unknown", {4}, 999, "data");
        open(raw);
        QCOMPARE(measuredIn(cachedStatistics(*file_)), 0);
        const ModelStatistics first = measureModel(*file_, cachedStatistics(*file_));
        const ModelStatistics kept = cachedStatistics(*gguf::File::open(file_->path()));
        QVERIFY(kept[0] && !kept[1]);
        QVERIFY(kept[0]->nans == 1 && kept[0]->kurtosis == -2 && kept[0]->histogram == first[0]->histogram);

        // The same size and modification time, as after an edit in place by a program that hides it.
        const auto modified = std::filesystem::last_write_time(file_->path());
        QTest::qSleep(20);
        QFile same(file_->path());
        raw.data[3] ^= 0x40;
        QVERIFY(same.open(QIODevice::ReadWrite) && same.write(raw.bytes().data(), raw.bytes().size()) &&
                same.flush());
        std::filesystem::last_write_time(file_->path(), modified);
        QCOMPARE(measuredIn(cachedStatistics(*gguf::File::open(file_->path()))), 0);
    }

    void aCancelledPassKeepsWhatItMeasured() {
        RawGguf raw;
        for (int index = 0; index < 600; ++index) raw.floats(std::to_string(index), {1, 2});
        open(raw);
        std::stop_source stop;
        size_t told = 0;
        const auto tell = [&](size_t, const Statistics&) {
            ++told;
            stop.request_stop();
        };
        QS_VERIFY_ERROR(measureModel(*file_, cachedStatistics(*file_), {{}, stop.get_token()}, tell),
                        "Cancelled");
        QVERIFY(told > 0 && told < 600);
        QCOMPARE(measuredIn(cachedStatistics(*file_)), told);
        QCOMPARE(measuredIn(measureModel(*file_, cachedStatistics(*file_), {}, tell)), 600);
        QCOMPARE(told, 600);
    }

    void aDamagedOrUnwritableCacheIsDoneWithout() {
        open(RawGguf().floats("a", {1, 2}));
        measureModel(*file_, cachedStatistics(*file_));
        const auto folder = cacheHome() / "quantscope" / "statistics";
        for (const auto& entry : std::filesystem::directory_iterator(folder)) {
            std::string bytes = readFile(entry);
            bytes[110] = 'x';
            writeFile(entry, bytes);
        }
        QCOMPARE(measuredIn(cachedStatistics(*file_)), 0);
        std::filesystem::remove_all(folder);
        writeFile(folder, "not a folder");
        QCOMPARE(measureModel(*file_, cachedStatistics(*file_))[0]->max, 2);
        std::filesystem::remove(folder);
    }

    void aFileCutWhileOpenGivesNoFigures() {
        const gguf::Tensor& tensor = openRandom(quant::Type::Q8_0, 1024, 64);
        std::filesystem::resize_file(file_->path(), 100);
        QS_VERIFY_ERROR(measureModel(*file_, ModelStatistics(1)), "changed on disk");
        QS_VERIFY_ERROR(heatMap(*file_, tensor, wholeRegion(tensor), 4, 4), "changed on disk");
        QS_VERIFY_ERROR(blockAt(*file_, tensor, {60, 0}), "changed on disk");
        QCOMPARE(measuredIn(cachedStatistics(*file_)), 0);
    }
};

QTEST_GUILESS_MAIN(SurveyTest)
#include "survey_test.moc"

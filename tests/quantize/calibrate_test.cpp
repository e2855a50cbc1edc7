#include "quantize/calibrate.h"

#include <tbb/global_control.h>

#include <fstream>
#include <numeric>

#include "compare/scoring.h"
#include "cpu/cpu_backend.h"
#include "quantize/importance_tally.h"
#include "support/family_models.h"
#include "support/variants.h"

using namespace qs;
using namespace qs::quantize;
using namespace qs::test;
using quant::Type;

namespace {

constexpr int chunkTokens = 64;

CalibrationSettings chunksOf(int chunks, int first = 0) {
    return {.chunkTokens = chunkTokens, .firstChunk = first, .chunks = chunks, .context = {.threads = 1}};
}

std::vector<int32_t> firstChunk(const runtime::Model& model) {
    return compare::passagesOf(model, textOf(400), chunkTokens, {}).front().tokens;
}

/// What one pass through the whole graph is multiplied by, as in a chat.
Importance ofWholePass(const runtime::Model& model) {
    Importance importance;
    ImportanceTally tally(model.file(), importance);
    const cpu::CpuBackend backend(1, cpu::defaultKernelSet(), &tally);
    std::vector<graph::BatchToken> batch;
    for (const int32_t token : firstChunk(model))
        batch.push_back({token, 0, static_cast<int>(batch.size()), true});
    const graph::Graph graph = model.graph();
    const graph::Limits limits = {.context = chunkTokens, .batch = chunkTokens, .outputs = chunkTokens};
    backend.load(graph, graph::makePlan(graph, limits, backend), {})->run({batch}, {});
    return importance;
}

/// Changes if the columns or the experts change places. As in check_importance.py.
double fingerprintOf(const std::vector<float>& values) {
    double sum = 0;
    for (size_t index = 0; index < values.size(); ++index)
        sum += values[index] * static_cast<double>(1 + index % 7);
    return sum;
}

}  // namespace

class CalibrateTest : public QObject {
    Q_OBJECT

    Scratch scratch_;
    int files_ = 0;

    std::shared_ptr<const gguf::File> open(const TinyModel& model) {
        return gguf::File::open(model.write(scratch_ / std::to_string(++files_)));
    }

private slots:
    void theFirstProductsSeeTheNormalisedEmbeddings() {
        const auto file = open(TinyModel({.type = Type::F32}));
        std::vector<float> gain(256);
        std::vector<float> row(256);
        std::vector<float> expected(256);
        file->decode(*file->find("blk.0.attn_norm.weight"), 0, gain);
        for (const int32_t token : firstChunk(runtime::Model(file))) {
            file->decode(*file->find("token_embd.weight"), token * row.size(), row);
            const double square = std::inner_product(row.begin(), row.end(), row.begin(), 0.0) / 256 + 1e-5;
            for (size_t at = 0; at < row.size(); ++at)
                expected[at] += std::pow(row[at] * gain[at], 2) / square;
        }
        const Importance importance = calibrate(file, textOf(400), chunksOf(1)).importance;
        for (const char* name : {"blk.0.attn_q.weight", "blk.0.attn_k.weight", "blk.0.attn_v.weight"})
            QVERIFY(relativeError(importance.tensors.at(name).squares, expected) < 1e-5);
        QCOMPARE(importance.tensors.size(), 2 * 7 + 1);
        QVERIFY(importance.tensors.contains("output.weight"));
        QVERIFY(importance.chunks == 1 && importance.chunkTokens == chunkTokens &&
                importance.model == "Tiny llama");
    }

    void layerByLayerIsOneWholePass_data() { addFamilyRows(); }
    void layerByLayerIsOneWholePass() {
        QFETCH(QString, name);
        CalibrationSettings settings = chunksOf(1);
        settings.context.adapters = familyAdapters(name.toStdString());
        const auto model =
            runtime::Model::adapted(familyModel(name.toStdString()), settings.context.adapters);
        const gguf::File& file = model->file();
        const Importance importance = calibrate(file.shared_from_this(), textOf(400), settings).importance;
        QCOMPARE(whyForeign(importance, file), "");
        QVERIFY(importance.tensors.contains(model->tiesEmbedding() ? "token_embd.weight" : "output.weight"));
        for (const auto& [weight, sums] : ofWholePass(*model).tensors) {
            const InputSums* ours = importance.find(*file.find(weight));
            QVERIFY2(ours && ours->counts == sums.counts, weight.c_str());
            QVERIFY2(relativeError(ours->squares, sums.squares) < 1e-5, weight.c_str());
        }
    }

    /// See docs/importance.md for how these were recorded.
    void agreesWithLlamaImatrix() {
        const compare::SampleText text = compare::readSampleText(testFile("../LICENSE"));
        std::ifstream records(testFile("quantize/golden_importance.txt"));
        std::map<std::string, Importance> matrices;
        std::string name;
        std::string weight;
        for (double squares = 0, counts = 0; records >> name >> weight >> squares >> counts;) {
            if (!matrices.contains(name))
                matrices[name] = calibrate(gguf::File::open(familyFile(name)), text, chunksOf(4)).importance;
            const InputSums& sums = matrices[name].tensors.at(weight);
            const std::string where = fmt::format("{} {}", name, weight);
            QVERIFY2(isNear(fingerprintOf(sums.squares), squares, 0.01), where.c_str());
            QVERIFY2(isNear(fingerprintOf(sums.counts), counts, 0.01), where.c_str());
        }
        QVERIFY(records.eof() && matrices.size() >= 4);
    }

    void coversThePredictionLayer() {
        const auto file = gguf::File::open(familyFile("qwen35"));
        const Importance importance = calibrate(file, textOf(400), chunksOf(2)).importance;
        for (const char* name :
             {"blk.4.nextn.eh_proj.weight", "blk.4.attn_q.weight", "blk.4.ffn_down.weight"})
            QCOMPARE(importance.tensors.at(name).counts, std::vector<float>{2 * (chunkTokens - 1)});
        QCOMPARE(importance.tensors.at("token_embd.weight").counts, std::vector<float>{2 * chunkTokens});
    }

    void eachChunkStartsAfresh() {
        const auto file = gguf::File::open(familyFile("qwen35moe"));
        const Importance first = calibrate(file, textOf(400), chunksOf(1)).importance;
        const Importance second = calibrate(file, textOf(400), chunksOf(1, 1)).importance;
        for (const auto& [name, both] : calibrate(file, textOf(400), chunksOf(2)).importance.tensors) {
            std::vector<float> sum = first.tensors.at(name).squares;
            std::ranges::transform(sum, second.tensors.at(name).squares, sum.begin(), std::plus());
            QVERIFY2(sum == both.squares, name.c_str());
        }
    }

    void threadsMemoryAndBatchesChangeNothing() {
        const tbb::global_control threads(tbb::global_control::max_allowed_parallelism, 3);
        const auto file = open(TinyModel({.type = Type::F32}));
        const Importance plain = calibrate(file, textOf(400), chunksOf(3)).importance;
        CalibrationSettings settings = chunksOf(3);
        settings.context.threads = 3;
        settings.stateBytes = 1;
        for (const auto& [name, sums] : calibrate(file, textOf(400), settings).importance.tensors)
            QVERIFY2(sums.squares == plain.tensors.at(name).squares, name.c_str());
        settings.context.batch = 29;
        for (const auto& [name, sums] : calibrate(file, textOf(400), settings).importance.tensors) {
            QCOMPARE(sums.counts, std::vector<float>{3 * chunkTokens});
            QVERIFY2(relativeError(sums.squares, plain.tensors.at(name).squares) < 1e-4, name.c_str());
        }
    }

    void reportsTheExpertsThatSawNothing() {
        TinyModel model = editableFamilyModel("qwen3moe");
        // With equal scores, the first experts are always picked.
        const auto file = open(withScaled(model, "blk.1.ffn_gate_inp.weight", 0));
        const Calibration calibration = calibrate(file, textOf(400), chunksOf(0));
        std::vector<int> idle(present(file->metadata().integer("qwen3moe.expert_count")) -
                              present(file->metadata().integer("qwen3moe.expert_used_count")));
        std::ranges::iota(idle, present(file->metadata().integer("qwen3moe.expert_used_count")));
        QCOMPARE(calibration.idleExperts.at(1), idle);
        QVERIFY(calibration.notices.back().contains("No token reached"));
        QCOMPARE(calibration.importance.tensors.at("blk.1.ffn_down_exps.weight").means().back(), 1);
    }

    void progressEndsAtAllTokensAndCancelStops() {
        const auto file = gguf::File::open(familyFile("qwen35"));
        std::vector<uint64_t> steps;
        calibrate(file, textOf(400), chunksOf(2),
                  {[&](const std::string&, uint64_t done, uint64_t) { steps.push_back(done); }});
        QVERIFY(std::ranges::is_sorted(steps) && steps.size() > 8 && steps.back() == 2 * chunkTokens);

        std::stop_source stop;
        const auto cancel = [&](const std::string&, uint64_t done, uint64_t) {
            if (done > 0) stop.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled,
                                 calibrate(file, textOf(400), chunksOf(2), {cancel, stop.get_token()}));
    }

    void refusesWhatItCannotUse() {
        const auto file = open(TinyModel());
        QS_VERIFY_ERROR(calibrate(file, textOf(100)), "one chunk takes 512");
        QS_VERIFY_ERROR(calibrate(file, textOf(0)), "longer text");
        QS_VERIFY_ERROR(calibrate(file, textOf(400), chunksOf(1, 50)), "after skipping 50");
        QS_VERIFY_ERROR(calibrate(file, textOf(400), chunksOf(-1)), "negative");
        QVERIFY(calibrate(file, textOf(100), chunksOf(0)).notices.at(0).contains("only 64 tokens"));
        const auto damaged = open(withScaled(TinyModel({.type = Type::F32}), "blk.1.ffn_up.weight", NAN));
        QS_VERIFY_ERROR(calibrate(damaged, textOf(400), chunksOf(1)),
                        "inputs of blk.1.ffn_down.weight are NaN");
    }
};

QTEST_GUILESS_MAIN(CalibrateTest)
#include "calibrate_test.moc"

#include <sys/resource.h>

#include <QScopeGuard>

#include "base/mapped_file.h"
#include "compare/weights.h"
#include "gguf/summary.h"
#include "support/family_models.h"
#include "support/quantizing.h"
#include "support/raw_gguf.h"

using namespace qs;
using namespace qs::quantize;
using namespace qs::test;
using enum quant::Type;
using gguf::File;
namespace fs = std::filesystem;

namespace {

std::shared_ptr<const File> quantizeTo(const fs::path& path, const File& source, std::string_view recipe,
                                       const PlanOptions& options = {}) {
    writePlans(source, {{planOf(source, recipe, options), path}});
    return File::open(path);
}

double weightError(const File& reference, const File& variant) {
    double errors = 0;
    double squares = 0;
    for (const compare::TensorDiff& tensor : compare::diffWeights(reference, variant).tensors) {
        const compare::WeightError error = tensor.error.value_or(compare::WeightError());
        if (error.rmse == 0) continue;
        errors += error.weights * std::pow(error.rmse, 2);
        squares += error.weights * std::pow(error.rmse / error.relative, 2);
    }
    return std::sqrt(errors / squares);
}

/// What the encoder makes of each matrix in one call.
std::vector<uint8_t> encodedWhole(const File& source, const PlannedTensor& planned,
                                  const Importance& importance) {
    const gguf::Tensor& tensor = *source.find(planned.name);
    if (planned.type == planned.sourceType) return source.copyBlocks(tensor, 0, tensor.elements());
    const InputSums* sums = importance.find(tensor);
    const std::vector<float> means = sums ? sums->means() : std::vector<float>();
    const size_t columns = tensor.shape[0];
    std::vector<float> weights(columns * tensor.shape[1]);
    std::vector<uint8_t> bytes(planned.bytes());
    for (size_t matrix = 0; matrix * weights.size() < tensor.elements(); ++matrix) {
        source.decode(tensor, matrix * weights.size(), weights);
        encode::encodeRows(planned.type, weights, columns,
                           sums ? std::span(means).subspan(matrix * columns, columns) : std::span(means),
                           &bytes[quant::info(planned.type).bytesFor(matrix * weights.size())]);
    }
    return bytes;
}

void setHalf(TinyTensor& tensor, size_t index, uint16_t bits) {
    std::memcpy(&tensor.bytes[2 * index], &bits, sizeof bits);
}

}  // namespace

class WriteTest : public QObject {
    Q_OBJECT

    const TinyModel model_ = halfModel();

private slots:
    void allRecipesInOnePassAreAsPlanned() {
        const Scratch scratch;
        const auto source = File::open(model_.write(scratch / "m.gguf"));
        const auto importance = importanceOf(model_);
        std::vector<Output> outputs;
        for (const Recipe& recipe : allRecipes())
            outputs.push_back(
                {planOf(*source, recipe.name, {importance}), pathFor(source->path(), recipe.name)});
        const std::vector<Written> written = writePlans(*source, outputs);
        for (size_t index = 0; index < outputs.size(); ++index) {
            const auto& [plan, path] = outputs[index];
            const auto file = File::open(path);
            QVERIFY(file->problems().empty());
            QCOMPARE(fs::file_size(path), plan.fileBytes());
            QCOMPARE(written[index].bytes, plan.fileBytes());
            QCOMPARE(gguf::summarize(*file).recipe, plan.name);
            for (const PlannedTensor& planned : plan.tensors) {
                const gguf::Tensor& tensor = *file->find(planned.name);
                QCOMPARE(tensor.type->type, planned.type);
                QVERIFY(std::ranges::equal(file->data(tensor), encodedWhole(*source, planned, *importance)));
            }
            QVERIFY(plan.name == "F16"
                        ? written[index].weightError == 0
                        : isNear(written[index].weightError, weightError(*source, *file), 0.02));
        }
        quantizeTo(scratch / "alone.gguf", *source, "IQ3_M", {importance});
        QVERIFY(readFile(scratch / "alone.gguf") == readFile(scratch / "m-IQ3_M.gguf"));
    }

    void piecesExpertsAndThreadsChangeNoByte() {
        const Scratch scratch;
        TinyModel model = halfModel({.layers = 1, .feedForward = 1312});
        // Experts that end in the middle of runs and of pieces, and a size that needs padding.
        model.tensors.push_back({"blk.0.ffn_up_exps.weight",
                                 {768, 101, 5},
                                 F16,
                                 randomWeights(F16, 768 * 505, 0.1F, model.random)});
        model.tensors.push_back({"empty.weight", {256, 0, 2}, F16, {}});
        model.addVector("odd.bias", 3, 0);
        const auto source = File::open(model.write(scratch / "m.gguf"));
        const auto importance = importanceOf(model);
        const Plan calibrated = planOf(*source, "Q4_K_S", {importance});
        const Plan plain = planOf(*source, "Q4_K_S");
        for (const int threads : {1, 1000}) {
            writePlans(*source, {{calibrated, scratch / "a.gguf"}, {plain, scratch / "b.gguf"}}, threads);
            const auto a = File::open(scratch / "a.gguf");
            const auto b = File::open(scratch / "b.gguf");
            for (const PlannedTensor& tensor : plain.tensors) {
                if (tensor.weights() == 0) continue;
                QVERIFY2(std::ranges::equal(a->data(*a->find(tensor.name)),
                                            encodedWhole(*source, tensor, *importance)),
                         tensor.name.c_str());
                QVERIFY2(
                    std::ranges::equal(b->data(*b->find(tensor.name)), encodedWhole(*source, tensor, {})),
                    tensor.name.c_str());
            }
        }
    }

    void everyFamilyStillRuns_data() { addFamilyRows(); }
    void everyFamilyStillRuns() {
        QFETCH(QString, name);
        const Scratch scratch;
        const auto source = File::open(familyFile(name.toStdString()));
        const auto logitsOf = [](const std::shared_ptr<const File>& file) {
            runtime::Context context(std::make_shared<runtime::Model>(file), {.length = 64, .gpuLayers = 0});
            return allLogits(context, goldenTokens(8));
        };
        QVERIFY(relativeError(logitsOf(quantizeTo(scratch / "q.gguf", *source, "Q8_0")), logitsOf(source)) <
                0.15);
    }

    void shardsAndBigEndianGiveTheSameFile() {
        const Scratch scratch;
        std::mt19937 random(3);
        const std::vector<float> weights = randomFloats(size_t{256} * 4, random);
        const auto add = [&](RawGguf& file, const std::string& name, const std::vector<uint64_t>& shape) {
            std::string content;
            for (const float weight : weights) content += file.number(weight);
            file.tensor(name, shape, 0, content);
        };
        const auto resultOf = [&](const fs::path& source) {
            return readFile(quantizeTo(scratch / "out.gguf", *File::open(source), "Q4_K_M")->path());
        };
        std::vector<std::string> results;
        for (const bool bigEndian : {false, true}) {
            RawGguf whole = {.bigEndian = bigEndian};
            RawGguf first = whole.label("general.architecture", "llama");
            RawGguf second = {.bigEndian = bigEndian};
            for (RawGguf* file : {&whole, &first}) add(*file, "output_norm.weight", {1024});
            for (RawGguf* file : {&whole, &second}) add(*file, "blk.0.attn_q.weight", {256, 4});
            results.push_back(resultOf(scratch.write("whole.gguf", whole.bytes())));
            scratch.write("s-00001-of-00002.gguf", first.shard(0, 2, 2).bytes());
            results.push_back(
                resultOf(scratch.write("s-00002-of-00002.gguf", second.shard(1, 2, 2).bytes())));
        }
        QCOMPARE(std::ranges::count(results, results[0]), 4);
    }

    void requantizingCopiesWhatItCanAndKnowsItsCost() {
        const Scratch scratch;
        const auto source = File::open(model_.write(scratch / "m.gguf"));
        const auto six = quantizeTo(scratch / "six.gguf", *source, "Q6_K");
        QCOMPARE(planOf(*source, "Q5_K_S").requantizingCost(), 0);
        QVERIFY(planOf(*six, "Q6_K").notices().empty());
        QVERIFY(readFile(quantizeTo(scratch / "same.gguf", *six, "Q6_K")->path()) == readFile(six->path()));

        const Plan plan = planOf(*six, "Q5_K_S");
        QVERIFY(plan.notices().at(0).contains("already quantized (Q6_K)"));
        const double direct = weightError(*source, *quantizeTo(scratch / "a.gguf", *source, "Q5_K_S"));
        const double twice = weightError(*source, *quantizeTo(scratch / "b.gguf", *six, "Q5_K_S"));
        QVERIFY(isNear(plan.requantizingCost(), twice / direct - 1, 0.35));
    }

    void oddValuesAreNamedAndLeaveNothing() {
        const Scratch scratch;
        const auto attempt = [&](const TinyModel& model, const char* recipe) {
            quantizeTo(scratch / "out.gguf", *File::open(model.write(scratch / "m.gguf")), recipe);
        };
        TinyModel model = model_;
        setHalf(model.tensor("blk.1.ffn_up.weight"), 70'000, 0x7E00);
        QS_VERIFY_ERROR(attempt(model, "Q4_0"), "blk.1.ffn_up.weight holds NaN at weight 70000");
        setHalf(model.tensor("blk.1.ffn_up.weight"), 70'000, 0xFC00);
        QS_VERIFY_ERROR(attempt(model, "F16"), "blk.1.ffn_up.weight holds Inf");
        QS_VERIFY_ERROR(attempt(withScaled(quantized(model_, BF16), "blk.0.attn_k.weight", 1e8F), "Q8_0"),
                        "too large for Q8_0");
        QCOMPARE(filesIn(scratch), 1);
        attempt(withScaled(quantized(model_, F32), "blk.0.attn_k.weight", 1e30F), "BF16");
        QCOMPARE(filesIn(scratch), 2);
    }

    void inputsAreNeverOverwritten() {
        const Scratch scratch;
        const auto source = File::open(model_.write(scratch / "m.gguf"));
        const Plan plan =
            planOf(*source, "Q8_0", {importanceOf(model_), scratch.write("matrix.gguf", "kept")});
        fs::create_symlink(source->path(), scratch / "link.gguf");
        for (const char* name : {"m.gguf", "link.gguf", "matrix.gguf"})
            QS_VERIFY_ERROR(writePlans(*source, {{plan, scratch / "ok.gguf"}, {plan, scratch / name}}),
                            "one of the input");
        QS_VERIFY_ERROR(writePlans(*source, {{plan, scratch / "a.gguf"}, {plan, scratch / "./a.gguf"}}),
                        "own name");
        QCOMPARE(filesIn(scratch), 3);
    }

    void plansThatCannotBeWrittenAreRefused() {
        const Scratch scratch;
        const auto source = File::open(model_.write(scratch / "m.gguf"));
        const auto other = File::open(halfModel({.layers = 1}).write(scratch / "other.gguf"));
        QS_VERIFY_ERROR(writePlans(*other, {{planOf(*source, "Q8_0"), scratch / "a.gguf"}}), "not the file");
        QS_VERIFY_ERROR(quantizeTo(scratch / "a.gguf", *source, "IQ2_S"), "needs an importance matrix");
        QS_VERIFY_ERROR(quantizeTo(scratch / "a.gguf", *source, "IQ2_S", {.importanceToCome = true}),
                        "has none");
        QS_VERIFY_ERROR(sourceOf(*File::open(familyFile("llama-lora.adapter"))), "an adapter");
        fs::resize_file(other->path(), other->fileBytes() - 4096);
        QS_VERIFY_ERROR(sourceOf(*File::open(other->path())), "cannot be quantized");
        QCOMPARE(filesIn(scratch), 2);
    }

    void anInterruptedPassLeavesOlderFilesAsTheyWere() {
        const Scratch scratch;
        const auto source = File::open(model_.write(scratch / "m.gguf"));
        const std::vector<Output> outputs = {{planOf(*source, "Q4_0"), scratch / "new.gguf"},
                                             {planOf(*source, "Q8_0"), scratch.write("old.gguf", "old")}};
        for (const double share : {0.3, 1.0}) {
            std::stop_source stop;
            const auto onUpdate = [&](const std::string&, uint64_t done, uint64_t total) {
                if (done >= share * total) stop.request_stop();
            };
            QS_VERIFY_ERROR(writePlans(*source, outputs, 0, {onUpdate, stop.get_token()}), "Cancelled");
        }
        {
            rlimit usual = {};
            getrlimit(RLIMIT_FSIZE, &usual);
            const auto restore = qScopeGuard([&] { setrlimit(RLIMIT_FSIZE, &usual); });
            const rlimit tight = {outputs[0].plan.fileBytes(), usual.rlim_max};
            QCOMPARE(setrlimit(RLIMIT_FSIZE, &tight), 0);
            QS_VERIFY_ERROR(writePlans(*source, outputs), "old.gguf");
        }
        const auto truncate = [&](const std::string&, uint64_t, uint64_t) {
            fs::resize_file(source->path(), 300'000);
        };
        QS_VERIFY_ERROR(writePlans(*source, outputs, 0, {truncate}), "changed on disk");
        QCOMPARE(filesIn(scratch), 2);
        QCOMPARE(readFile(scratch / "old.gguf"), "old");
    }
};

QTEST_GUILESS_MAIN(WriteTest)
#include "write_test.moc"

#include "package/shards.h"

#include <csignal>
#include <ranges>

#include "base/interrupt.h"
#include "gguf/shard.h"
#include "support/packages.h"
#include "support/tiny_model.h"

using namespace qs;
using gguf::Value;
using package::SplitOptions;
using test::listing;
namespace fs = std::filesystem;

class ShardsTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    const fs::path model_ = test::TinyModel().write(scratch_ / "model.gguf");
    const std::shared_ptr<const gguf::File> file_ = gguf::File::open(model_);

    package::SplitPlan split(const fs::path& output, const SplitOptions& options) const {
        package::SplitPlan plan = package::planSplit(file_, output, options);
        package::writeSplit(plan);
        return plan;
    }

private slots:
    void mergingUndoesAnySplit() {
        for (const SplitOptions& options :
             std::vector<SplitOptions>{{},
                                       {.maxTensors = 1},
                                       {.maxTensors = 8, .metadataAlone = true},
                                       {.maxBytes = 140'000},
                                       {.maxBytes = 400'000, .maxTensors = 6}}) {
            const test::Scratch folder;
            const package::SplitPlan plan = split(folder / "part.gguf", options);
            const auto set = gguf::File::open(plan.shards.back().path);
            QVERIFY(set->problems().empty());
            QCOMPARE(set->shardPaths().size(), plan.shards.size());
            QCOMPARE(plan.tensors[0] == 0, options.metadataAlone);
            for (const auto& [shard, tensors] : std::views::zip(plan.shards, plan.tensors)) {
                QCOMPARE(fs::file_size(shard.path), shard.bytes);
                QVERIFY(shard.bytes <= options.maxBytes.value_or(UINT64_MAX));
                QVERIFY(tensors <= options.maxTensors.value_or(package::defaultShardTensors));
            }
            const package::MergePlan merge = package::planMerge(set);
            package::writeMerge(merge, folder / "merged.gguf");
            QCOMPARE(merge.bytes, fs::file_size(model_));
            QVERIFY(readFile(folder / "merged.gguf") == readFile(model_));
        }
    }

    void shardsHaveTheNamesAndKeysOfLlamaCpp() {
        const test::Scratch folder;
        const auto set = gguf::File::open(split(folder.path(), {.maxTensors = 12}).shards[0].path);
        QCOMPARE(listing(folder.path()), "model-00001-of-00002.gguf model-00002-of-00002.gguf");
        gguf::Metadata expected;
        expected.set("split.no", Value::scalar<uint16_t>(1));
        expected.set("split.tensors.count", Value::scalar<int32_t>(file_->tensors().size()));
        expected.set("split.count", Value::scalar<uint16_t>(2));
        QVERIFY(set->shard(1).metadata.entries() == expected.entries());
        QCOMPARE(package::planSplit(set, folder.path()).shards[0].path.filename(),
                 "model-00001-of-00001.gguf");
    }

    void anotherAlignmentIsDropped() {
        const test::Scratch folder;
        test::TinyModel aligned;
        aligned.metadata.set("general.alignment", Value::scalar<uint32_t>(4096));
        const auto plan = package::planSplit(gguf::File::open(aligned.write(folder / "a.gguf")), folder / "b",
                                             {.maxTensors = 5});
        package::writeSplit(plan);
        package::writeMerge(package::planMerge(gguf::File::open(plan.shards[0].path)),
                            folder / "merged.gguf");
        QVERIFY(readFile(folder / "merged.gguf") == readFile(model_));
    }

    void refusesWhatCannotWork() {
        const test::Scratch folder;
        QS_VERIFY_ERROR(split(folder / "a", {.maxBytes = 100'000}), "The tensor blk.0.ffn_");
        QS_VERIFY_ERROR(split(folder / "a", {.maxTensors = 0}), "at least one tensor");
        QS_VERIFY_ERROR(package::planMerge(file_), "not a shard");
        QS_VERIFY_ERROR(package::planMerge(gguf::File::open(test::packSmall(model_, scratch_ / "packed"))),
                        "Join the package");
        test::RawGguf many;
        for (size_t index = 0; index <= package::maxShards; ++index) many.floats(std::to_string(index), {1});
        QS_VERIFY_ERROR(package::planSplit(gguf::File::open(scratch_.write("many.gguf", many.bytes())),
                                           folder / "a", {.maxTensors = 1}),
                        "the limit is 2000");
        QCOMPARE(listing(folder.path()), "");
    }

    void keepsWhatIsThere() {
        const test::Scratch folder;
        const fs::path second = folder.write("a-00002-of-00002.gguf", "precious");
        QS_VERIFY_ERROR(split(folder / "a", {.maxTensors = 12}), "exists already");
        QCOMPARE(readFile(second), "precious");
        const SplitOptions replacing{.maxTensors = 12, .existing = package::Existing::Replace};
        const fs::path first = split(folder / "a", replacing).shards[0].path;
        const auto set = gguf::File::open(first);
        QS_VERIFY_ERROR(package::planSplit(set, folder / "a", replacing), "one of the input files");
        QS_VERIFY_ERROR(package::writeMerge(package::planMerge(set), second), "one of the input files");
        fs::remove(second);
        QS_VERIFY_ERROR(package::planMerge(gguf::File::open(first)), "Missing shards: a-00002-of-00002.gguf");
    }

    void controlCLeavesNoShard() {
        const test::Scratch folder;
        const InterruptScope interrupt;
        const auto interruptAtTheEnd = [](const std::string&, uint64_t done, uint64_t total) {
            if (done == total) raise(SIGINT);
        };
        const auto plan = package::planSplit(file_, folder / "new/a", {.maxTensors = 5});
        QS_VERIFY_ERROR(package::writeSplit(plan, {interruptAtTheEnd, interrupt.token()}), "Cancelled");
        QCOMPARE(listing(folder.path()), "");
    }
};

QTEST_GUILESS_MAIN(ShardsTest)
#include "shards_test.moc"

#include <cmath>

#include "analysis/statistics.h"
#include "quantize/importance_profile.h"
#include "support/legacy_matrix.h"
#include "support/support.h"

using namespace qs;
using namespace qs::quantize;
using test::legacyMatrix;
using test::RawGguf;
using Floats = std::vector<float>;

namespace {

RawGguf matrixFile(const Floats& squares, const Floats& counts, bool bigEndian = false) {
    RawGguf raw{.bigEndian = bigEndian};
    return raw.label("general.type", "imatrix")
        .floats("a.weight.in_sum2", squares)
        .floats("a.weight.counts", counts);
}

Importance sample() {
    return {{{"blk.0.attn_q.weight", {{2, 4, 6, 8}, {2}}},
             {"blk.0.ffn_up_exps.weight", {{1, 1, 1, 5, 0, 0, 0, 0, 3, 3, 3, 3}, {1, 0, 3}}}},
            {"notes.txt"},
            3,
            512,
            "Tiny"};
}

}  // namespace

class ImportanceTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;
    int files_ = 0;

    std::filesystem::path write(const std::string& bytes) {
        return scratch_.write(std::to_string(++files_), bytes);
    }
    Importance read(const std::string& bytes) { return readImportance(write(bytes)); }

    std::shared_ptr<const gguf::File> model(uint64_t columns, bool withExperts = true) {
        const auto zeros = [](uint64_t count) { return std::string(count * sizeof(float), 0); };
        RawGguf raw;
        raw.tensor("token_embd.weight", {columns, 8}, 0, zeros(columns * 8));
        raw.tensor("blk.0.attn_q.weight", {columns, 2}, 0, zeros(columns * 2));
        if (withExperts) raw.tensor("blk.0.ffn_up_exps.weight", {columns, 2, 3}, 0, zeros(columns * 6));
        return gguf::File::open(write(raw.bytes()));
    }

private slots:
    void writesTheGgufFormAndReadsItBack() {
        writeImportance(sample(), scratch_ / "named.dat");
        const auto file = gguf::File::open(scratch_ / "named.dat");
        QCOMPARE(file->kind(), gguf::Kind::Imatrix);
        QCOMPARE(file->find("blk.0.ffn_up_exps.weight.in_sum2")->shape, std::vector<uint64_t>({4, 3}));
        QCOMPARE(file->find("blk.0.ffn_up_exps.weight.counts")->shape, std::vector<uint64_t>({1, 3}));
        QCOMPARE(file->metadata().find("imatrix.datasets")->typeText(), "string[1]");
        for (const char* key : {"imatrix.chunk_count", "imatrix.chunk_size"})
            QCOMPARE(file->metadata().find(key)->typeText(), "u32");

        const Importance back = readImportance(scratch_ / "named.dat");
        QVERIFY(back.datasets == sample().datasets && back.chunks == 3 && back.chunkTokens == 512);
        QCOMPARE(back.model, "Tiny");
        QCOMPARE(back.tensors.at("blk.0.attn_q.weight").means(), Floats({1, 2, 3, 4}));
        QCOMPARE(back.tensors.at("blk.0.ffn_up_exps.weight").means(),
                 Floats({1, 1, 1, 5, 1, 1, 1, 1, 1, 1, 1, 1}));
    }

    void takesEitherByteOrderAndIgnoresWhatItDoesNotNeed() {
        for (const bool bigEndian : {false, true}) {
            RawGguf raw = matrixFile({2, 6}, {2}, bigEndian);
            raw.floats("a.weight.in_sum", {-1, -2})
                .floats("a.weight.stats", {NAN})
                .label("imatrix.chunk_count", "x");
            const Importance importance = read(raw.bytes());
            QCOMPARE(importance.tensors.size(), 1);
            QCOMPARE(importance.tensors.at("a.weight").means(), Floats({1, 3}));
        }
    }

    void readsTheLegacyForm() {
        const std::vector<test::LegacyEntry> entries = {{"odd.weight", 4, {4, 8, 2}},
                                                        {"b.weight", 0, {5, 7}}};
        const Importance full = read(legacyMatrix(entries, "wiki.txt"));
        QCOMPARE(full.tensors.at("odd.weight").means(), Floats({1, 2, 0.5}));
        QCOMPARE(full.tensors.at("b.weight").means(), Floats({5, 7}));
        QVERIFY(full.chunks == 7 && full.chunkTokens == 0 && full.datasets.at(0) == "wiki.txt");
        const Importance oldest = read(legacyMatrix(entries));
        QVERIFY(oldest.tensors.size() == 2 && oldest.chunks == 0 && oldest.datasets.empty());

        // Its values lie at any offset.
        const auto file = gguf::File::open(write(legacyMatrix(entries)));
        QVERIFY(file->kind() == gguf::Kind::Imatrix && file->problems().empty());
        QCOMPARE(analysis::tensorStatistics(*file, *file->find("odd.weight.in_sum2")).max, 8);
    }

    void refusesEveryCutOffFile() {
        const std::string legacy = legacyMatrix({{"a.weight", 1, {1, 2}}, {"b.weight", 1, {3}}});
        for (size_t size = 16; size < legacy.size(); ++size)
            QS_VERIFY_ERROR(read(legacy.substr(0, size)), "truncated");
        const std::string whole = matrixFile({1, 2}, {1}).bytes();
        for (size_t size = 1; size < whole.size(); ++size)
            QS_VERIFY_ERROR(read(whole.substr(0, size)), "truncated");
    }

    void refusesValuesThatCannotBeSums() {
        for (const float bad : {-1.0F, NAN, INFINITY}) {
            QS_VERIFY_ERROR(read(matrixFile({1, bad}, {1}).bytes()), "a.weight.in_sum2 has values");
            QS_VERIFY_ERROR(read(matrixFile({1, 2}, {bad}).bytes()), "a.weight.counts has values");
            QS_VERIFY_ERROR(read(legacyMatrix({{"a.weight", 1, {bad}}})), "negative, NaN or infinite");
        }
        // A count just above 0 must not make a mean infinite.
        QCOMPARE(read(matrixFile({1e30F}, {1e-30F}).bytes()).tensors.at("a.weight").means(), Floats{1});
    }

    void refusesDamagedAndOtherFiles() {
        QS_VERIFY_ERROR(read(matrixFile({1, 2, 3}, {1, 1}).bytes()), "3 sums and 2 counts");
        QS_VERIFY_ERROR(read(matrixFile({1}, {}).bytes()), "0 counts");
        QS_VERIFY_ERROR(read(matrixFile({1}, {1}).floats("b.in_sum2", {1}).bytes()), "no counts for b");
        QS_VERIFY_ERROR(read(RawGguf().label("general.type", "imatrix").bytes()), "no sums");
        QS_VERIFY_ERROR(read(legacyMatrix({{"a.weight", -1, {1}}})), "damaged");
        QS_VERIFY_ERROR(read(legacyMatrix({{"a.weight", 1, {}}})), "damaged");
        QS_VERIFY_ERROR(read(legacyMatrix({{"a.weight", 1, {1}}, {"a.weight", 1, {1}}})), "Duplicate");
        std::string huge = legacyMatrix({{"a.weight", 1, {1}}});
        QS_VERIFY_ERROR(read(huge.replace(20, 4, RawGguf().number(INT32_MAX))), "truncated");
        QS_VERIFY_ERROR(readImportance(*model(4)), "not an importance matrix");
        QS_VERIFY_ERROR(read("<html>"), "web page");
        QS_VERIFY_ERROR(readImportance(scratch_ / "absent"), "importance matrix cannot be read");
    }

    void tellsAMatrixOfAnotherModel() {
        Importance importance = sample();
        importance.tensors["output.weight"] = importance.tensors["token_embd.weight"] = {{1, 2, 3}, {1}};
        const auto own = model(4);
        QCOMPARE(whyForeign(importance, *own), "");
        QVERIFY(importance.find(*own->find("blk.0.ffn_up_exps.weight")));
        QVERIFY(!importance.find(*own->find("token_embd.weight")));
        QCOMPARE(whyForeign(importance, *model(8)),
                 "It has 4 values for blk.0.attn_q.weight, which needs 8.");
        QCOMPARE(whyForeign(importance, *model(4, false)), "The model has no blk.0.ffn_up_exps.weight.");
        QVERIFY(whyForeign({}, *own).contains("none"));
        QCOMPARE(importanceBytes(*own), (4 + 4 + 12) * sizeof(float));
    }

    void profilesWeighExpertsByTheirInputs() {
        const Importance importance = sample();
        const auto profiles = profilesOf(importance, *model(4));
        QVERIFY(!profiles[0]);
        const ImportanceProfile experts = profiles[2].value_or(ImportanceProfile());
        QCOMPARE(experts.columns, Floats({1, 1, 1, 2}));
        QVERIFY(experts.matrices == 3 && experts.idleMatrices == 1 && experts.columnsOf(1).empty());
        QCOMPARE(experts.columnsOf(2), Floats({1, 1, 1, 1}));
        QCOMPARE(experts.mean, 1.25);
        QCOMPARE(experts.topShare, 0.4);

        const Importance legacy =
            read(legacyMatrix({{"blk.0.ffn_up_exps.weight", 2, {0, 0, 0, 0, 2, 4, 6, 8, 0, 0, 0, 0}}}));
        QCOMPARE(profilesOf(legacy, *model(4))[2].value_or(ImportanceProfile()).columnsOf(1),
                 Floats({1, 2, 3, 4}));
    }
};

QTEST_GUILESS_MAIN(ImportanceTest)
#include "importance_test.moc"

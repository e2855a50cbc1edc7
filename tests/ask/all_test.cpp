#include "ask/ask_all.h"
#include "ask/local.h"
#include "ask/parting.h"
#include "ask/round_report.h"
#include "base/utf8.h"
#include "runtime/context.h"
#include "support/fake_endpoint.h"
#include "support/parrot.h"
#include "support/tiny_model.h"

using namespace qs;
using namespace qs::ask;

namespace {

const Question greeting{{{"user", "Hi"}}};
const std::string suite = R"({"prompt": "a", "json": true}
    {"prompt": "b", "contains": "1"}
    {"prompt": "c", "matches": "^.2"}
    {"prompt": "d"})";

Trace traceOf(const std::vector<std::string>& pieces, Ending ending = Ending::Finished) {
    Trace trace{{.ending = ending}};
    for (const std::string& piece : pieces) {
        trace.steps.push_back({trace.answer.text.size(), {piece, 0.5}, {{piece, 0.5}, {"rare", 0.01}}});
        trace.answer.text += piece;
    }
    return trace;
}

/// From a fresh pass over all the tokens.
double probabilityAfter(const Column& column, const std::vector<text::Token>& tokens, text::Token token) {
    runtime::Context context(std::make_shared<const runtime::Model>(std::get<LocalModel>(column.source).file),
                             {.batch = 1, .gpuLayers = 0});
    const std::span<float> logits = context.feed(tokens, 0);
    double total = 0;
    for (const float logit : logits) total += std::exp(logit - logits[token]);
    return 1 / total;
}

}  // namespace

class AskAllTest : public QObject {
    Q_OBJECT

    test::Scratch scratch_;

    static Column columnOf(const std::filesystem::path& path) {
        return {path.stem(), LocalModel{gguf::File::open(path), {.length = 256, .batch = 1, .gpuLayers = 0}}};
    }

    Column parrot(const std::string& reply) const {
        return columnOf(test::writeCheckpoint(test::parrot(reply), scratch_ / (reply + ".gguf")));
    }

private slots:
    void aPartingGoesBackToASharedBoundary() {
        const Parting parting =
            findParting(traceOf({"é", " con", "firm"}), traceOf({"é", " conf", "ess"})).value_or(Parting());
        QCOMPARE(parting.offset, 2U);
        QCOMPARE(parting.token, 2);
        const Fork taken = parting.taken.value_or(Fork());
        QCOMPARE(oddsOf(taken, "A", "B"), "A ≤ 1.0 % → B 50.0 %");
        QCOMPARE(taken.choice.description(), "“ conf”");
        QVERIFY(!parting.sharedTokens);

        QVERIFY(!findParting(traceOf({"un", "ite"}), traceOf({"unite"})));
        QVERIFY(!findParting(traceOf({"a", "b"}), traceOf({"a"}, Ending::Pending)));
        QVERIFY(!findParting(traceOf({"a"}, Ending::TooLong), traceOf({"a", "b"})));
        const Parting inText = findParting({{"aé b"}}, {{"aèx b"}}).value_or(Parting());
        QCOMPARE(inText.offset, 1U);
        QCOMPARE(inText.length, 3U);
    }

    void aPartingAlwaysCoversTheFirstDifference() {
        const std::vector<std::string> pieces = {"a", "ab", "b", " ", "é", "è", "éa", "日"};
        std::mt19937 random(5);
        const auto randomTrace = [&] {
            std::vector<std::string> chosen(random() % 4);
            for (std::string& piece : chosen) piece = pieces[random() % pieces.size()];
            Trace trace = traceOf(chosen);
            if (random() % 3 == 0) trace.steps.clear();
            return trace;
        };
        for (int trial = 0; trial < 5000; ++trial) {
            const Trace reference = randomTrace();
            const Trace variant = randomTrace();
            const std::string& theirs = reference.answer.text;
            const std::string& ours = variant.answer.text;
            const std::optional<Parting> parting = findParting(reference, variant);
            QCOMPARE(parting.has_value(), ours != theirs);
            if (!parting) continue;
            const size_t end = parting->offset + parting->length;
            QCOMPARE(ours.substr(0, parting->offset), theirs.substr(0, parting->offset));
            QVERIFY(end == ours.size() || (end < ours.size() && !theirs.starts_with(ours.substr(0, end))));
            QVERIFY(!continuesCharacter(ours[parting->offset]) && !continuesCharacter(ours[end]));
        }
    }

    void oddsAtThePartingAreBothModelsOwn() {
        test::TinyModel changed;
        test::TinyTensor& tensor = changed.tensor("blk.1.attn_output.weight");
        tensor.bytes =
            test::randomWeights(tensor.type, tensor.shape[0] * tensor.shape[1], 0.03F, changed.random);
        const Column reference = columnOf(test::TinyModel().write(scratch_ / "reference.gguf"));
        const Round round =
            askAll({{reference, columnOf(changed.write(scratch_ / "changed.gguf")), reference},
                    {greeting},
                    {.sampling = {.temperature = 0.5F, .topK = 3, .seed = 7}, .maxTokens = 40}});
        QVERIFY(round.answers[2][0].sameAsReference && !round.answers[2][0].parting);

        const Parting parting = round.answers[1][0].parting.value_or(Parting());
        QCOMPARE(round.answers[1][0].text.substr(0, parting.offset),
                 round.answers[0][0].text.substr(0, parting.offset));
        const auto before =
            tokensBefore(parting, *std::get<LocalModel>(reference.source).file, greeting.messages, {});
        for (const Fork& fork : {parting.taken.value_or(Fork()), parting.expected.value_or(Fork())}) {
            for (const size_t side : {0, 1}) {
                const Odds odds = (side == 0 ? fork.byReference : fork.byVariant).value_or(Odds());
                QVERIFY(!odds.atMost);
                const double expected = probabilityAfter(round.columns[side], before, fork.choice.token);
                QVERIFY(std::abs(odds.probability / expected - 1) < 1e-4);
            }
        }
    }

    void anEarlyEndIsAPartingWithOdds() {
        const Round round = askAll({{parrot("abcd"), parrot("ab"), parrot("abcdef")}, {greeting}});
        const Parting shorter = round.answers[1][0].parting.value_or(Parting());
        QCOMPARE(shorter.token, 3);
        QCOMPARE(shorter.length, 0U);
        const Fork end = shorter.taken.value_or(Fork());
        QCOMPARE(end.choice.description(), "the end");
        QVERIFY(end.byVariant.value_or(Odds()).probability > 0.99);
        QVERIFY(end.byReference.value_or(Odds{1}).probability < 0.01);
        const Parting longer = round.answers[2][0].parting.value_or(Parting());
        QCOMPARE(longer.offset, 4U);
        QVERIFY(longer.expected.value_or(Fork()).choice.endsReply);
    }

    void aFailureOrAStopSparesTheRest() {
        test::TinyModel lacking;
        lacking.tensors.erase(lacking.tensors.begin());
        std::stop_source stop;
        const Round round = askAll(
            {{parrot("abc"), columnOf(lacking.write(scratch_ / "lacking.gguf")), parrot("axyz"), parrot("q")},
             {greeting}},
            [&](size_t column, size_t, const Answer& answer) {
                if (column == 2 && answer.parting) stop.request_stop();
            },
            {.stop = stop.get_token()});
        QCOMPARE(round.answers[0][0].text, "abc");
        QVERIFY(round.answers[1][0].ending == Ending::Failed && !round.answers[1][0].failure.empty());
        QCOMPARE(round.answers[2][0].text, "ax");
        QCOMPARE(round.answers[2][0].ending, Ending::Stopped);
        QCOMPARE(round.answers[3][0].ending, Ending::Stopped);
        QS_VERIFY_ERROR(askAll({{}, {}, {.maxTokens = 0}}), "from 1 to");
    }

    void aLoneModelStaysLoadedUntilSomethingChanges() {
        const Column column = parrot("abc");
        Resident resident;
        askAll({{column}, {greeting}}, {}, {}, &resident);
        const std::weak_ptr<Respondent> first = resident.respondent;
        QCOMPARE(askAll({{column}, {greeting}}, {}, {}, &resident).answers[0][0].text, "abc");
        QVERIFY(!first.expired());
        QCOMPARE(askAll({{column}, {greeting}, {.maxTokens = 2}}, {}, {}, &resident).answers[0][0].text,
                 "ab");
        QVERIFY(first.expired());
        askAll({{column, column}, {greeting}}, {}, {}, &resident);
        QVERIFY(!resident.respondent);
    }

    void anEndpointJoinsAndItsKeyStaysOut() {
        const test::FakeEndpoint server(test::streamedReply({"a", "b", "x"}));
        const Round round =
            askAll({{parrot("ab?"), {"far", Endpoint(server.endpoint(), "", "sk-secret-key")}}, {greeting}});
        const Parting parting = round.answers[1][0].parting.value_or(Parting());
        QCOMPARE(parting.token, 3);
        QCOMPARE(oddsOf(parting.expected.value_or(Fork()), "near", "far"), "near 100.0 % → far 25.0 %");
        const compare::Section section = sectionOf(round);
        QCOMPARE(section.table.at(2).at(1), "abx");
        QVERIFY(dumpJson(*section.data).find(server.endpoint()) != std::string::npos);
        QVERIFY(dumpJson(*section.data).find("sk-secret") == std::string::npos);
    }

    void aSuiteScoresEachColumn() {
        const test::FakeEndpoint broken({500});
        const Round round =
            askAll({{parrot("[1]"), parrot("[12"), {"far", Endpoint(broken.endpoint(), "m", "")}},
                    parseSuite(suite, "s")});
        const Json variants = toJson(round)["variants"];
        QVERIFY(variants[0]["passed"] == 2 && variants[1]["passed"] == 1 && variants[1]["checked"] == 3);
        QVERIFY(variants[1]["replies"][0]["fault"] == "It is not valid JSON.");
        QVERIFY(variants[2]["unanswered"] == 4 && variants[2]["pass_rate"].is_null());
        QCOMPARE(broken.requests().size(), 3U);
        QCOMPARE(sectionOf(round).table.at(2), (std::vector<std::string>{"a", "pass", "fail", "error"}));
    }
};

QTEST_GUILESS_MAIN(AskAllTest)
#include "all_test.moc"

#include "compare/quality.h"

#include "base/sha256.h"
#include "base/stopwatch.h"
#include "compare/figures.h"
#include "compare/kept.h"
#include "runtime/benchmark.h"

namespace qs::compare {
namespace {

/// Rounds start at one chunk, for early figures, and double up to this many tokens. Each loads every variant
/// anew, and a stop loses the one under way.
constexpr size_t mostRoundTokens = 4096;

constexpr int speedTokens = 4;
constexpr size_t mostSpeedSamples = 7;
constexpr double speedSeconds = 0.1;

/// The median of a few short samples; just one where a token is slow.
RunSpeed speedOf(runtime::Context& context, const std::stop_token& stop) {
    const int tokens = std::min(speedTokens, context.limits().context);
    std::vector<double> samples;
    for (const Stopwatch watch;
         samples.size() < mostSpeedSamples && (samples.empty() || watch.seconds() < speedSeconds);)
        samples.push_back(runtime::measureSpeed(context, {.generated = tokens}, 1, {{}, stop}).mean);
    std::ranges::sort(samples);
    return {samples[samples.size() / 2], context.setup().options.gpuLayers.value_or(0),
            context.setup().layers};
}

struct Entry {
    Variant variant;
    std::string label;
    Kept kept;
    ModelPointer model = {};  ///< Null if it cannot run.
    bool isScored = true;
    Scores scores = {};
    std::optional<RunSpeed> speed = {};
    std::string problem = {};

    void giveUp(std::string reason) {
        isScored = false;
        problem = std::move(reason);
    }
};

class Measurement {
public:
    Measurement(const Variants& variants, const SampleText& text, const QualitySettings& settings,
                const Progress& progress)
        : settings_(settings), loader_(settings.context, progress) {
        requireVariants(variants);
        if (settings.chunks < 0) throw Error("The number of chunks cannot be negative.");
        if (const std::string why = obstaclesBetween(variants[0], variants[0]).quality; !why.empty())
            throw Error("{}", why);
        passages_ =
            passagesOf(runtime::Model(variants[0].file), text, settings.chunkTokens, settings.preTokenizer);
        if (settings.chunks > 0 && std::ssize(passages_) > settings.chunks) passages_.resize(settings.chunks);

        const std::string textHash =
            fmt::format("{} {} {}", sha256Of(text.content), settings.chunkTokens, settings.preTokenizer);
        const std::vector<std::string> labels = labelsOf(variants);
        for (const Variant& variant : variants) {
            Entry& entry = entries_.emplace_back(Entry{
                variant, labels[entries_.size()], Kept(variants[0], variant, textHash, settings.context)});
            if (obstaclesBetween(variant, variant).quality.empty())
                entry.model = std::make_shared<const runtime::Model>(variant.file);
            if (std::string why = obstaclesBetween(variants[0], variant).quality; !why.empty())
                entry.giveUp(std::move(why));
            if (!settings.usesKept) continue;
            entry.scores = entry.kept.scores();
            if (settings.measuresSpeed) entry.speed = entry.kept.speed();
        }
    }

    void run(const OnComparison& onUpdate) {
        const auto report = [&] {
            if (onUpdate) onUpdate(result());
        };
        if (scoreRound()) report();
        for (Entry& entry : entries_) {
            if (!settings_.measuresSpeed || !entry.model || entry.speed) continue;
            measureSpeed(entry);
            report();
        }
        while (scoreRound()) report();
    }

    Comparison result() const {
        Comparison comparison = {.variants = std::vector<Measured>(entries_.size()),
                                 .chunkTokens = static_cast<int>(passages_[0].tokens.size()),
                                 .chunks = static_cast<int>(passages_.size()),
                                 .notices = loader_.notices()};
        const auto hasScores = [&](const Entry& entry) { return entry.isScored && chunksOf(entry) > 0; };
        for (const Entry& entry : entries_) {
            if (hasScores(entry) &&
                (comparison.chunksDone == 0 || std::cmp_less(chunksOf(entry), comparison.chunksDone)))
                comparison.chunksDone = static_cast<int>(chunksOf(entry));
        }
        comparison.scoredTokens = comparison.chunksDone * passages_[0].scored();
        const auto shared = [&](const Entry& entry) {
            return ScoreSpan(entry.scores).first(comparison.scoredTokens);
        };
        for (size_t index = 0; index < entries_.size(); ++index) {
            const Entry& entry = entries_[index];
            Measured& measured = comparison.variants[index];
            measured.speed = entry.speed;
            measured.problem = entry.problem;
            measured.versus.resize(entries_.size());
            if (!hasScores(entry)) continue;
            measured.quality = qualityOf(shared(entry));
            for (size_t other = 0; other < entries_.size(); ++other) {
                if (hasScores(entries_[other]))
                    measured.versus[other] = pairedLoss(shared(entry), shared(entries_[other]));
            }
        }
        return comparison;
    }

private:
    size_t chunksOf(const Entry& entry) const {
        return std::min(entry.scores.size() / passages_[0].scored(), passages_.size());
    }

    /// Runs an action of one variant, whose failure must not end the others.
    template <class Action>
    static std::string failureOf(const Action& action) {
        try {
            action();
            return {};
        } catch (const Cancelled&) {
            throw;
        } catch (const Error& error) {
            return error.what();
        }
    }

    void measureSpeed(Entry& entry) {
        loader_.progress().update(message("Timing {}", entry.label), 0, 0);
        const std::string failure = failureOf([&] {
            const RunSpeed speed =
                speedOf(*loader_.loadWhole(entry.model, entry.variant.cache), loader_.progress().stop);
            entry.kept.keep(speed);
            entry.speed = speed;
        });
        if (entry.problem.empty()) entry.problem = failure;
    }

    /// Takes those that are furthest behind some chunks further. False if all are done.
    bool scoreRound() {
        size_t first = passages_.size();
        for (const Entry& entry : entries_) {
            if (entry.isScored) first = std::min(first, chunksOf(entry));
        }
        if (first == passages_.size()) return false;
        const size_t longest = std::max<size_t>(mostRoundTokens / passages_[0].tokens.size(), 1);
        size_t end = std::min(first + std::clamp<size_t>(first, 1, longest), passages_.size());
        std::vector<Entry*> behind;
        for (Entry& entry : entries_) {
            if (!entry.isScored) continue;
            if (chunksOf(entry) == first) behind.push_back(&entry);
            if (chunksOf(entry) > first) end = std::min(end, chunksOf(entry));
        }
        score(behind, first, end - first);
        return true;
    }

    void score(const std::vector<Entry*>& behind, size_t first, size_t count) {
        const Passages passages = Passages(passages_).subspan(first, count);
        size_t started = 0;
        const auto endingOf = [&](const Entry& entry) {
            loader_.progress().update(message("Scoring {}", entry.label),
                                      first * (behind.size() + 1) + started++ * count,
                                      passages_.size() * (behind.size() + 1));
            return runToEnding(loader_, entry.model, entry.variant.cache, passages);
        };
        const Ending reference = endingOf(entries_[0]);
        std::vector<Ending> own(behind.size());
        std::vector<const Ending*> endings;
        std::vector<Entry*> scored;
        for (size_t index = 0; index < behind.size(); ++index) {
            Entry& entry = *behind[index];
            const bool isReference = &entry == entries_.data();
            const std::string failure = isReference ? "" : failureOf([&] { own[index] = endingOf(entry); });
            if (!failure.empty()) {
                entry.giveUp(failure);
                continue;
            }
            endings.push_back(isReference ? &reference : &own[index]);
            scored.push_back(&entry);
        }
        const std::vector<Scores> scores = scoreEndings(loader_, reference, endings, passages);
        for (size_t index = 0; index < scored.size(); ++index) add(*scored[index], scores[index]);
    }

    void add(Entry& entry, const Scores& scores) {
        if (!areFinite(scores)) {
            entry.giveUp(message("{} gives NaN or Inf in place of predictions. Check the file's health.",
                                 entry.label));
            if (&entry == entries_.data()) throw Error("{}", entry.problem);
            return;
        }
        entry.scores.insert(entry.scores.end(), scores.begin(), scores.end());
        entry.kept.keep(entry.scores);
    }

    const QualitySettings& settings_;
    Loader loader_;
    std::vector<Passage> passages_;
    std::vector<Entry> entries_;
};

}  // namespace

bool Comparison::finished() const {
    return chunks > 0 && chunksDone == chunks && std::ranges::all_of(variants, [](const Measured& one) {
               return one.quality || !one.problem.empty();
           });
}

Comparison measureQuality(const Variants& variants, const SampleText& text, const QualitySettings& settings,
                          const OnComparison& onUpdate, const Progress& progress) {
    Measurement measurement(variants, text, settings, progress);
    try {
        measurement.run(onUpdate);
    } catch (const Cancelled&) {
        // The rounds that ended stand.
    }
    return measurement.result();
}

Comparison keptQuality(const Variants& variants, const SampleText& text, const QualitySettings& settings) {
    QualitySettings reading = settings;
    reading.usesKept = true;
    return Measurement(variants, text, reading, {}).result();
}

}  // namespace qs::compare

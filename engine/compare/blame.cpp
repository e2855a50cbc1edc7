#include "compare/blame.h"

#include <cmath>
#include <numeric>
#include <ranges>

#include "compare/figures.h"
#include "compare/suspects.h"
#include "compare/sweep.h"

namespace qs::compare {
namespace {

constexpr size_t repairChunksFactor = 4;
/// Swaps go through the layers together, in waves that these bound. A stop loses the wave under way.
constexpr size_t mostWaveSwaps = 40;
constexpr size_t mostWaveBytes = size_t{512} << 20;
/// The largest effects are scored again on more text, since a short one can put close ones in the wrong
/// order.
constexpr size_t leaders = 5;

/// An output that is no number is as bad as it gets.
Estimate lossOf(const Scores& scores) {
    return areFinite(scores) ? meanLoss(scores) : Estimate{INFINITY};
}

Estimate gainOf(const Scores& before, const Scores& after) {
    if (!areFinite(after)) return {};
    return areFinite(before) ? pairedLoss(before, after) : Estimate{INFINITY};
}

Swap swapOf(const models::WeightTable& source, const std::vector<std::string>& names) {
    Swap swap;
    for (const std::string& name : names) swap[name] = source.at(name);
    return swap;
}

class Search {
public:
    Search(const Variant& reference, const Variant& variant, const BlameSettings& settings,
           const OnBlame& onUpdate, const Progress& progress)
        : reference_(reference),
          variant_(variant),
          donor_(settings.donor ? settings.donor : reference.file),
          settings_(settings),
          onUpdate_(onUpdate),
          progress_(progress),
          loader_(settings.context, progress) {
        for (const Variant& other : {variant, Variant{donor_}}) {
            if (const std::string why = obstaclesBetween(reference, other).blame; !why.empty())
                throw Error("{}", why);
        }
        model_ = std::make_shared<const runtime::Model>(reference.file);
    }

    const runtime::Model& model() const { return *model_; }

    Blame run(Passages forEffects, Passages forRepairs, const SampleText& text) {
        blame_.textName = text.name;
        blame_.textHash = text.publicHash();
        blame_.forParting = forEffects.front().rival.has_value();
        try {
            suspects_ =
                findSuspects(*reference_.file, *variant_.file, *donor_, !blame_.forParting, progress_);
            groups_ = groupsOf(suspects_);
            const Ending wanted = runToEnding(loader_, model_, reference_.cache, forRepairs);
            const Scores before = measureWhole(wanted, forRepairs);
            measureGroups(forEffects);
            measureTensors(forEffects);
            if (forRepairs.size() > forEffects.size()) measureLeaders(forRepairs);
            measureRepairs(wanted, before, forRepairs);
            blame_.finished = true;
        } catch (const Cancelled&) {
            // The waves that ended stand.
        }
        return blame_;
    }

private:
    Scores measureWhole(const Ending& wanted, Passages passages) {
        progress_.update(message("Scoring the variant"), 0, 0);
        const Ending whole = runToEnding(loader_, std::make_shared<const runtime::Model>(variant_.file),
                                         variant_.cache, passages);
        std::vector<const Ending*> endings = {&wanted, &whole};
        Ending withCache;
        if (variant_.cache != reference_.cache) {
            withCache = runToEnding(loader_, model_, variant_.cache, passages);
            endings.push_back(&withCache);
        }
        std::vector<Scores> scores = scoreEndings(loader_, wanted, endings, passages);
        if (!areFinite(scores[0]))
            throw Error("The reference gives NaN or Inf in place of predictions. Check the file's health.");
        blame_.loss = lossOf(scores[1]);
        if (scores.size() > 2) blame_.cacheEffect = lossOf(scores[2]).mean;
        return std::move(scores[1]);
    }

    void measureGroups(Passages passages) {
        std::vector<std::vector<size_t>> sets(groups_.size());
        std::ranges::transform(groups_, sets.begin(), &Group::members);
        measureEffects(message("Swapping layers"), sets, passages,
                       [&](size_t index, double effect) { groups_[index].effect = effect; });
    }

    void measureTensors(Passages passages) {
        measureAlone(message("Swapping tensors"), membersOfWorst(groups_, settings_.thorough), passages);
    }

    void measureLeaders(Passages passages) {
        std::vector<size_t> order(suspects_.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::stable_sort(order, std::greater(),
                                 [&](size_t index) { return suspects_[index].effect; });
        measureAlone(message("Confirming the worst"), {std::from_range, order | std::views::take(leaders)},
                     passages);
    }

    void measureAlone(const std::string& stage, const std::vector<size_t>& members, Passages passages) {
        std::vector<std::vector<size_t>> sets(members.size());
        std::ranges::transform(members, sets.begin(), [](size_t member) { return std::vector{member}; });
        measureEffects(stage, sets, passages, [](size_t, double) {});
    }

    /// Gives the reference each set of the variant's tensors.
    void measureEffects(const std::string& stage, const std::vector<std::vector<size_t>>& sets,
                        Passages passages, const std::function<void(size_t index, double effect)>& onEffect) {
        const models::WeightTable source = models::weightsOf(*variant_.file);
        std::vector<Swap> swaps(sets.size());
        for (size_t index = 0; index < sets.size(); ++index) {
            for (const size_t member : sets[index])
                swaps[index].merge(swapOf(source, {suspects_[member].name}));
        }
        inWaves(stage, {.model = model_, .inFloats = true}, swaps, passages, nullptr,
                [&](size_t index, const Scores& scores) {
                    const double effect = lossOf(scores).mean;
                    onEffect(index, effect);
                    if (sets[index].size() > 1) return;
                    suspects_[sets[index][0]].effect = effect;
                    suspects_[sets[index][0]].measured = true;
                });
    }

    /// Gives the variant each set of the donor's tensors.
    void measureRepairs(const Ending& wanted, const Scores& before, Passages passages) {
        std::vector<Repair> repairs = proposeRepairs(suspects_);
        const models::WeightTable source = models::weightsOf(*donor_);
        std::vector<Swap> swaps(repairs.size());
        std::ranges::transform(repairs, swaps.begin(),
                               [&](const Repair& one) { return swapOf(source, one.tensors); });
        inWaves(message("Trying repairs"),
                {std::make_shared<const runtime::Model>(variant_.file), variant_.cache}, swaps, passages,
                &wanted, [&](size_t index, const Scores& after) {
                    repairs[index].gain = gainOf(before, after);
                    if (repairs[index].gain.mean > 0) blame_.repairs.push_back(repairs[index]);
                });
    }

    void inWaves(const std::string& stage, const Sweep& sweep, std::span<const Swap> swaps, Passages passages,
                 const Ending* wanted, const std::function<void(size_t index, const Scores&)>& onScores) {
        const size_t swapBytes = passages.size() * passages.front().inputs() *
                                 models::hiddenWidth(model_->hyperparameters(), layersOf(*model_)) *
                                 sizeof(float);
        const size_t waveSwaps = std::clamp<size_t>(mostWaveBytes / swapBytes, 1, mostWaveSwaps);
        for (size_t first = 0; first < swaps.size(); first += waveSwaps) {
            const auto wave = swaps.subspan(first, std::min(waveSwaps, swaps.size() - first));
            const Progress ofWave = {[&](const std::string&, uint64_t done, uint64_t total) {
                                         progress_.update(stage, first * total + done * wave.size(),
                                                          swaps.size() * total);
                                     },
                                     progress_.stop};
            const std::vector<Scores> scores = scoreSwaps(loader_, sweep, wave, passages, wanted, ofWave);
            variant_.file->throwIfChanged();
            donor_->throwIfChanged();
            for (size_t index = 0; index < wave.size(); ++index) onScores(first + index, scores[index]);
            blame_.swaps += static_cast<int>(wave.size());
            publish();
        }
    }

    void publish() {
        shareOutEffects(groups_, suspects_);
        blame_.tensors.clear();
        for (const Group& group : groups_) {
            if (!group.effect) continue;
            for (const size_t member : group.members) blame_.tensors.push_back(suspects_[member]);
        }
        std::ranges::stable_sort(blame_.tensors, std::greater(), &TensorEffect::effect);
        std::ranges::stable_sort(blame_.repairs, std::greater(), &Repair::gainPerMegabyte);
        blame_.notices = loader_.notices();
        if (onUpdate_) onUpdate_(blame_);
    }

    const Variant& reference_;
    const Variant& variant_;
    std::shared_ptr<const gguf::File> donor_;
    const BlameSettings& settings_;
    const OnBlame& onUpdate_;
    const Progress& progress_;
    Loader loader_;
    ModelPointer model_;
    std::vector<Suspect> suspects_;
    std::vector<Group> groups_;
    Blame blame_;
};

}  // namespace

double Repair::gainPerMegabyte() const {
    constexpr int64_t fewestBytes = 4096;
    return gain.mean * (1 << 20) / static_cast<double>(std::max(addedBytes, fewestBytes));
}

Blame blameText(const Variant& reference, const Variant& variant, const SampleText& text,
                const BlameSettings& settings, const OnBlame& onUpdate, const Progress& progress) {
    if (settings.chunks < 1) throw Error("Blame needs at least one chunk.");
    Search search(reference, variant, settings, onUpdate, progress);
    const std::vector<Passage> all =
        passagesOf(search.model(), text, settings.chunkTokens, settings.preTokenizer);
    return search.run(spreadOver(all, settings.chunks), spreadOver(all, settings.chunks * repairChunksFactor),
                      text);
}

Blame blameParting(const Variant& reference, const Variant& variant, const Parting& parting,
                   const BlameSettings& settings, const OnBlame& onUpdate, const Progress& progress) {
    if (parting.before.empty() || parting.before.size() > maxPartingTokens) {
        throw Error("Blame takes 1 to {} tokens before the one in question, not {}.", maxPartingTokens,
                    parting.before.size());
    }
    if (parting.wanted == parting.chosen)
        throw Error("Both chose the same token, so there is nothing to blame.");
    Search search(reference, variant, settings, onUpdate, progress);
    for (const int32_t token : {parting.wanted, parting.chosen}) search.model().requireToken(token);
    Passage passage = {parting.before, parting.before.size(), parting.chosen};
    passage.tokens.push_back(parting.wanted);
    return search.run({&passage, 1}, {&passage, 1}, {{}, {}, true});
}

}  // namespace qs::compare

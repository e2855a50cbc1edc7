// Finds what each type would cost each tensor.

#include <algorithm>
#include <ranges>

#include "base/cache_records.h"
#include "base/in_order.h"
#include "base/sha256.h"
#include "base/system.h"
#include "compare/figures.h"
#include "compare/sweep.h"
#include "gguf/shard.h"
#include "quantize/calibrate.h"
#include "quantize/fit.h"
#include "quantize/fit_base.h"
#include "quantize/fit_trial.h"

namespace qs::quantize {
namespace {

using quant::Type;

/// Probes go through the layers together, in waves that these bound.
constexpr size_t mostWaveProbes = 64;
constexpr uint64_t mostWaveBytes = uint64_t{512} << 20;
/// A tensor that this text hardly uses may matter to another, so none counts for less than this share of the
/// typical one.
constexpr double leastShare = 1.0 / 64;

/// Raise it when a record or the way of measuring changes.
constexpr int formatVersion = 1;
constexpr std::string_view keptKind = "fit";

/// What is kept of one type of a probed tensor.
struct Record {
    uint32_t index;
    Type type;
    double error;
    double sensitivity;
};

struct Subject {
    size_t index;
    TensorTrial trial;
    TypeErrors errors = {};
    std::optional<double> sensitivity = {};  ///< Divergence per unit of error, once it is probed.

    /// What it is swapped for. A source that is one of the two would lose nothing by it.
    Type probe() const {
        return errors.at(Type::Q4_0) > errors.at(Type::IQ4_NL) / 2 ? Type::Q4_0 : Type::IQ4_NL;
    }
};

/// Those that a pass reads, but for n-gram tables, which are too large to hold a second time.
std::set<std::string> swappableNames(const runtime::Model& model) {
    std::set<std::string> names;
    const graph::Graph graph = model.graph();
    for (const graph::Node& node : graph.nodes()) {
        if (std::holds_alternative<graph::NgramEmbed>(node.op)) continue;
        for (const graph::Weight& weight : node.weights) names.insert(weight.name);
    }
    return names;
}

template <class Number>
void addNumbers(Sha256& hash, const std::vector<Number>& numbers) {
    hash.add({reinterpret_cast<const uint8_t*>(numbers.data()), numbers.size() * sizeof(Number)});
}

std::string identityOf(const gguf::File& source, const Importance& importance, compare::Passages passages) {
    Sha256 hash;
    for (const auto& [name, sums] : importance.tensors) {
        hash.add(name);
        addNumbers(hash, sums.means());
    }
    for (const compare::Passage& passage : passages) addNumbers(hash, passage.tokens);
    return fmt::format("{} {} {}", formatVersion, hash.finish(), gguf::stampsOf(source));
}

class Measurer {
public:
    Measurer(const std::shared_ptr<const gguf::File>& source, const FitSettings& settings,
             const Progress& progress)
        : model_(modelToFit(source)),
          settings_(settings),
          progress_(progress),
          loader_(settings.context, progress),
          result_{source, smallestPlan(*model_, settings.plan), {}} {}

    FitMeasurement run() {
        passages_ = passagesToProbe(*model_, settings_.text, settings_.preTokenizer);
        if (!settings_.plan.importance) calibrateMatrix();
        identity_ = identityOf(model_->file(), *result_.base.importance, passages_);
        listSubjects();
        sampleErrors();
        probeAll();
        listOptions();
        result_.notices.append_range(loader_.notices());
        return std::move(result_);
    }

private:
    const PlannedTensor& tensorOf(const Subject& subject) const {
        return result_.base.tensors[subject.index];
    }

    void calibrateMatrix() {
        CalibrationSettings settings = {.context = settings_.context, .preTokenizer = settings_.preTokenizer};
        settings.context.cache = {};
        Calibration calibration = calibrate(result_.source, settings_.text, settings, progress_);
        // The header's size was promised before the text was known.
        calibration.importance.datasets.clear();
        result_.base = smallestPlan(
            *model_, {.importance = std::make_shared<const Importance>(std::move(calibration.importance)),
                      .overrides = settings_.plan.overrides});
        result_.notices = std::move(calibration.notices);
    }

    /// With what an earlier fit found of them.
    void listSubjects() {
        const int asked = settings_.context.threads;
        const int threads = asked > 0 ? std::min(asked, availableThreads()) : usableCores();
        const Plan& plan = result_.base;
        const std::vector<Record> kept = readRecords<Record>(keptKind, identity_);
        for (size_t index = 0; index < plan.tensors.size(); ++index) {
            const PlannedTensor& planned = plan.tensors[index];
            const bool isHeldAsFloats = planned.reason != Reason::Fit && !quant::info(planned.type).coding;
            if (!planned.quantizable() || isHeldAsFloats || planned.weights() == 0) continue;
            const gguf::Tensor& tensor = model_->file().tensors()[index];
            Subject subject = {index, {model_->file(), tensor, plan.importance->find(tensor), threads}};
            for (const Record& record : kept) {
                if (record.index != index) continue;
                subject.errors[record.type] = record.error;
                subject.sensitivity = record.sensitivity;
            }
            subjects_.push_back(std::move(subject));
        }
    }

    void keep() const {
        model_->throwIfChanged();
        std::vector<Record> records;
        for (const auto& [index, trial, errors, sensitivity] : subjects_) {
            if (!sensitivity) continue;
            for (const auto& [type, error] : errors)
                records.push_back({static_cast<uint32_t>(index), type, error, *sensitivity});
        }
        writeRecords<Record>(keptKind, identity_, records);
    }

    void sampleErrors() {
        for (auto [done, subject] : std::views::enumerate(subjects_)) {
            progress_.update(message("Trying types"), done, subjects_.size());
            if (!subject.sensitivity)
                subject.errors = subject.trial.sampleErrors(tensorOf(subject).choices());
        }
    }

    void probeAll() {
        const std::set<std::string> swappable = swappableNames(*model_);
        std::vector<std::vector<Subject*>> waves;
        uint64_t waveBytes = 0;
        for (Subject& subject : subjects_) {
            const PlannedTensor& tensor = tensorOf(subject);
            const bool canBeProbed = swappable.contains(tensor.name) && subject.errors.contains(Type::Q4_0) &&
                                     subject.errors[subject.probe()] > 0;
            if (subject.sensitivity || !canBeProbed) continue;
            const uint64_t bytes = quant::info(subject.probe()).bytesFor(tensor.weights());
            if (waves.empty() || waves.back().size() == mostWaveProbes || waveBytes + bytes > mostWaveBytes) {
                waves.emplace_back();
                waveBytes = 0;
            }
            waves.back().push_back(&subject);
            waveBytes += bytes;
        }
        const std::string stage = message("Measuring each tensor's effect");
        for (size_t done = 0; done < waves.size(); ++done) {
            const auto report = [&](const std::string&, uint64_t step, uint64_t steps) {
                progress_.update(stage, done * steps + step, waves.size() * steps);
            };
            probeWave(waves[done], {report, progress_.stop});
            keep();
        }
    }

    /// Scores the source with each tensor in turn at 4 bits.
    void probeWave(const std::vector<Subject*>& wave, const Progress& progress) {
        std::vector<std::vector<uint8_t>> blocks;
        std::vector<compare::Swap> swaps;
        for (const Subject* subject : wave) {
            const Type type = subject->probe();
            graph::Weight weight = model_->weights().at(tensorOf(*subject).name);
            weight.type = &quant::info(type);
            weight.data = blocks.emplace_back(subject->trial.encode(type, progress)).data();
            swaps.push_back({{weight.name, weight}});
        }
        const std::vector<compare::Scores> scores = compare::scoreSwaps(
            loader_, {.model = model_, .inFloats = true}, swaps, passages_, nullptr, progress);
        for (const auto& [subject, own] : std::views::zip(wave, scores)) {
            if (!compare::areFinite(own))
                throw Error("The model gives NaN or Inf in place of predictions. Check the file's health.");
            subject->sensitivity = compare::meanLoss(own).mean / subject->errors.at(subject->probe());
        }
    }

    double weightsOf(const Subject& subject) const {
        return static_cast<double>(tensorOf(subject).weights());
    }

    /// The median sensitivity per weight.
    double typicalSensitivity() const {
        std::vector<double> perWeight;
        for (const Subject& subject : subjects_) {
            if (const double own = subject.sensitivity.value_or(0); own > 0)
                perWeight.push_back(own / weightsOf(subject));
        }
        std::ranges::sort(perWeight);
        // With nothing to go by, the smallest of scales lets the weights' errors decide.
        return perWeight.empty() ? 1e-20 : perWeight[perWeight.size() / 2];
    }

    /// A tensor that was not probed gets the bits of a typical one.
    void listOptions() {
        const double perWeight = typicalSensitivity();
        result_.options.resize(result_.base.tensors.size());
        for (const Subject& subject : subjects_) {
            const double typical = perWeight * weightsOf(subject);
            const double sensitivity = std::max(subject.sensitivity.value_or(typical), typical * leastShare);
            for (const auto& [type, error] : subject.errors)
                result_.options[subject.index].push_back({type, sensitivity * error});
        }
    }

    std::shared_ptr<const runtime::Model> model_;
    const FitSettings& settings_;
    const Progress& progress_;
    compare::Loader loader_;
    FitMeasurement result_;
    std::vector<compare::Passage> passages_;
    std::string identity_;
    std::vector<Subject> subjects_;
};

}  // namespace

FitMeasurement measureForFit(const std::shared_ptr<const gguf::File>& source, const FitSettings& settings,
                             const Progress& progress) {
    return Measurer(source, settings, progress).run();
}

}  // namespace qs::quantize

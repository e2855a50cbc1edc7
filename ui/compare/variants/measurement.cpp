#include "compare/variants/measurement.h"

#include "common/texts.h"

namespace qs::ui {

Measurement::Measurement(Jobs& jobs, Lineup& lineup, Runner& runner, QObject* parent)
    : QObject(parent), lineup_(lineup), runner_(runner), recalling_(jobs) {
    connect(&lineup, &Lineup::variantsChanged, this, &Measurement::reset);
    const auto followSettings = [this] {
        const compare::QualitySettings now = settings();
        if (now.context != shownFor_.context || now.preTokenizer != shownFor_.preTokenizer) reset();
    };
    connect(&lineup, &Lineup::factsChanged, this, followSettings);
    connect(&lineup, &Lineup::settingsChanged, this, followSettings);
    connect(&runner, &Runner::changed, this, &Measurement::changed);
}

void Measurement::setText(TextSource text) {
    text_ = std::move(text);
    reset();
}

const compare::Measured* Measurement::of(size_t variant) const {
    if (!result_ || variant >= result_->comparison.variants.size()) return nullptr;
    return &result_->comparison.variants[variant];
}

std::optional<compare::Recommendation> Measurement::recommendation() const {
    if (!result_) return std::nullopt;
    return compare::recommend(lineup_.headers().facts, result_->comparison);
}

QString Measurement::obstacle() const {
    if (lineup_.size() < compare::minVariants) return tr("Add a second variant to compare with this one.");
    const std::vector<compare::Facts>& facts = lineup_.headers().facts;
    const bool anyRuns = std::any_of(facts.begin() + 1, facts.end(), [](const compare::Facts& each) {
        return each.obstacles.quality.empty();
    });
    return anyRuns ? QString() : fromUtf8(facts[1].obstacles.quality);
}

compare::QualitySettings Measurement::settings() const {
    return {.context = {.length = lineup_.contextLength()}, .preTokenizer = lineup_.settings().preTokenizer};
}

void Measurement::reset() {
    result_.reset();
    shownFor_ = settings();
    recalling_.abandon();
    runner_.abandon(this);
    emit changed();
    if (!obstacle().isEmpty()) return;
    // A failure here is told when the user measures.
    recalling_.start(
        {},
        [variants = lineup_.headers().variants, read = text_.read, settings = shownFor_](const Progress&) {
            const auto text = std::make_shared<const compare::SampleText>(read());
            return Result{compare::keptQuality(variants, *text, settings), text, settings};
        },
        [this](const Result& kept) {
            if (kept.comparison.chunksDone > 0) show(kept);
        });
}

void Measurement::show(const Result& result) {
    result_ = result;
    emit changed();
}

void Measurement::start() {
    if (!obstacle().isEmpty()) return;
    recalling_.abandon();
    compare::QualitySettings chosen = settings();
    chosen.usesKept = !(result_ && result_->comparison.finished());
    runner_.start(
        this, tr("Measuring"),
        [this, variants = lineup_.headers().variants, read = text_.read, chosen](const Runner::Post& post,
                                                                                 const Progress& progress) {
            const auto text = std::make_shared<const compare::SampleText>(read());
            const auto onUpdate = [&](const compare::Comparison& soFar) {
                post(0, [this, result = Result{soFar, text, chosen}] { show(result); });
            };
            return Result{compare::measureQuality(variants, *text, chosen, onUpdate, progress), text, chosen};
        },
        [this](const Result& result) { show(result); },
        [this](const Failure& failure) { emit failed(failure); });
}

}  // namespace qs::ui

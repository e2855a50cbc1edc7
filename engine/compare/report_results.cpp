// The parts of a report that were measured.

#include <nlohmann/json.hpp>

#include "base/system.h"
#include "base/units.h"
#include "compare/recommend.h"
#include "compare/report.h"
#include "cpu/dispatch.h"

namespace qs::compare {
namespace {

std::string figure(double value) {
    return fmt::format("{:.3g}", value);
}

/// Both to the second digit of the error.
std::string withError(const Estimate& estimate) {
    if (!(estimate.error > 0) || !std::isfinite(estimate.error)) return figure(estimate.mean);
    const int decimals = std::clamp(1 - static_cast<int>(std::floor(std::log10(estimate.error))), 0, 9);
    return fmt::format("{:.{}f} ± {:.{}f}", estimate.mean, decimals, estimate.error, decimals);
}

Json orNull(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json runSettings(const runtime::ContextOptions& options) {
    return {{"threads", options.threads > 0 ? options.threads : usableCores()},
            {"batch", options.batch},
            {"gpu_layers", options.gpuLayers ? Json(*options.gpuLayers) : Json("auto")},
            {"device", options.device ? Json(*options.device) : Json()},
            {"isa", cpu::defaultKernelSet().name}};
}

std::string settingsText(const Json& settings) {
    std::string text;
    for (const auto& [key, value] : settings.items()) {
        if (value.is_null()) continue;
        text += fmt::format("{}{} {}", text.empty() ? "" : ", ", key,
                            value.is_string() ? value.get<std::string>() : value.dump());
    }
    return message("Settings: {}.", text);
}

Json variantJson(const Facts& facts, const Measured& measured) {
    const Quality quality = measured.quality.value_or(Quality());
    const auto known = [&](double value) { return measured.quality ? Json(value) : Json(); };
    return {{"label", facts.label},
            {"bytes", facts.bytes},
            {"bits_per_weight", facts.summary.bitsPerWeight},
            {"perplexity", known(quality.perplexity.mean)},
            {"perplexity_error", known(quality.perplexity.error)},
            {"kld_mean", known(quality.divergence.mean)},
            {"kld_error", known(quality.divergence.error)},
            {"kld_median", known(quality.medianDivergence)},
            {"kld_p99", known(quality.p99Divergence)},
            {"kld_max", known(quality.maxDivergence)},
            {"same_top", known(quality.sameTop)},
            {"tokens_per_second", measured.speed ? Json(measured.speed->tokensPerSecond) : Json()},
            {"gpu_layers", measured.speed ? Json(measured.speed->gpuLayers) : Json()},
            {"problem", orNull(measured.problem)}};
}

std::vector<std::string> variantRow(const Facts& facts, const Measured& measured) {
    std::vector<std::string> row = {facts.label, formatBytes(facts.bytes),
                                    fmt::format("{:.2f}", facts.summary.bitsPerWeight)};
    if (const std::optional<Quality>& quality = measured.quality) {
        row.insert(row.end(), {withError(quality->perplexity), withError(quality->divergence),
                               figure(quality->medianDivergence), figure(quality->p99Divergence),
                               fmt::format("{:.1f}%", 100 * quality->sameTop)});
    }
    row.resize(8, "-");
    row.push_back(measured.speed ? fmt::format("{:.1f}", measured.speed->tokensPerSecond) : "-");
    return row;
}

Json errorJson(const std::optional<WeightError>& given) {
    const WeightError error = given.value_or(WeightError());
    const auto known = [&](auto value) { return given ? Json(value) : Json(); };
    return {{"rmse", known(error.rmse)},
            {"relative", known(error.relative)},
            {"max_error", known(error.maxError)},
            {"cosine", known(error.cosine)},
            {"non_finite", known(error.nonFinite)}};
}

/// Several sections of a kind add up to one array.
std::shared_ptr<const Json> asEntry(const char* key, const Json& entry) {
    return std::make_shared<const Json>(Json{{key, Json::array({entry})}});
}

}  // namespace

Section qualitySection(const std::vector<Facts>& facts, const Comparison& comparison, const SampleText& text,
                       const QualitySettings& settings) {
    Section section = {message("Quality against {}", facts.at(0).label),
                       {},
                       {{message("Variant"), message("Size"), message("Bits"), message("Perplexity"),
                         message("KL divergence"), message("Median"), message("99th percentile"),
                         message("Same top token"), message("tok/s")}}};
    Json data = {{"reference", nullptr}, {"variants", Json::array()}, {"recommendation", nullptr}};
    if (const auto best = recommend(facts, comparison)) {
        section.paragraphs = best->notes;
        section.paragraphs.insert(section.paragraphs.begin(), best->sentence);
        data["recommendation"] = {
            {"label", facts[best->variant].label}, {"sentence", best->sentence}, {"notes", best->notes}};
    }
    for (size_t index = 0; index < comparison.variants.size(); ++index) {
        const Facts& own = facts.at(index);
        const Measured& measured = comparison.variants[index];
        section.table.push_back(variantRow(own, measured));
        (index == 0 ? data["reference"] : data["variants"].emplace_back()) = variantJson(own, measured);
        if (!measured.problem.empty()) section.paragraphs.push_back(measured.problem);
        if (index > 0 && measured.quality)
            section.chart.push_back({own.label, own.bytes, measured.quality->divergence});
    }
    section.paragraphs.insert(section.paragraphs.end(), comparison.notices.begin(), comparison.notices.end());

    Json used = {{"text", text.name},
                 {"text_sha256", orNull(text.publicHash())},
                 {"chunk_tokens", comparison.chunkTokens},
                 {"chunks", comparison.chunksDone},
                 {"scored_tokens", comparison.scoredTokens},
                 {"pre", orNull(settings.preTokenizer)}};
    used.update(runSettings(settings.context));
    section.paragraphs.push_back(settingsText(used));
    data.update({{"finished", comparison.finished()}, {"notices", comparison.notices}, {"settings", used}});
    section.data = std::make_shared<const Json>(std::move(data));
    return section;
}

Section weightsSection(const std::string& label, const WeightDiff& diff) {
    Section section = {message("Weight error of {}", label),
                       {},
                       {{message("Tensor"), message("Reference"), message("Variant"), "RMSE",
                         message("Relative"), message("Maximum"), message("Cosine"), message("Note")}}};
    section.isAppendix = true;
    Json tensors = Json::array();
    for (const TensorDiff& tensor : diff.tensors) {
        Json& entry = tensors.emplace_back(
            Json{{"name", tensor.name}, {"type_a", orNull(tensor.typeA)}, {"type_b", orNull(tensor.typeB)}});
        entry.update(errorJson(tensor.error));
        entry["problem"] = orNull(tensor.whyNot);
        std::vector<std::string> row = {tensor.name, tensor.typeA, tensor.typeB};
        if (const std::optional<WeightError>& error = tensor.error) {
            row.insert(row.end(),
                       {figure(error->rmse), figure(error->relative), figure(error->maxError),
                        fmt::format("{:.6f}", error->cosine),
                        error->nonFinite > 0 ? message("Without {} NaN or Inf.", error->nonFinite) : ""});
        } else {
            row.insert(row.end(), {"-", "-", "-", "-", tensor.whyNot});
        }
        section.table.push_back(std::move(row));
    }
    if (diff.total) {
        section.paragraphs.push_back(message("Over {} weights, the RMSE is {} and the relative error {}.",
                                             formatCount(diff.total->weights), figure(diff.total->rmse),
                                             figure(diff.total->relative)));
    }
    section.data =
        asEntry("weights", {{"variant", label}, {"total", errorJson(diff.total)}, {"tensors", tensors}});
    return section;
}

Section blameSection(const std::string& label, const Blame& blame, const BlameSettings& settings) {
    Section section = {message("Where {} loses most", label),
                       {blame.forParting ? message("It loses {} in the log odds of the reference's token.",
                                                   figure(blame.loss.mean))
                                         : message("Its KL divergence is {}.", withError(blame.loss))},
                       {{message("Tensor"), message("Effect"), message("Found by")}}};
    if (blame.cacheEffect)
        section.paragraphs.push_back(message("Its cache type alone costs {}.", figure(*blame.cacheEffect)));
    if (!blame.finished) section.paragraphs.push_back(message("The search was stopped before its end."));
    if (blame.finished && blame.tensors.empty())
        section.paragraphs.push_back(message("No tensor differs from the reference's."));
    Json tensors = Json::array();
    for (const TensorEffect& tensor : blame.tensors) {
        tensors.push_back({{"name", tensor.name}, {"effect", tensor.effect}, {"measured", tensor.measured}});
        section.table.push_back({tensor.name, figure(tensor.effect),
                                 tensor.measured ? message("its own swap") : message("its layer's swap")});
    }
    const std::string donor = settings.donor ? settings.donor->fileName() : message("the reference");
    Json repairs = Json::array();
    for (const Repair& repair : blame.repairs) {
        repairs.push_back({{"label", repair.label},
                           {"tensors", repair.tensors},
                           {"added_bytes", repair.addedBytes},
                           {"gain", repair.gain.mean},
                           {"gain_error", repair.gain.error}});
        section.paragraphs.push_back(
            message("Repair {}: {} from {} gains {} for {}{}{}.", repairs.size(), repair.label, donor,
                    withError(repair.gain), repair.addedBytes < 0 ? "-" : "+",
                    formatBytes(std::abs(repair.addedBytes)),
                    repair.gain.withinError() ? message(", which is within the error") : ""));
    }
    section.paragraphs.insert(section.paragraphs.end(), blame.notices.begin(), blame.notices.end());

    Json used = {{"donor", donor}, {"swaps", blame.swaps}};
    if (!blame.forParting)
        used.update({{"text", blame.textName},
                     {"text_sha256", orNull(blame.textHash)},
                     {"chunk_tokens", settings.chunkTokens},
                     {"chunks", settings.chunks}});
    used.update(runSettings(settings.context));
    section.paragraphs.push_back(settingsText(used));
    section.data = asEntry("blame", {{"variant", label},
                                     {"unit", blame.forParting ? "log_odds" : "kld"},
                                     {"loss", blame.loss.mean},
                                     {"loss_error", blame.loss.error},
                                     {"cache_effect", blame.cacheEffect ? Json(*blame.cacheEffect) : Json()},
                                     {"tensors", tensors},
                                     {"repairs", repairs},
                                     {"finished", blame.finished},
                                     {"notices", blame.notices},
                                     {"settings", used}});
    return section;
}

}  // namespace qs::compare

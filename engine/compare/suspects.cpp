#include "compare/suspects.h"

#include <map>

#include "compare/weights.h"
#include "gguf/structure.h"
#include "models/weight_table.h"

namespace qs::compare {
namespace {

/// Layers are taken apart, largest effect first, until they hold this share of all or a third is done.
constexpr double shareToRefine = 0.9;
constexpr size_t fewestToRefine = 4;
constexpr size_t mostRepairs = 12;
/// A repair that promises less of the whole gain is not worth scoring.
constexpr double smallestShare = 0.005;
/// Stands for the error of a tensor that is NaN or Inf, or that should be all zeros.
constexpr double ruinousError = 1e6;

double errorOf(const TensorDiff& tensor, bool squared) {
    const double relative = tensor.error && tensor.error->nonFinite == 0
                                ? std::min(tensor.error->relative, ruinousError)
                                : ruinousError;
    return squared ? relative * relative : relative;
}

/// "blk.0-2,5.ffn_down", with a star for all the layers that have the role.
std::string labelOf(std::vector<const Suspect*> members, const std::vector<Suspect>& all) {
    const Suspect& first = *members.front();
    if (first.layer < 0) return first.role;
    const auto inRole = std::ranges::count(all, first.role, &Suspect::role);
    const int lastLayer = std::ranges::max(all, {}, &Suspect::layer).layer;
    if (members.size() > 1 && std::ssize(members) == inRole && inRole == lastLayer + 1)
        return fmt::format("{}.*.{}", first.stack, first.role);
    std::ranges::sort(members, {}, &Suspect::layer);
    std::string layers;
    for (size_t begin = 0, end = 0; begin < members.size(); begin = end) {
        end = begin + 1;
        while (end < members.size() && members[end]->layer == members[end - 1]->layer + 1) ++end;
        layers += fmt::format("{}{}", begin > 0 ? "," : "", members[begin]->layer);
        if (end - begin > 1) layers += fmt::format("-{}", members[end - 1]->layer);
    }
    return fmt::format("{}.{}.{}", first.stack, layers, first.role);
}

/// The effect that would go if the donor's error took the place of the variant's.
Repair promiseOf(const Suspect& suspect) {
    const double effect = std::min(suspect.effect, ruinousError);
    const bool helps = effect > 0 && suspect.donorError < suspect.error;
    return {{},
            {suspect.name},
            suspect.addedBytes,
            {helps ? effect * (1 - suspect.donorError / suspect.error) : 0}};
}

void add(Repair& sum, const Repair& part) {
    sum.tensors.insert(sum.tensors.end(), part.tensors.begin(), part.tensors.end());
    sum.addedBytes += part.addedBytes;
    sum.gain.mean += part.gain.mean;
}

}  // namespace

std::vector<Suspect> findSuspects(const gguf::File& reference, const gguf::File& variant,
                                  const gguf::File& donor, bool squared, const Progress& progress) {
    const WeightDiff own = diffWeights(reference, variant, progress);
    const WeightDiff donated = &donor == &reference ? WeightDiff() : diffWeights(reference, donor, progress);
    const gguf::Structure structure = gguf::structureOf(reference);
    std::vector<Suspect> suspects;
    for (size_t index = 0; index < reference.tensors().size(); ++index) {
        const gguf::Tensor& tensor = reference.tensors()[index];
        const double error = errorOf(own.tensors[index], squared);
        if (error == 0 || models::isBesideTheModel(tensor)) continue;
        const gguf::Place& place = structure.places[index];
        suspects.push_back(
            {{tensor.name},
             place.stack < 0 ? "" : structure.stacks[place.stack].name,
             place.layer,
             place.role,
             error,
             donated.tensors.empty() ? 0 : errorOf(donated.tensors[index], squared),
             static_cast<int64_t>(donor.find(tensor.name)->bytes - variant.find(tensor.name)->bytes)});
    }
    return suspects;
}

std::vector<Group> groupsOf(const std::vector<Suspect>& suspects) {
    std::vector<Group> groups;
    std::map<int, Group> layers;
    for (size_t index = 0; index < suspects.size(); ++index) {
        if (suspects[index].layer < 0) {
            groups.push_back({{index}});
        } else {
            layers[suspects[index].layer].members.push_back(index);
        }
    }
    for (auto& [layer, group] : layers) groups.push_back(std::move(group));
    return groups;
}

std::vector<size_t> membersOfWorst(std::vector<Group> groups, bool ofAll) {
    const auto size = [](const Group& group) { return std::abs(group.effect.value_or(0)); };
    std::ranges::stable_sort(groups, std::greater(), size);
    double total = 0;
    for (const Group& group : groups) total += size(group);
    std::vector<size_t> members;
    double covered = 0;
    size_t refined = 0;
    for (const Group& group : groups) {
        const bool isEnough = covered >= shareToRefine * total || 3 * refined >= groups.size();
        if (isEnough && refined >= fewestToRefine && !ofAll) break;
        covered += size(group);
        if (group.members.size() == 1) continue;
        ++refined;
        members.insert(members.end(), group.members.begin(), group.members.end());
    }
    return members;
}

void shareOutEffects(const std::vector<Group>& groups, std::vector<Suspect>& suspects) {
    // Geometric means, so that one extreme layer does not speak for all.
    struct Cost {
        double logs = 0;
        int count = 0;
    };
    std::map<std::string, Cost> roles;
    Cost overall;
    for (const Suspect& suspect : suspects) {
        const double logCost = std::log(std::abs(suspect.effect) / suspect.error);
        if (!suspect.measured || suspect.layer < 0 || !std::isfinite(logCost)) continue;
        for (Cost* cost : {&roles[suspect.role], &overall}) *cost = {cost->logs + logCost, cost->count + 1};
    }
    const auto weightOf = [&](const Suspect& suspect) {
        const Cost cost = roles.contains(suspect.role) ? roles[suspect.role] : overall;
        return suspect.error * std::exp(cost.logs / std::max(cost.count, 1));
    };
    for (const Group& group : groups) {
        double total = 0;
        for (const size_t member : group.members) total += weightOf(suspects[member]);
        for (const size_t member : group.members) {
            Suspect& suspect = suspects[member];
            if (!suspect.measured) suspect.effect = group.effect.value_or(0) * weightOf(suspect) / total;
        }
    }
}

std::vector<Repair> proposeRepairs(const std::vector<Suspect>& suspects) {
    Repair everything;
    for (const Suspect& suspect : suspects) add(everything, promiseOf(suspect));

    // Tiers start at 1, 3 and 9 times the mean gain for a byte.
    std::map<std::pair<std::string, int>, std::vector<const Suspect*>> sets;
    for (const Suspect& suspect : suspects) {
        const Repair promise = promiseOf(suspect);
        if (promise.gain.mean <= 0) continue;
        const double ratio = promise.gainPerMegabyte() / everything.gainPerMegabyte();
        sets[{suspect.role, (ratio >= 1) + (ratio >= 3) + (ratio >= 9)}].push_back(&suspect);
    }
    std::vector<Repair> repairs;
    for (const auto& [key, members] : sets) {
        Repair repair;
        repair.label = labelOf(members, suspects);
        for (const Suspect* member : members) add(repair, promiseOf(*member));
        if (repair.gain.mean >= smallestShare * everything.gain.mean) repairs.push_back(std::move(repair));
    }
    std::ranges::stable_sort(repairs, std::greater(), &Repair::gainPerMegabyte);
    repairs.resize(std::min(repairs.size(), mostRepairs));
    for (Repair& repair : repairs) repair.gain = {};
    return repairs;
}

}  // namespace qs::compare

#include "gguf/structure.h"

#include <algorithm>
#include <map>

#include "base/error.h"
#include "gguf/tensor_names.h"

namespace qs::gguf {
namespace {

struct Member {
    size_t tensor;
    LayeredName name;
};

/// The tensors whose names number a layer, by what comes before the number.
std::vector<std::vector<Member>> groupByStack(const std::vector<Tensor>& tensors) {
    std::vector<std::vector<Member>> groups(1);
    std::unordered_map<std::string_view, size_t> positions{{"blk", 0}};
    for (size_t index = 0; index < tensors.size(); ++index) {
        const std::optional<LayeredName> name = splitAtLayer(tensors[index].name);
        if (!name) continue;
        const auto [position, added] = positions.try_emplace(name->stack, groups.size());
        if (added) groups.emplace_back();
        groups[position->second].push_back({index, *name});
    }
    return groups;
}

/// "mm.0.weight" and "mm.2.bias" number the few steps of one small module.
bool areLayers(const std::vector<Member>& group) {
    constexpr size_t mostInModule = 8;
    return group.size() > mostInModule || std::any_of(group.begin(), group.end(), [](const Member& member) {
               return member.name.rest != "weight" && member.name.rest != "bias";
           });
}

void addStack(const File& file, const std::vector<Member>& group, Structure& structure) {
    Stack stack{std::string(group.front().name.stack)};
    std::map<int, int> columns;
    std::unordered_map<std::string_view, int> rows;
    std::vector<std::pair<size_t, std::string_view>> rankedRoles;
    const bool isImatrix = file.kind() == Kind::Imatrix;
    for (const auto& [tensor, name] : group) {
        // A weight's sums and counts share its place.
        const std::string_view rest = isImatrix ? name.rest.substr(0, name.rest.rfind('.')) : name.rest;
        Place& place = structure.places[tensor] = placeByName(file.tensors()[tensor], rest);
        // A control vector has nothing but "direction.1", "direction.2" and so on.
        if (place.role.empty()) place.role = stack.name;
        place.stack = static_cast<int>(structure.stacks.size());
        place.layer = name.layer;
        columns.try_emplace(name.layer);
        if (rows.try_emplace(place.role).second) rankedRoles.emplace_back(rankOfRole(place.role), place.role);
    }
    std::sort(rankedRoles.begin(), rankedRoles.end());
    for (const auto& [rank, role] : rankedRoles) {
        rows[role] = static_cast<int>(stack.roles.size());
        stack.roles.emplace_back(role);
    }
    for (auto& [layer, column] : columns) {
        column = static_cast<int>(stack.layers.size());
        stack.layers.push_back(layer);
    }
    for (const Member& member : group) {
        Place& place = structure.places[member.tensor];
        place.row = rows[place.role];
        place.column = columns[place.layer];
    }
    structure.stacks.push_back(std::move(stack));
}

}  // namespace

std::string partName(Part part) {
    switch (part) {
        case Part::Embedding:
            return message("Embedding");
        case Part::Attention:
            return message("Attention");
        case Part::FeedForward:
            return message("Feed-forward");
        case Part::Experts:
            return message("Experts");
        case Part::Recurrent:
            return message("Recurrent");
        case Part::Norms:
            return message("Norms");
        case Part::Output:
            return message("Output");
        case Part::Media:
            return message("Vision and audio");
        case Part::Other:
            break;
    }
    return message("Other");
}

Structure structureOf(const File& file) {
    const std::vector<Tensor>& tensors = file.tensors();
    Structure structure{{}, std::vector<Place>(tensors.size())};
    for (const std::vector<Member>& group : groupByStack(tensors)) {
        if (areLayers(group)) addStack(file, group, structure);
    }
    // All of a projector is for vision or audio, so there the finer parts say more.
    const bool mediaApart = file.kind() != Kind::Projector;
    for (size_t index = 0; index < tensors.size(); ++index) {
        Place& place = structure.places[index];
        if (place.stack < 0) place = placeByName(tensors[index], tensors[index].name);
        if (mediaApart && isMedia(tensors[index].name)) place.part = Part::Media;
    }
    return structure;
}

}  // namespace qs::gguf

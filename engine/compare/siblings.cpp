#include <algorithm>
#include <set>

#include "base/strings.h"
#include "compare/likeness.h"
#include "compare/variant.h"
#include "gguf/neighbours.h"
#include "gguf/shard.h"
#include "gguf/summary.h"

namespace qs::compare {
namespace {

/// Converters differ in how they join and capitalise the words of a name.
std::string plainName(const gguf::File& file) {
    std::string name = lowerCase(file.metadata().label("general.name"));
    std::erase_if(name,
                  [](char character) { return character == ' ' || character == '-' || character == '_'; });
    return name;
}

/// Quantizing leaves vectors as they are and fine-tuning does not, which tells apart models of one name.
bool shareLastVector(const gguf::File& a, const gguf::File& b) {
    const auto last = std::find_if(a.tensors().rbegin(), a.tensors().rend(), [&](const gguf::Tensor& tensor) {
        const gguf::Tensor* other = b.find(tensor.name);
        return tensor.shape.size() == 1 && whyIncomparable(&tensor, other).empty() &&
               other->type == tensor.type;
    });
    return last == a.tensors().rend() || a.bigEndian() != b.bigEndian() || isStoredAlike(a, b, last->name);
}

bool isSameModel(const gguf::File& a, const gguf::File& b) {
    const std::string first = plainName(a);
    const std::string second = plainName(b);
    // Some quantizers give a model with a tied embedding an output matrix of its own.
    return (first == second || first.empty() || second.empty()) &&
           a.metadata().label("general.architecture") == b.metadata().label("general.architecture") &&
           haveSameTokens(a, b) && !firstUnmatchedTensor(a, b, "output.weight") && shareLastVector(a, b);
}

}  // namespace

std::vector<std::shared_ptr<const gguf::File>> findSiblings(const gguf::File& file,
                                                            const Progress& progress) {
    std::vector<std::shared_ptr<const gguf::File>> siblings;
    if (file.kind() != gguf::Kind::Model || file.tensors().empty()) return siblings;
    const std::vector<std::filesystem::path> paths = gguf::neighboursOf(file);
    // A link and a further shard both open what has been seen already.
    std::set<std::string> seen = {gguf::stampsOf(file)};
    for (size_t index = 0; index < paths.size(); ++index) {
        progress.update(message("Looking for other variants"), index, paths.size());
        try {
            const auto other = gguf::File::open(paths[index]);
            if (seen.insert(gguf::stampsOf(*other)).second && other->kind() == gguf::Kind::Model &&
                other->problems().empty() && isSameModel(file, *other)) {
                siblings.push_back(other);
            }
        } catch (const Error&) {
            // What cannot be opened is not suggested.
        }
    }
    std::ranges::stable_sort(siblings, std::greater(),
                             [](const auto& sibling) { return gguf::summarize(*sibling).bitsPerWeight; });
    return siblings;
}

}  // namespace qs::compare

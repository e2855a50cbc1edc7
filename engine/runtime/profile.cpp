#include "runtime/profile.h"

#include <algorithm>
#include <tuple>

namespace qs::runtime {
namespace {

/// "blk.3.ffn_up.weight" gives "ffn_up".
std::string roleOf(std::string_view name) {
    if (name.starts_with("blk.")) name.remove_prefix(name.find('.', 4) + 1);
    return std::string(name.substr(0, name.rfind(".weight")));
}

}  // namespace

void Profile::add(const graph::Node& node, int rows, double seconds) {
    const auto* product = std::get_if<graph::MatMul>(&node.op);
    Entry& entry = byNode_[&node];
    if (entry.calls++ == 0) {
        entry.op = graph::opName(node);
        if (product) {
            entry.weight = roleOf(product->linear.weight.name);
            if (product->gate) entry.weight += " + " + roleOf(product->gate->weight.name);
            entry.type = product->linear.weight.type->name;
        }
    }
    entry.seconds += seconds;
    if (!product) return;
    for (const graph::Linear* linear : {&product->linear, product->gate ? &*product->gate : nullptr}) {
        if (!linear) continue;
        entry.bytes += static_cast<double>(linear->weight.bytes());
        entry.multiplyAdds += static_cast<double>(linear->weight.elements()) * rows * product->heads;
    }
}

std::vector<Profile::Entry> Profile::entries() const {
    std::vector<Entry> merged;
    for (const auto& item : byNode_) {
        const Entry& part = item.second;
        const auto same = std::ranges::find_if(merged, [&](const Entry& entry) {
            return std::tie(entry.op, entry.weight, entry.type) == std::tie(part.op, part.weight, part.type);
        });
        Entry& entry =
            same != merged.end() ? *same : merged.emplace_back(Entry{part.op, part.weight, part.type});
        entry.calls += part.calls;
        entry.seconds += part.seconds;
        entry.bytes += part.bytes;
        entry.multiplyAdds += part.multiplyAdds;
    }
    std::ranges::sort(merged, std::greater(), &Entry::seconds);
    return merged;
}

}  // namespace qs::runtime

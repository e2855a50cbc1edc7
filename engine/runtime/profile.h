#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace qs::runtime {

/// Where the time went, with the same step of all layers taken together.
class Profile {
public:
    struct Entry {
        std::string op = {};
        std::string weight = {};  ///< For products: its name without the layer, and its type.
        std::string type = {};
        int calls = 0;
        double seconds = 0;
        double bytes = 0;  ///< Of the weights of plain products, as are the multiply-adds.
        double multiplyAdds = 0;
    };

    void add(const graph::Node& node, int rows, double seconds);
    /// The longest first.
    std::vector<Entry> entries() const;

private:
    /// By node, so that timing does little more than count.
    std::map<const graph::Node*, Entry> byNode_;
};

}  // namespace qs::runtime

#pragma once

#include "gguf/source.h"
#include "package/pack.h"

namespace qs::package {

/// What goes into a package.
struct Contents {
    struct Item {
        std::string name;
        std::string kind;
        gguf::Source source;
    };

    std::string modelId;
    std::vector<Item> items;  ///< The model that the package opens as is first.
    std::vector<std::string> notes;
};

/// Throws for a model that is cut off or lacks shards. Nothing in `outputFolder` is taken from a folder.
Contents gatherContents(const std::filesystem::path& source, const std::filesystem::path& outputFolder,
                        const PackOptions& options);

}  // namespace qs::package

#include "gguf/neighbours.h"

#include <algorithm>

#include "base/unnamed_file.h"
#include "gguf/diagnosis.h"
#include "gguf/shard.h"

namespace qs::gguf {

namespace fs = std::filesystem;

std::vector<fs::path> neighboursOf(const File& file) {
    std::vector<fs::path> paths;
    if (const auto& package = file.shard(0).package) {
        for (const PackedFile& packed : package->manifest.files) {
            if (packed.kind != "shard" && packed.kind != "other") paths.push_back(package->pathOf(packed));
        }
        return paths;
    }
    std::error_code unreadable;
    for (fs::directory_iterator entry(folderOf(file.path()), unreadable), end; entry != end;
         entry.increment(unreadable)) {
        if (isNamedGguf(*entry)) paths.push_back(file.path().parent_path() / entry->path().filename());
    }
    std::ranges::sort(paths);
    return paths;
}

}  // namespace qs::gguf

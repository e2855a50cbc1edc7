#include "gguf/structure.h"

namespace qs::gguf {

Structure structureOf(const File& file) {
    return {{}, std::vector<Place>(file.tensors().size())};
}

}  // namespace qs::gguf

#include "models/family.h"

#include "base/strings.h"
#include "models/keys.h"

namespace qs::models {

const Family& findFamily(const std::string& architecture) {
    const auto families = {&llama, &qwen2, &qwen3};
    for (const Family* family : families) {
        if (family->architecture == architecture) return *family;
    }
    throw Unsupported(
        "Quantscope cannot run the architecture '{}'; it runs {}. The file can still be explored.",
        architecture, joinNames(families, [](const Family* family) { return family->architecture; }));
}

}  // namespace qs::models

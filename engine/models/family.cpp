#include "models/family.h"

#include "base/error.h"

namespace qs::models {

const Family& findFamily(const std::string& architecture) {
    std::string known;
    for (const Family* family : {&llama, &qwen2, &qwen3}) {
        if (family->architecture == architecture) return *family;
        known += (known.empty() ? "" : ", ") + std::string(family->architecture);
    }
    throw Error("Quantscope cannot run the architecture '{}'; it runs {}. The file can still be explored.",
                architecture, known);
}

}  // namespace qs::models

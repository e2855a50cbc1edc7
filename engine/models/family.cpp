#include "models/family.h"

#include <algorithm>

#include "base/strings.h"

namespace qs::models {

Blueprint readBlueprint(const gguf::Metadata& metadata, const std::string& architecture) {
    std::vector<std::string_view> known;
    for (const Family* family :
         {&gemma2, &gemma3, &gemma4, &gptOss, &granite, &inkling2, &lfm2, &llama, &mistral3, &museGlimmer,
          &phi3, &qwen2, &qwen3, &qwen35, &qwen4exp, &smollm3}) {
        known.insert(known.end(), family->architectures.begin(), family->architectures.end());
        if (std::ranges::count(family->architectures, architecture) == 0) continue;
        const Keys keys(metadata, architecture);
        Blueprint blueprint = {family->read(keys), family->layer, family->lastStep};
        requireAllRead(keys);
        return blueprint;
    }
    throw Unsupported(
        "Quantscope cannot run the architecture '{}'; it runs {}. The file can still be explored.",
        architecture, joinNames(known, std::identity()));
}

}  // namespace qs::models

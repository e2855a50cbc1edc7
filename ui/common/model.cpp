#include "common/model.h"

#include "common/jobs.h"
#include "common/texts.h"

namespace qs::ui {

ModelPtr modelOf(const std::shared_ptr<const gguf::File>& file) {
    Model model{file, {}, gguf::structureOf(*file), {}, fromPath(file->fileName())};
    model.summary = gguf::summarize(*file, model.structure);
    model.path = fromPath(std::filesystem::weakly_canonical(file->shardPaths().front()));
    return freedInBackground(std::move(model));
}

}  // namespace qs::ui

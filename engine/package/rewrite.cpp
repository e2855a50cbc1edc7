#include "package/rewrite.h"

#include "base/output_file.h"
#include "gguf/shard.h"
#include "integrity/segments.h"

namespace qs::package {

std::vector<std::string> checkRewritable(const gguf::File& source) {
    if (!source.problems().empty())
        throw Error("{} cannot be rewritten. {}", source.fileName(), source.problems().front());
    if (source.shard(0).isLegacyImatrix) {
        throw Error("{} is an importance matrix in the legacy form. Only GGUF files can be rewritten.",
                    source.fileName());
    }
    if (!source.bigEndian()) return {};
    return {message("The source is big-endian, and the result is little-endian.")};
}

gguf::Writer writerOf(gguf::Metadata metadata, const gguf::File& source,
                      std::span<const gguf::Tensor> tensors) {
    gguf::Writer writer(std::move(metadata));
    for (const gguf::Tensor& tensor : tensors) writer.copyTensor(source, tensor);
    return writer;
}

void rewrite(const gguf::File& source, gguf::Metadata metadata, const std::filesystem::path& output,
             const Progress& progress) {
    source.refuseToOverwrite(output);
    const gguf::Writer writer = writerOf(std::move(metadata), source, source.tensors());
    requireFreeSpace(output.parent_path(), writer.fileBytes());
    integrity::verifySegments(gguf::sourcesOf(source), progress);
    writer.write(output, progress);
}

}  // namespace qs::package

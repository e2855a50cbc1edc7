#include "analysis/npy_export.h"

#include <algorithm>

#include "base/npy.h"
#include "base/output_file.h"

namespace qs::analysis {
namespace {

constexpr uint64_t chunkWeights = uint64_t{1} << 18;

/// NumPy's name for a type that is exported as stored; empty for those decoded to float32.
std::string keptDescr(const quant::TypeInfo& type) {
    using enum quant::Type;
    if (type.type == F64) return "<f8";
    const bool isInteger = type.type == I8 || type.type == I16 || type.type == I32 || type.type == I64;
    return isInteger ? fmt::format("<i{}", type.blockBytes) : "";
}

}  // namespace

void exportNpy(const gguf::File& file, const gguf::Tensor& tensor, const std::filesystem::path& output,
               const Progress& progress) {
    tensor.throwIfUnreadable();
    file.refuseToOverwrite(output);
    const uint64_t weights = tensor.elements();
    const std::string descr = keptDescr(*tensor.type);
    const bool decoded = descr.empty();
    const std::string header =
        npyHeader(decoded ? "<f4" : descr, std::vector(tensor.shape.rbegin(), tensor.shape.rend()));
    const std::string stage = message("Writing {}", output.filename().string());

    OutputFile npy(output, header.size() + (decoded ? weights * sizeof(float) : tensor.bytes));
    npy.write(header);
    std::vector<float> values;
    for (uint64_t first = 0; first < weights; first += chunkWeights) {
        const uint64_t count = std::min(chunkWeights, weights - first);
        if (decoded) {
            values.resize(count);
            file.decode(tensor, first, values);
            npy.write(values.data(), count * sizeof(float));
        } else {
            const std::vector<uint8_t> bytes = file.copyBlocks(tensor, first, count);
            npy.write(bytes.data(), bytes.size());
        }
        progress.update(stage, first + count, weights);
    }
    npy.commit();
}

}  // namespace qs::analysis

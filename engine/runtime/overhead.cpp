#include "runtime/overhead.h"

#include "base/arithmetic.h"
#include "gguf/shard.h"

namespace qs::runtime {
namespace {

constexpr uint64_t mebibyte = 1 << 20;

// The first three are measured with tests/bench/peak_memory.py.
/// Code that has not run yet, the graph and the threads' stacks.
constexpr uint64_t startBytes = 4 * mebibyte;
/// The tokenizer's tables and the sampler's candidates, for each token and each merge.
constexpr uint64_t bytesPerEntry = 48;
/// What a driver takes to run shaders: between the first time, when it compiles them, and later ones.
constexpr uint64_t driverRam = 64 * mebibyte;
/// An allowance for a driver's pipelines and command buffers.
constexpr uint64_t driverVram = 64 * mebibyte;

uint64_t tokenizerEntries(const gguf::Metadata& metadata) {
    uint64_t entries = 0;
    for (const char* key : {"tokenizer.ggml.tokens", "tokenizer.ggml.merges"}) {
        if (const gguf::Value* list = metadata.find(key)) entries += list->size();
    }
    return entries;
}

}  // namespace

void addOverhead(const gguf::File& file, Budget& budget) {
    uint64_t bytes = budget.before.anonymous + budget.before.code + startBytes;
    bytes += bytesPerEntry * tokenizerEntries(file.metadata());
    const size_t shards = file.shardPaths().size();
    for (size_t shard = 0; shard < shards; ++shard) bytes += file.shard(shard).tableEnd;
    if (budget.gpuLayers > 0 && budget.device) {
        bytes += driverRam;
        if (budget.device->type != vulkan::DeviceType::Software) budget.vram.overhead = driverVram;
    }
    budget.ram.overhead = roundUp(bytes, mebibyte);
}

}  // namespace qs::runtime

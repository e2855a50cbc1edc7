#include "cpu/kv_cache.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/arithmetic.h"
#include "base/half.h"
#include "graph/caches.h"

namespace qs::cpu {
namespace {

using graph::cacheBlock;
using graph::CacheCoding;
using graph::codedBytes;

static_assert(keyTile == graph::cacheTile);

constexpr int vectorLanes = 16;
constexpr uint16_t halfExponent = 0x7C00;

CachedTiles tilesAt(uint8_t* bytes, const CacheCoding& coding, int positions) {
    return {bytes, codedBytes(coding, keyTile), coding.bits, coding.width, positions / keyTile};
}

/// Where a vector goes: a tile of keys has a column for it, and one of values a line.
struct Place {
    Place(const CachedTiles& tiles, int position)
        : tile(tiles.bytes + position / keyTile % tiles.count * tiles.tileBytes),
          inTile(position % keyTile) {}

    uint16_t* halves() const { return reinterpret_cast<uint16_t*>(tile); }

    uint8_t* tile;
    int inTile;
};

/// Stores the scales, and calls storeCodes(first dimension, codes) for each block.
template <class StoreCodes>
void quantize(const float* given, const CacheCoding& coding, const Place& place, const KvCache::Tools& tools,
              const StoreCodes& storeCodes) {
    tools.kernels.hadamard(given, coding.size, 1, coding, tools.vector);
    uint16_t* scale = place.halves() + keyTile * coding.width * coding.bits / 16 + place.inTile;
    for (int first = 0; first < coding.width; first += cacheBlock, scale += keyTile) {
        std::array<int8_t, cacheBlock> codes;
        *scale = floatToHalf(tools.kernels.quantizeBlock(tools.vector + first, coding, codes.data()));
        storeCodes(first, codes);
    }
}

void storeKey(const float* key, const CacheCoding& coding, const Place place, const KvCache::Tools& tools) {
    if (coding.bits == 16) {
        tools.kernels.toHalves(key, tools.halves, coding.size);
        for (int dimension = 0; dimension < coding.size; ++dimension)
            place.halves()[dimension * keyTile + place.inTile] = tools.halves[dimension];
        return;
    }
    quantize(key, coding, place, tools, [&](int first, const auto& codes) {
        uint8_t* column = place.tile + first * coding.bits / 8 * keyTile + place.inTile;
        if (coding.bits == 8) {
            for (int i = 0; i < cacheBlock; ++i) column[i * keyTile] = codes[i];
        } else {
            for (int i = 0; i < cacheBlock; i += 2)
                column[i / 2 * keyTile] = (codes[i] & 0xF) | (codes[i + 1] & 0xF) << 4;
        }
    });
}

/// Whether it could be cached. An f16 value that is not finite cannot, as a weight of 0 would not hide it.
bool storeValue(const float* value, const CacheCoding& coding, const Place place,
                const KvCache::Tools& tools) {
    if (coding.bits == 16) {
        uint16_t* line = place.halves() + place.inTile * coding.width;
        tools.kernels.toHalves(value, line, coding.size);
        uint16_t exponent = 0;
        for (int i = 0; i < coding.size; ++i) exponent = std::max<uint16_t>(exponent, line[i] & halfExponent);
        if (exponent == halfExponent) std::fill_n(line, coding.size, 0);
        return exponent != halfExponent;
    }
    quantize(value, coding, place, tools, [&](int first, const auto& codes) {
        uint8_t* line = place.tile + place.inTile * coding.bits / 8 * coding.width + first;
        if (coding.bits == 8) {
            std::copy(codes.begin(), codes.end(), line);
        } else {
            const int shift = place.inTile % 2 * 4;
            for (int i = 0; i < cacheBlock; ++i)
                line[i] = (line[i] & (0xF0 >> shift)) | (codes[i] & 0xF) << shift;
        }
    });
    return true;
}

}  // namespace

KvCache::KvCache(const graph::Attention& op, const graph::Limits& limits, uint8_t* memory)
    : keyCoding_(graph::cacheCoding(limits.cache.keys, op.shape.keySize)),
      valueCoding_(graph::cacheCoding(limits.cache.values, op.shape.valueSize)),
      heads_(op.shape.kvHeads),
      positions_(graph::cachedPositions(op, limits)),
      sequences_(limits.sequences),
      memory_(memory) {
    valueCoding_.width = roundUp(valueCoding_.width, vectorLanes);
}

int KvCache::scratchWidth() const {
    return roundUp(std::max(keyCoding_.width, valueCoding_.width), vectorLanes);
}

size_t KvCache::headBytes() const {
    return codedBytes(keyCoding_, positions_) + codedBytes(valueCoding_, positions_);
}

CachedTiles KvCache::keys(size_t sequence, int head) const {
    return tilesAt(memory_ + (sequence * heads_ + head) * headBytes(), keyCoding_, positions_);
}

CachedTiles KvCache::values(size_t sequence, int head) const {
    return tilesAt(keys(sequence, head).bytes + codedBytes(keyCoding_, positions_), valueCoding_, positions_);
}

void KvCache::listParts(int positions, std::vector<std::span<uint8_t>>& parts) const {
    for (int head = 0; head < static_cast<int>(heads_); ++head) {
        for (const CachedTiles& tiles : {keys(0, head), values(0, head)})
            parts.emplace_back(tiles.bytes,
                               std::min(divideUp(positions, keyTile), tiles.count) * tiles.tileBytes);
    }
}

void KvCache::store(const graph::BatchToken& token, int head, const float* key, const float* value,
                    const Tools& tools) const {
    const bool cached =
        storeValue(value, valueCoding_, {values(token.sequence, head), token.position}, tools);
    // Through its key, a lost value makes NaN of just the results of the tokens that see it.
    if (!cached) std::fill_n(tools.vector, keyCoding_.size, NAN);
    storeKey(cached ? key : tools.vector, keyCoding_, {keys(token.sequence, head), token.position}, tools);
}

}  // namespace qs::cpu

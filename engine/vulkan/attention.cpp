// Attention takes three steps. The first caches the batch and readies its queries. The second attends, with
// the positions dealt out to several splits if the batch alone would leave the device idle, and in several
// dispatches if one would run too long. The third merges the splits. See shaders/include/attention.glsl.

#include "vulkan/attention.h"

#include <algorithm>
#include <bit>
#include <numbers>

#include "base/arithmetic.h"
#include "graph/caches.h"

namespace qs::vulkan {
namespace {

using graph::CacheCoding;

/// Every device allows this many, and no subgroup is larger.
constexpr uint32_t threads = 128;
constexpr uint32_t tile = graph::cacheTile;
constexpr int largestHead = 8 * threads;
/// Enough to fill the largest GPUs.
constexpr uint32_t wantedGroups = 512;
constexpr uint32_t mostSplits = threads;

/// As in shaders/include/attention.glsl.
struct Parameters {
    Address entries = 0;
    Address givenQueries = 0;
    Address givenKeys = 0;
    Address givenValues = 0;
    Address keyCodes = 0;
    Address keyScales = 0;
    Address valueCodes = 0;
    Address valueScales = 0;
    Address queries = 0;
    Address sums = 0;
    Address softmaxes = 0;
    Address result = 0;
    Address sinks = 0;
    uint32_t tokens = 0;
    uint32_t positions = 0;
    uint32_t splits = 0;
    uint32_t begin = 0;
    uint32_t end = 0;
    float scale = 0;
};

CacheCoding codingOf(graph::CacheType type, int size) {
    if (size > largestHead) {
        throw Error(
            "The GPU runs attention heads of up to {} values, and this model's have {}. Run it on the CPU.",
            largestHead, size);
    }
    CacheCoding coding = graph::cacheCoding(type, size);
    coding.width = roundUp(coding.width, 16);
    return coding;
}

/// The sizes of one op's cache and scratch memory.
struct Sizes {
    Sizes(const graph::Attention& op, const graph::Limits& limits)
        : Sizes(op.shape, limits, graph::cachedPositions(op, limits)) {}

    Sizes(const graph::AttentionShape& shape, const graph::Limits& limits, uint32_t cachedPositions)
        : keys(codingOf(limits.cache.keys, shape.keySize)),
          values(codingOf(limits.cache.values, shape.valueSize)),
          queryWidth(roundUp(keys.width, graph::cacheBlock)),
          positions(cachedPositions),
          slots(size_t{positions} * limits.sequences * shape.kvHeads),
          partialTokens(std::max<size_t>(
              limits.batch,
              std::min<size_t>(size_t{positions} / tile * limits.batch, size_t{2} * mostSplits))),
          queryBytes(sizeof(float) * limits.batch * shape.heads * queryWidth),
          sumBytes(sizeof(float) * partialTokens * shape.heads * values.width),
          softmaxBytes(2 * sizeof(float) * partialTokens * shape.heads) {}

    CacheCoding keys;
    CacheCoding values;
    uint32_t queryWidth;
    uint32_t positions;
    size_t slots;
    size_t partialTokens;  ///< The most that tokens times splits may be.
    size_t queryBytes;
    size_t sumBytes;
    size_t softmaxBytes;
};

/// A way to do the second step.
struct Method {
    Kernel kernel;
    uint32_t tasks;  ///< Workgroups in each split.
    uint32_t step;   ///< Positions that a workgroup takes at a time.
};

Groups groupsFor(uint32_t tasks, uint32_t splits = 1) {
    const uint32_t lines = divideUp(tasks, maxGroups);
    return {divideUp(tasks, lines), lines, splits};
}

class AttentionRecorder {
public:
    AttentionRecorder(Recorder& recorder, const AttentionCall& call)
        : recorder_(recorder),
          call_(call),
          sizes_(call.op, call.limits),
          tokens_(call.batch.tokens),
          heads_(call.op.shape.heads),
          kvHeads_(call.op.shape.kvHeads),
          group_(heads_ / kvHeads_),
          window_(call.op.window < call.limits.context ? call.op.window : 0),
          // An origin lies up to a tile before a window, and a run's tokens span up to another.
          reach_(window_ > 0 ? std::min<uint32_t>(call.batch.reach, window_ + 2 * tile) : call.batch.reach),
          queries_(call.scratch.part(0, sizes_.queryBytes)),
          partials_(call.scratch.part(sizes_.queryBytes, sizes_.sumBytes + sizes_.softmaxBytes)) {}

    void record() const {
        store();
        const Method method = chooseMethod();
        const uint32_t splits =
            std::min({divideUp(wantedGroups, method.tasks), mostSplits, divideUp(reach_, method.step),
                      static_cast<uint32_t>(sizes_.partialTokens / tokens_)});
        attend(method, splits);
        merge(splits);
    }

private:
    Kernel kernel(const char* shader, std::initializer_list<uint32_t> own = {}) const {
        Kernel made = {shader, {threads, heads_, kvHeads_}};
        for (const CacheCoding& coding : {sizes_.keys, sizes_.values}) {
            for (const int constant : {coding.bits, coding.size, coding.width, coding.rotation})
                made.constants.push_back(constant);
        }
        made.constants.push_back(window_);
        made.constants.push_back(std::bit_cast<uint32_t>(call_.op.softCap * std::numbers::log2e_v<float>));
        const auto floatsPer = [&](const Slice& slice, uint32_t rows) {
            return static_cast<uint32_t>(slice.size / sizeof(float) / rows);
        };
        made.constants.insert(made.constants.end(),
                              {floatsPer(call_.biases, tokens_ * heads_), floatsPer(call_.masks, tokens_),
                               static_cast<uint32_t>(call_.op.blockSize)});
        made.constants.insert(made.constants.end(), own);
        return made;
    }

    Parameters withCache(Address cache) const {
        const auto codeBytes = [&](const CacheCoding& coding) {
            return sizes_.slots * coding.width * coding.bits / 8;
        };
        const Address values = cache + graph::codedBytes(sizes_.keys, sizes_.slots);
        return {.entries = recorder_.read(call_.entries),
                .keyCodes = cache,
                .keyScales = cache + codeBytes(sizes_.keys),
                .valueCodes = values,
                .valueScales = values + codeBytes(sizes_.values),
                .tokens = tokens_,
                .positions = sizes_.positions};
    }

    void setPartials(Parameters& parameters, Address partials, uint32_t splits) const {
        parameters.sums = partials;
        parameters.softmaxes = partials + sizes_.sumBytes;
        parameters.splits = splits;
    }

    void store() const {
        Parameters parameters = withCache(call_.keys ? recorder_.write(call_.cache) : 0);
        parameters.givenQueries = recorder_.read(call_.queries);
        parameters.givenKeys = recorder_.read(call_.keys);
        parameters.givenValues = recorder_.read(call_.values);
        parameters.queries = recorder_.write(queries_);
        parameters.scale = call_.op.scale * std::numbers::log2e_v<float>;
        const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
        recorder_.dispatch(
            kernel("attention_store", {bits(sizes_.keys.firstPeak), bits(sizes_.keys.peakStep),
                                       bits(sizes_.values.firstPeak), bits(sizes_.values.peakStep)}),
            parameters, groupsFor(tokens_ * (heads_ + (call_.keys ? 2 * kvHeads_ : 0))));
    }

    Method byRuns(Kernel made, uint32_t rows) const {
        return {std::move(made), divideUp(tokens_ * group_, rows) * kvHeads_, tile};
    }

    std::optional<Method> onMatrices(const Features& features) const {
        const auto [m, n, k] = features.matrix;
        // Each subgroup keeps the queries and the sums of m rows in its registers.
        if (features.path != KernelPath::CooperativeMatrix || std::min({m, n, k}) < 8 ||
            features.subgroupSize < m || tile / m * features.subgroupSize > features.maxWorkgroupSize ||
            sizes_.keys.width + sizes_.values.width > 512 || features.sharedBytes < 24 * 1024) {
            return std::nullopt;
        }
        Kernel made = kernel("attention_cooperative", {tile, m, n, k});
        made.constants[0] = tile / m * features.subgroupSize;
        return byRuns(std::move(made), tile);
    }

    std::optional<Method> inTiles(const Features& features) const {
        for (const uint32_t rows : {64, 32, 16}) {
            const bool fitsRegisters = rows * sizes_.values.width <= 64 * threads;
            const uint32_t sharedBytes = 8192 + 304 * rows;
            if (fitsRegisters && sharedBytes <= features.sharedBytes && rows < 2 * tokens_ * group_)
                return byRuns(kernel("attention_tiles", {rows}), rows);
        }
        return std::nullopt;
    }

    Method byToken(const Features& features) const {
        const uint32_t sharedBytesPerRow = 5 * threads + 4 * sizes_.queryWidth;
        const uint32_t mostRows = std::min((features.sharedBytes - 32 * threads) / sharedBytesPerRow, 8U);
        const uint32_t parts = divideUp(group_, mostRows);
        return {kernel("attention_token", {divideUp(group_, parts)}), tokens_ * kvHeads_ * parts, threads};
    }

    Method chooseMethod() const {
        const Features& features = recorder_.features();
        if (call_.batch.oneRun && tokens_ >= 8) {
            if (auto method = onMatrices(features)) return *method;
            if (auto method = inTiles(features)) return *method;
        }
        return byToken(features);
    }

    void attend(const Method& method, uint32_t splits) const {
        const uint32_t width = sizes_.keys.width + sizes_.values.width;
        const double workPerPosition = static_cast<double>(tokens_) * heads_ * width;
        const uint32_t round = splits * method.step;
        // Lavapipe ends an invocation's loops after 65,535 iterations in all.
        const double mostRounds = 32768.0 / (width + 128);
        const double rounds = recorder_.features().submissionWork / (workPerPosition * round);
        const uint32_t span = round * static_cast<uint32_t>(std::clamp(rounds, 1.0, mostRounds));
        for (uint32_t begin = 0; begin < reach_; begin += span) {
            Parameters parameters = withCache(recorder_.read(call_.cache));
            parameters.givenKeys = recorder_.read(call_.biases);
            parameters.givenValues = recorder_.read(call_.masks);
            parameters.queries = recorder_.read(queries_);
            setPartials(parameters, recorder_.write(partials_), splits);
            parameters.begin = begin;
            parameters.end = std::min(begin + span, reach_);
            recorder_.dispatch(method.kernel, parameters, groupsFor(method.tasks, splits),
                               workPerPosition * (parameters.end - begin));
        }
    }

    void merge(uint32_t splits) const {
        Parameters parameters = {
            .result = recorder_.write(call_.out), .sinks = recorder_.read(call_.sinks), .tokens = tokens_};
        setPartials(parameters, recorder_.read(partials_), splits);
        recorder_.dispatch(
            kernel("attention_merge", {static_cast<bool>(call_.sinks), call_.op.tokenSinks.has_value()}),
            parameters, groupsFor(tokens_ * heads_));
    }

    Recorder& recorder_;
    const AttentionCall& call_;
    Sizes sizes_;
    uint32_t tokens_;
    uint32_t heads_;
    uint32_t kvHeads_;
    uint32_t group_;
    uint32_t window_;
    uint32_t reach_;
    Slice queries_;
    Slice partials_;
};

}  // namespace

size_t attentionCacheBytes(const graph::Attention& op, const graph::Limits& limits) {
    const Sizes sizes(op, limits);
    return graph::codedBytes(sizes.keys, sizes.slots) + graph::codedBytes(sizes.values, sizes.slots);
}

size_t attentionScratchBytes(const graph::Attention& op, const graph::Limits& limits, const Features&) {
    const Sizes sizes(op, limits);
    return sizes.queryBytes + sizes.sumBytes + sizes.softmaxBytes;
}

void listCacheParts(const graph::Attention& op, const graph::Limits& limits, Slice cache, int positions,
                    std::vector<Slice>& parts) {
    const Sizes sizes(op, limits);
    for (const CacheCoding& coding : {sizes.keys, sizes.values}) {
        const size_t codeBytes = coding.width * coding.bits / 8;
        for (const size_t slotBytes : {codeBytes, graph::codedBytes(coding, 1) - codeBytes}) {
            for (int head = 0; head < op.shape.kvHeads && slotBytes > 0; ++head) {
                parts.push_back(
                    cache.part(slotBytes * sizes.positions * head,
                               slotBytes * std::min(roundUp<uint32_t>(positions, tile), sizes.positions)));
            }
            cache = cache.from(slotBytes * sizes.slots);
        }
    }
}

int attentionReach(int positions, const graph::Limits& limits) {
    // Splits take turns at the positions, so they stay even however far the reach overshoots.
    return static_cast<int>(
        std::min<uint32_t>(std::bit_ceil<uint32_t>(std::max(positions, 256)), limits.context));
}

void recordAttention(Recorder& recorder, const AttentionCall& call) {
    AttentionRecorder(recorder, call).record();
}

}  // namespace qs::vulkan

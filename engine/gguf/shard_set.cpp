#include <algorithm>

#include "base/error.h"
#include "gguf/diagnosis.h"
#include "gguf/shard.h"

namespace qs::gguf {
namespace {

constexpr int64_t maxShards = 99'999;

/// What a shard says about its place in a set.
struct Membership {
    int64_t index = 0;
    int64_t count = 0;
    std::optional<int64_t> tensors;
    bool bigEndian = false;

    bool operator==(const Membership&) const = default;
};

Membership membershipOf(const Shard& shard) {
    const Metadata& keys = shard.metadata;
    const Membership stated{keys.integer("split.no").value_or(0), keys.integer("split.count").value_or(0),
                            keys.integer("split.tensors.count"), shard.bigEndian};
    if (stated.count > 1 && (stated.count > maxShards || stated.index < 0 || stated.index >= stated.count)) {
        throw Error("{} has impossible split keys, so it is damaged. Download it again.", shard.fileName());
    }
    return stated;
}

/// The file names of the whole set, derived from that of one member.
std::vector<std::string> memberNames(const Shard& shard, const Membership& place) {
    std::string name = shard.fileName();
    const std::string mark = shardMark(place.index, place.count);
    const size_t markAt = name.rfind(mark);
    if (markAt == std::string::npos) {
        throw Error(
            "{} is shard {} of {}, but the others cannot be found because its name does not end in "
            "{}.gguf. Give the shards their original names.",
            name, place.index + 1, place.count, mark);
    }
    std::vector<std::string> names;
    names.reserve(place.count);
    for (int64_t index = 0; index < place.count; ++index)
        names.push_back(name.replace(markAt, mark.size(), shardMark(index, place.count)));
    return names;
}

Shard readMember(Source source, const Membership& expected, const std::string& openedName) {
    Shard shard = readShard(std::move(source));
    if (membershipOf(shard) != expected) {
        throw Error(
            "{} is not shard {} of the set that {} belongs to. Download all shards from the same place.",
            shard.fileName(), expected.index + 1, openedName);
    }
    return shard;
}

void checkTensorTotal(const std::vector<Shard>& shards, int64_t stated, std::vector<std::string>& problems) {
    size_t total = 0;
    for (const Shard& shard : shards) total += shard.tensors.size();
    if (std::cmp_equal(total, stated)) return;
    problems.push_back(
        message("The shards hold {} tensors, but should hold {}. Download all shards from the "
                "same place.",
                total, stated));
}

}  // namespace

std::string shardMark(int64_t index, int64_t count) {
    return fmt::format("-{:05}-of-{:05}", index + 1, count);
}

std::vector<Shard> readShardSet(Source source, std::vector<std::string>& problems) {
    std::vector<Shard> shards;
    shards.push_back(readShard(std::move(source)));
    Membership opened;
    std::vector<std::string> names;
    try {
        opened = membershipOf(shards[0]);
        if (opened.count > 1) names = memberNames(shards[0], opened);
    } catch (const Error& error) {
        problems.emplace_back(error.what());
    }

    std::vector<std::string> missing;
    size_t earlier = 0;
    for (Membership expected = {0, opened.count, opened.tensors, opened.bigEndian};
         std::cmp_less(expected.index, names.size()); ++expected.index) {
        const std::string& name = names[expected.index];
        try {
            if (expected.index == opened.index) {
                earlier = shards.size() - 1;
            } else if (std::optional<Source> member = shards[0].sibling(name)) {
                shards.push_back(readMember(std::move(*member), expected, shards[0].fileName()));
            } else {
                missing.push_back(name);
            }
        } catch (const Error& error) {
            problems.emplace_back(error.what());
        }
    }
    // The opened shard moves from the front to its own place.
    std::rotate(shards.begin(), shards.begin() + 1, shards.begin() + 1 + earlier);

    if (!missing.empty()) {
        problems.push_back(
            message("Missing shards: {}. Put all {} in the same folder.", listNames(missing), opened.count));
    }
    if (shards.size() == names.size() && opened.tensors) checkTensorTotal(shards, *opened.tensors, problems);
    return shards;
}

}  // namespace qs::gguf

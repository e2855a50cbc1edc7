#include "integrity/pins.h"

#include <algorithm>

#include "gguf/diagnosis.h"
#include "gguf/shard.h"
#include "integrity/pin_store.h"

namespace qs::integrity {
namespace {

namespace fs = std::filesystem;
using enum PinStatus::State;

bool overlap(const Paths& some, const Paths& others) {
    return std::ranges::any_of(some, [&](const fs::path& path) { return others.contains(path); });
}

/// The paths by which a file is known.
struct Identity {
    explicit Identity(std::span<const fs::path> shards) {
        for (const fs::path& shard : shards) follow(fs::absolute(shard));
    }

    /// Takes in the pinned paths that are hard links to this file.
    void addHardLinks(const std::vector<Pin>& pins) {
        std::error_code gone;
        for (const fs::path& target : targets) {
            if (fs::hard_link_count(target, gone) < 2 || gone) continue;
            for (const Pin& pin : pins) {
                for (const fs::path& other : pin.targets) {
                    if (fs::equivalent(target, other, gone)) names.insert(other);
                }
            }
        }
    }

    Paths targets;
    Paths names;

private:
    /// Each step is noted as written and with its folder resolved, since a folder may be a link too.
    void follow(fs::path path) {
        constexpr int mostLinks = 40;
        std::error_code failed;
        for (int step = 0; step < mostLinks; ++step) {
            const fs::path folder = fs::weakly_canonical(path.parent_path(), failed);
            if (failed) break;
            // After a link, ".." leads somewhere else than it seems to.
            const fs::path written = path.lexically_normal();
            if (fs::equivalent(written.parent_path(), folder, failed)) names.insert(written);
            path = folder / path.filename();
            names.insert(path);
            const fs::path next = fs::read_symlink(path, failed);
            if (failed) break;
            path = folder / next;
        }
        targets.insert(path);
        names.insert(path);
    }
};

std::vector<Pin> pinsOn(std::span<const fs::path> shards) {
    std::vector<Pin> pins = readPins();
    Identity identity(shards);
    identity.addHardLinks(pins);
    std::erase_if(pins, [&](const Pin& pin) { return !overlap(pin.names, identity.names); });
    return pins;
}

/// Frees the file's names. A pin on the file itself goes, and the names that it had are returned. One on a
/// file that a link used to lead to stays with that file.
Paths release(std::vector<Pin>& pins, Identity identity) {
    identity.addHardLinks(pins);
    Paths freed;
    for (Pin& pin : pins) {
        if (overlap(pin.targets, identity.names)) {
            freed.insert(pin.names.begin(), pin.names.end());
            pin.names.clear();
        }
        std::erase_if(pin.names, [&](const fs::path& name) { return identity.names.contains(name); });
    }
    std::erase_if(pins, [](const Pin& pin) { return pin.names.empty(); });
    return freed;
}

/// `now` may lack digests.
PinStatus judge(const Pin& pin, const Checksums& now) {
    if (now.size() != pin.pinned.size()) {
        return {
            Changed,
            message("The shards have changed since they were pinned: there were {}, and there are now {}.",
                    pin.pinned.size(), now.size())};
    }
    std::vector<std::string> changed;
    bool touched = false;
    for (size_t index = 0; index < now.size(); ++index) {
        const Checksum& shard = now[index];
        const Checksum& pinned = pin.pinned[index];
        touched |= shard.sha256.empty();
        if (shard.bytes != pinned.bytes || (!shard.sha256.empty() && shard.sha256 != pinned.sha256)) {
            changed.push_back(shard.fileName);
        }
    }
    if (!changed.empty())
        return {Changed, message("{} has changed since it was pinned.", gguf::listNames(changed))};
    if (touched)
        return {Touched, message("Pinned, but touched since. It will be hashed again before a chat.")};
    return {Unchanged, message("Pinned, and unchanged.")};
}

/// The worst verdict of all: a link and the file that it now leads to may each have a pin.
PinStatus judgeAll(const std::vector<Pin>& pins, const std::function<Checksums(const Pin&)>& now) {
    PinStatus worst{NotPinned, message("Not pinned.")};
    for (const Pin& pin : pins) {
        if (PinStatus status = judge(pin, now(pin)); status.state > worst.state) worst = std::move(status);
    }
    return worst;
}

/// The verdict is on the bytes that are open, which outlast a rename.
PinStatus noteReplacement(const gguf::File& file, PinStatus status) {
    if (status.state == NotPinned || status.state == Changed) return status;
    for (size_t index = 0, count = file.shardPaths().size(); index < count; ++index) {
        const gguf::Shard& shard = file.shard(index);
        if (!shard.mapping->isReplaced()) continue;
        return {
            status.state,
            message("Pinned, but {} was replaced or removed after it was opened. Open it again to check it.",
                    shard.fileName())};
    }
    return status;
}

void remember(const Pin& seen, const Checksums& checksums) {
    if (std::ranges::equal(seen.lastSeen, checksums, {}, &Checksum::stamp, &Checksum::stamp) &&
        std::ranges::equal(seen.lastSeen, checksums, {}, &Checksum::sha256, &Checksum::sha256)) {
        return;
    }
    try {
        changePins([&](std::vector<Pin>& pins) {
            for (Pin& pin : pins) {
                if (pin.names == seen.names) pin.lastSeen = checksums;
            }
        });
    } catch (const Error&) {
        // The verdict stands. A full or read-only disk only costs another hashing next time.
    }
}

}  // namespace

PinStatus pinStatus(const gguf::File& file) {
    const auto known = [&](const Pin& pin) { return knownChecksums(file, pin.lastSeen); };
    return noteReplacement(file, judgeAll(pinsOn(file.shardPaths()), known));
}

PinStatus checkPin(const gguf::File& file, const Checksums& checksums) {
    const auto fresh = [&](const Pin& pin) {
        remember(pin, checksums);
        return checksums;
    };
    return noteReplacement(file, judgeAll(pinsOn(file.shardPaths()), fresh));
}

void throwIfPinBroken(const gguf::File& file, const Progress& progress) {
    for (const auto& source : file.sources()) throwIfPinBroken(*source, progress);
    if (!file.sources().empty()) return;
    const PinStatus status = judgeAll(pinsOn(file.shardPaths()), [&](const Pin& pin) {
        Checksums now = knownChecksums(file, pin.lastSeen);
        if (judge(pin, now).state != Touched) return now;
        now = computeChecksums(file, progress, now);
        remember(pin, now);
        return now;
    });
    if (status.state != Changed) return;
    throw Error(
        "{} Restore the file or, if you expected this, unpin it or pin it again: in Explore's Health tab, or "
        "with the verify command's --unpin or --pin.",
        status.text);
}

void pin(const gguf::File& file, const Checksums& checksums) {
    if (missingShards(file) > 0)
        throw Error("Some shards are missing, so the set cannot be pinned. Get them first.");
    const std::vector<fs::path> shards = file.shardPaths();
    const Identity identity(shards);
    for (size_t index = 0; index < shards.size(); ++index) {
        const MappedFile& mapping = *file.shard(index).mapping;
        if (!mapping.isReplaced() && mapping.currentStamp() == checksums.at(index).stamp) continue;
        throw Error("{} changed on disk after it was opened, so it was not pinned. Open it again.",
                    shards[index].string());
    }
    changePins([&](std::vector<Pin>& pins) {
        Paths names = release(pins, identity);
        names.insert(identity.names.begin(), identity.names.end());
        pins.push_back({identity.targets, std::move(names), checksums, checksums});
    });
}

bool unpin(std::span<const fs::path> shards) {
    if (pinsOn(shards).empty()) return false;
    changePins([&](std::vector<Pin>& pins) { release(pins, Identity(shards)); });
    return true;
}

}  // namespace qs::integrity

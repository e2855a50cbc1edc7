#include "integrity/pin_store.h"

#include <nlohmann/json.hpp>
#include <thread>

#include "base/append_file.h"
#include "base/json.h"
#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/stopwatch.h"
#include "base/system.h"
#include "base/utf8.h"

namespace qs::integrity {
namespace {

namespace fs = std::filesystem;

constexpr int formatVersion = 1;
constexpr size_t largestStore = 16 << 20;
constexpr double longestWaitSeconds = 10;

fs::path storePath() {
    return dataFolder() / "pins.json";
}

Error damaged() {
    return Error(
        "The list of pinned files, {}, is damaged, so no file can be checked against it. Restore it, or move "
        "it away and pin your files again.",
        storePath().string());
}

/// A path that is not UTF-8 cannot be a JSON string, so it is kept as an array of bytes.
Json pathJson(const std::string& path) {
    for (std::string_view rest = path; !rest.empty();) {
        const Character character = firstCharacter(rest);
        if (!character.valid) return std::vector<uint8_t>(path.begin(), path.end());
        rest.remove_prefix(character.length);
    }
    return path;
}

Json toJson(const Paths& paths) {
    Json list = Json::array();
    for (const fs::path& path : paths) list.push_back(pathJson(path.string()));
    return list;
}

Json toJson(const Checksums& checksums) {
    Json list = Json::array();
    for (const Checksum& each : checksums) {
        list.push_back(
            {{"file", each.fileName}, {"bytes", each.bytes}, {"sha256", each.sha256}, {"stamp", each.stamp}});
    }
    return list;
}

const Json& filledList(const Json& pin, const char* key) {
    const Json& list = pin.at(key);
    if (!list.is_array() || list.empty()) throw damaged();
    return list;
}

Paths pathsFrom(const Json& list) {
    Paths paths;
    for (const Json& path : list) {
        if (path.is_string()) {
            paths.emplace(path.get<std::string>());
        } else {
            const auto bytes = path.get<std::vector<uint8_t>>();
            paths.emplace(std::string(bytes.begin(), bytes.end()));
        }
    }
    return paths;
}

Checksums checksumsFrom(const Json& list) {
    Checksums checksums;
    for (const Json& each : list) {
        checksums.push_back({each.at("file"), each.at("bytes"), each.at("sha256"), each.at("stamp")});
        const std::string& digits = checksums.back().sha256;
        if (digits.size() != 64 || digits.find_first_not_of("0123456789abcdef") != std::string::npos)
            throw damaged();
    }
    return checksums;
}

Json parseStore(const std::string& text) {
    try {
        return parseJson(text, {});
    } catch (const Error&) {
        throw damaged();
    }
}

}  // namespace

std::vector<Pin> readPins() {
    std::error_code unknown;
    if (fs::symlink_status(storePath(), unknown).type() == fs::file_type::not_found) return {};
    const Json store = parseStore(readFile(storePath(), largestStore));
    try {
        const Json& version = store.at("version");
        if (version.is_number() && version > formatVersion) {
            throw Error(
                "The list of pinned files, {}, is from a newer Quantscope, so no file can be checked against "
                "it. Update Quantscope.",
                storePath().string());
        }
        if (version != formatVersion || !store.at("pins").is_array()) throw damaged();
        std::vector<Pin> pins;
        for (const Json& pin : store.at("pins")) {
            pins.push_back({pathsFrom(filledList(pin, "targets")), pathsFrom(filledList(pin, "names")),
                            checksumsFrom(filledList(pin, "pinned")),
                            checksumsFrom(filledList(pin, "last_seen"))});
        }
        return pins;
    } catch (const Json::exception&) {
        throw damaged();
    }
}

void changePins(const std::function<void(std::vector<Pin>&)>& change) {
    makeFolders(dataFolder());
    AppendFile lock(dataFolder() / "pins.lock");
    for (const Stopwatch waited; !lock.tryLock(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
        if (waited.seconds() > longestWaitSeconds) {
            throw Error("Another program is holding {}. Close it and try again.", storePath().string());
        }
    }
    std::vector<Pin> pins = readPins();
    change(pins);
    Json list = Json::array();
    for (const Pin& pin : pins) {
        list.push_back({{"targets", toJson(pin.targets)},
                        {"names", toJson(pin.names)},
                        {"pinned", toJson(pin.pinned)},
                        {"last_seen", toJson(pin.lastSeen)}});
    }
    const std::string text = dumpJson({{"version", formatVersion}, {"pins", std::move(list)}}, 2) + '\n';
    if (text.size() > largestStore) throw Error("The list of pinned files is full. Unpin some first.");
    writeFile(storePath(), text);
}

}  // namespace qs::integrity

#include "library/snapshot.h"

#include <algorithm>
#include <optional>

#include "base/mapped_file.h"
#include "base/output_file.h"
#include "base/sha256.h"
#include "base/units.h"
#include "library/hub_client.h"

namespace qs::library {
namespace {

namespace fs = std::filesystem;

constexpr const char* branch = "main";
constexpr size_t sha256Digits = 64;

std::optional<uint64_t> sizeOf(const fs::path& path) {
    std::error_code absent;
    const uint64_t size = fs::file_size(path, absent);
    return absent ? std::nullopt : std::optional(size);
}

void requirePlainPath(const std::string& name) {
    const fs::path path = name;
    const auto isOdd = [](const fs::path& part) { return part.empty() || part == "." || part == ".."; };
    if (path.empty() || path.is_absolute() || std::any_of(path.begin(), path.end(), isOdd)) {
        throw Error("'{}' is not the name of a repository or of a file in one.", name);
    }
}

/// One repository's part of the cache, laid out and locked as huggingface_hub does, so that both can share
/// it.
class Cache {
public:
    Cache(const fs::path& root, const std::string& repository) {
        std::string name = "models";
        for (const fs::path& part : fs::path(repository)) name += "--" + part.string();
        folder_ = root / name;
        locks_ = root / ".locks" / name;
    }

    fs::path snapshot(const std::string& commit) const { return folder_ / "snapshots" / commit; }
    fs::path entry(const RemoteFile& file) const { return snapshot(file.commit) / file.path; }
    fs::path blobs() const { return folder_ / "blobs"; }
    fs::path blob(const RemoteFile& file) const { return blobs() / file.hash; }
    fs::path partial(const RemoteFile& file) const { return blobs() / (file.hash + ".incomplete"); }
    fs::path lock(const RemoteFile& file) const { return locks_ / (file.hash + ".lock"); }

    bool holds(const RemoteFile& file) const { return sizeOf(entry(file)) == file.size; }

    uint64_t bytesPresent(const RemoteFile& file) const {
        if (holds(file) || sizeOf(blob(file)) == file.size) return file.size;
        return std::min(sizeOf(partial(file)).value_or(0), file.size);
    }

    std::optional<fs::path> lastSnapshot(const std::vector<std::string>& paths) const {
        if (!sizeOf(reference())) return std::nullopt;
        std::string commit = readFile(reference());
        commit.erase(commit.find_last_not_of("\r\n") + 1);
        const auto isPresent = [&](const std::string& path) {
            return sizeOf(snapshot(commit) / path).has_value();
        };
        if (!isHexId(commit) || !std::all_of(paths.begin(), paths.end(), isPresent)) return std::nullopt;
        return snapshot(commit);
    }

    void setLastSnapshot(const std::string& commit) const {
        if (sizeOf(reference()) && readFile(reference()) == commit) return;  // The cache may be read-only.
        makeFolders(reference().parent_path());
        writeFile(reference(), commit);
    }

    void link(const RemoteFile& file) const {
        const fs::path path = entry(file);
        std::error_code error;
        fs::remove(path, error);
        fs::create_symlink(blob(file).lexically_relative(path.parent_path()), path, error);
        if (error) fs::rename(blob(file), path, error);  // Some file systems have no links.
        if (error) throw Error("Cannot write {}: {}.", path.string(), error.message());
    }

private:
    fs::path reference() const { return folder_ / "refs" / branch; }

    fs::path folder_;
    fs::path locks_;
};

void downloadBlob(const HubClient& client, const Cache& cache, const RemoteFile& file,
                  const std::function<void(uint64_t bytes)>& report, const Progress& progress) {
    AppendFile partial(cache.partial(file));
    // The damage may be in what an earlier run left, so a resumed file gets a second try from its start.
    for (int tries = partial.size() == 0 ? 1 : 2; tries > 0; --tries) {
        client.download(file, partial, [&] { report(partial.size()); });
        if (file.hash.size() != sha256Digits ||
            sha256OfFile(cache.partial(file), progress, message("Checking {}", file.path)) == file.hash) {
            return partial.commitAs(cache.blob(file));
        }
        partial.clear();
    }
    throw Error("{} arrived damaged: its SHA-256 is not the one on the Hub. Try again.", file.path);
}

void store(const HubClient& client, const Cache& cache, const RemoteFile& file,
           const std::function<void(uint64_t bytes)>& report, const Progress& progress) {
    if (cache.holds(file)) return;
    for (const fs::path& path : {cache.lock(file), cache.blob(file), cache.entry(file)}) {
        makeFolders(path.parent_path());
    }
    AppendFile lock(cache.lock(file));
    while (!lock.tryLock()) {
        progress.update(message("Waiting for another program to download {}", file.path),
                        cache.bytesPresent(file), file.size);
        pause(Seconds(0.1), progress);
    }
    if (cache.holds(file)) return;
    if (sizeOf(cache.blob(file)) != file.size) downloadBlob(client, cache, file, report, progress);
    cache.link(file);
}

std::vector<RemoteFile> probeAll(const HubClient& client, const std::vector<std::string>& paths) {
    std::vector<RemoteFile> files;
    files.reserve(paths.size());
    for (const std::string& path : paths) {
        files.push_back(client.probe(files.empty() ? branch : files.front().commit, path));
        if (files.back().commit != files.front().commit) {
            throw Error("The server offered {} from another commit than the one asked for. Try again.", path);
        }
    }
    return files;
}

}  // namespace

fs::path fetchSnapshot(const HubSettings& settings, const std::string& repository,
                       const std::vector<std::string>& paths, const Progress& progress) {
    requirePlainPath(repository);
    for (const std::string& path : paths) requirePlainPath(path);
    const Cache cache(settings.cache, repository);
    const HubClient client(settings, repository, progress);

    std::vector<RemoteFile> files;
    try {
        if (settings.offline) {
            throw Error(
                "{} has not been downloaded, and Hugging Face's offline mode is on. Unset HF_HUB_OFFLINE to "
                "get it.",
                repository);
        }
        progress.update(message("Looking up {}", repository), 0, 0);
        files = probeAll(client, paths);
    } catch (const Error&) {
        progress.throwIfCancelled();
        if (auto earlier = cache.lastSnapshot(paths)) return *std::move(earlier);
        throw;
    }

    uint64_t total = 0;
    uint64_t missing = 0;
    for (const RemoteFile& file : files) {
        total += file.size;
        missing += file.size - cache.bytesPresent(file);
    }
    if (missing != 0) {
        makeFolders(cache.blobs());
        requireFreeSpace(cache.blobs(), missing);
    }
    const std::string stage = message("Downloading {} ({})", repository, formatBytes(total));
    uint64_t done = 0;
    for (const RemoteFile& file : files) {
        store(
            client, cache, file, [&](uint64_t bytes) { progress.update(stage, done + bytes, total); },
            progress);
        done += file.size;
    }
    // Last, so that an interrupted update leaves the earlier snapshot usable offline.
    cache.setLastSnapshot(files.at(0).commit);
    return cache.snapshot(files.at(0).commit);
}

}  // namespace qs::library

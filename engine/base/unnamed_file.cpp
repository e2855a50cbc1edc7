#include "base/unnamed_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <random>

#include "base/system.h"

namespace qs {
namespace {

namespace fs = std::filesystem;

constexpr const char* ownDescriptors = "/proc/self/fd";

fs::path hiddenNameIn(const fs::path& folder) {
    return folder / fmt::format(".quantscope-{:08x}.incomplete", std::random_device()());
}

/// A writer holds a lock on its file. The age covers the moment before it has taken that.
void removeAbandoned(const fs::path& folder) {
    const auto lately = fs::file_time_type::clock::now() - std::chrono::minutes(1);
    std::error_code failed;
    for (fs::directory_iterator entry(folder, failed), end; entry != end; entry.increment(failed)) {
        if (!matchesGlob(entry->path().filename(), ".quantscope-????????.incomplete")) continue;
        const Descriptor file = Descriptor::open(entry->path(), O_RDWR | O_NOFOLLOW | O_NONBLOCK);
        if (file && flock(file.number(), LOCK_EX | LOCK_NB) == 0 && entry->last_write_time(failed) < lately)
            unlink(entry->path().c_str());
    }
}

}  // namespace

UnnamedFile::UnnamedFile(fs::path path) : path_(std::move(path)) {
    const fs::path folder = folderOf(path_);
    if (access(ownDescriptors, X_OK) == 0) descriptor_ = Descriptor::open(folder, O_TMPFILE | O_RDWR);
    if (descriptor_) return;
    removeAbandoned(folder);
    hidden_ = hiddenNameIn(folder);
    descriptor_ = Descriptor::open(hidden_, O_CREAT | O_EXCL | O_RDWR);
    if (!descriptor_) throw cannotWrite(path_);
    flock(descriptor(), LOCK_EX | LOCK_NB);
}

UnnamedFile::~UnnamedFile() {
    if (!hidden_.empty()) unlink(hidden_.c_str());
}

void UnnamedFile::name() {
    struct stat old = {};
    if (stat(path_.c_str(), &old) == 0) fchmod(descriptor(), old.st_mode & ACCESSPERMS);
    if (hidden_.empty()) {
        const auto link = [self = fmt::format("{}/{}", ownDescriptors, descriptor())](const fs::path& name) {
            return linkat(AT_FDCWD, self.c_str(), AT_FDCWD, name.c_str(), AT_SYMLINK_FOLLOW) == 0;
        };
        if (link(path_)) return;
        // Only a rename can replace a file.
        if (errno != EEXIST) throw cannotWrite(path_);
        const fs::path hidden = hiddenNameIn(folderOf(path_));
        if (!link(hidden)) throw cannotWrite(path_);
        hidden_ = hidden;
    }
    if (std::rename(hidden_.c_str(), path_.c_str()) != 0) throw cannotWrite(path_);
    hidden_.clear();
}

fs::path folderOf(const fs::path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

void syncFolder(const fs::path& folder) {
    // Some file systems cannot do this, and the file is whole all the same.
    if (const Descriptor opened = Descriptor::open(folder, O_RDONLY | O_DIRECTORY)) fsync(opened.number());
}

Error cannotWrite(const fs::path& path) {
    const std::string reason = std::strerror(errno);
    return Error("Cannot write {}: {}.", path.string(), reason);
}

}  // namespace qs

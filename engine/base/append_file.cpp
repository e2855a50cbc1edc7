#include "base/append_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "base/error.h"

namespace qs {

namespace fs = std::filesystem;

AppendFile::AppendFile(fs::path path)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) fail();
}

AppendFile::~AppendFile() {
    close(descriptor_);
}

uint64_t AppendFile::size() const {
    const off_t end = lseek(descriptor_, 0, SEEK_END);
    if (end < 0) fail();
    return end;
}

void AppendFile::append(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) fail();
        if (written > 0) bytes.remove_prefix(written);
    }
}

void AppendFile::clear() {
    if (ftruncate(descriptor_, 0) != 0) fail();
}

void AppendFile::commitAs(const fs::path& target) {
    if (fsync(descriptor_) != 0 || std::rename(path_.c_str(), target.c_str()) != 0) fail();
}

bool AppendFile::tryLock() {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return true;
    if (errno != EWOULDBLOCK) throw Error("Cannot lock {}: {}.", path_.string(), std::strerror(errno));
    return false;
}

void AppendFile::fail() const {
    throw Error("Cannot write {}: {}.", path_.string(), std::strerror(errno));
}

void makeFolders(const fs::path& folder) {
    std::error_code error;
    fs::create_directories(folder, error);
    if (error) throw Error("Cannot make the folder {}: {}.", folder.string(), error.message());
}

}  // namespace qs

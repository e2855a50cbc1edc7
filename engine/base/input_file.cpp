#include "base/input_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <thread>

namespace qs {
namespace {

int64_t modificationTime(const struct stat& status) {
    return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::string stampOf(const struct stat& status) {
    return fmt::format("{}:{}:{}:{}:{}.{}", status.st_dev, status.st_ino, status.st_size,
                       modificationTime(status), status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

}  // namespace

InputFile::InputFile(std::filesystem::path path, Links links) : path_(std::move(path)) {
    // Non-blocking, so that a named pipe is refused below instead of waited for.
    descriptor_ = Descriptor::open(path_, O_RDONLY | O_NONBLOCK | (links == Links::Refuse ? O_NOFOLLOW : 0));
    struct stat status = {};
    if (!descriptor_ || fstat(descriptor(), &status) != 0) throw cannotOpen(path_, std::strerror(errno));
    if (S_ISDIR(status.st_mode)) throw cannotOpen(path_, message("it is a folder, not a file"));
    if (!S_ISREG(status.st_mode)) throw cannotOpen(path_, message("it is not a regular file"));
    size_ = status.st_size;
    modified_ = modificationTime(status);
    stamp_ = stampOf(status);
}

std::string InputFile::read(uint64_t offset, size_t size) const {
    std::string bytes(size, '\0');
    if (pread(descriptor(), bytes.data(), size, static_cast<off_t>(offset)) != std::ssize(bytes))
        throw changedOnDisk(path_);
    return bytes;
}

std::string InputFile::currentStamp() const {
    using namespace std::chrono;
    constexpr milliseconds tick(20);
    struct stat status = {};
    if (fstat(descriptor(), &status) != 0) throw cannotOpen(path_, std::strerror(errno));
    const auto age = system_clock::now().time_since_epoch() - seconds(status.st_ctim.tv_sec) -
                     nanoseconds(status.st_ctim.tv_nsec);
    if (abs(age) < tick) std::this_thread::sleep_for(tick - age);
    return stampOf(status);
}

bool InputFile::isReplaced() const {
    struct stat opened = {};
    struct stat named = {};
    return fstat(descriptor(), &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
           opened.st_dev != named.st_dev || opened.st_ino != named.st_ino;
}

void InputFile::throwIfChanged() const {
    struct stat status = {};
    if (fstat(descriptor(), &status) != 0 || static_cast<uint64_t>(status.st_size) != size_ ||
        modificationTime(status) != modified_) {
        throw changedOnDisk(path_);
    }
}

Error cannotOpen(const std::filesystem::path& path, const std::string& reason) {
    return Error("Cannot open {}: {}.", path.string(), reason);
}

Error changedOnDisk(const std::filesystem::path& path) {
    return Error("{} changed on disk, or became unreadable, while it was open. Open it again.",
                 path.string());
}

}  // namespace qs

#include "base/mapped_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <thread>

#include "base/arithmetic.h"
#include "base/error.h"
#include "base/units.h"

namespace qs {
namespace {

/// An address range whose bus errors we answer with zero pages. Lock-free, as a signal handler reads it.
struct Guard {
    std::atomic<bool> taken;
    std::atomic<const uint8_t*> begin;
    std::atomic<size_t> size;
    std::atomic<bool> faulted;
};
std::array<Guard, 4096> guards;
struct sigaction previousHandler;
size_t pageSize;

void onBusError(int, siginfo_t* info, void*) {
    const auto* address = static_cast<const uint8_t*>(info->si_addr);
    for (Guard& guard : guards) {
        const uint8_t* begin = guard.begin;
        if (!begin || address < begin || address >= begin + guard.size) continue;
        const size_t offset = (address - begin) / pageSize * pageSize;
        guard.faulted = true;
        if (mmap(const_cast<uint8_t*>(begin) + offset, guard.size - offset, PROT_READ,
                 MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED) {
            return;
        }
    }
    sigaction(SIGBUS, &previousHandler, nullptr);  // Not ours: the retried access gets the old treatment.
}

/// Checked for each file, since a crash reporter may have taken the signal over in the meantime.
void installHandler() {
    static std::mutex installing;
    const std::lock_guard lock(installing);
    struct sigaction current = {};
    sigaction(SIGBUS, nullptr, &current);
    if (current.sa_sigaction == onBusError) return;
    previousHandler = current;
    pageSize = sysconf(_SC_PAGESIZE);
    struct sigaction action = {};
    action.sa_sigaction = onBusError;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGBUS, &action, nullptr);
}

int claimGuard(const uint8_t* begin, size_t size) {
    installHandler();
    for (size_t index = 0; index < guards.size(); ++index) {
        if (guards[index].taken.exchange(true)) continue;
        guards[index].faulted = false;
        guards[index].size = size;
        guards[index].begin = begin;
        return static_cast<int>(index);
    }
    return -1;
}

int64_t modificationTime(const struct stat& status) {
    return status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec;
}

std::string stampOf(const struct stat& status) {
    return fmt::format("{}:{}:{}:{}:{}.{}", status.st_dev, status.st_ino, status.st_size,
                       modificationTime(status), status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

Error cannotOpen(const std::filesystem::path& path, const std::string& reason) {
    return Error("Cannot open {}: {}.", path.string(), reason);
}

}  // namespace

MappedFile::MappedFile(std::filesystem::path path) : path_(std::move(path)) {
    // Non-blocking, so that a named pipe is refused below instead of waited for.
    descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor_ < 0) throw cannotOpen(path_, std::strerror(errno));
    const auto fail = [this](const std::string& reason) {
        close(descriptor_);
        throw cannotOpen(path_, reason);
    };
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0) fail(std::strerror(errno));
    if (S_ISDIR(status.st_mode)) fail(message("it is a folder, not a file"));
    if (!S_ISREG(status.st_mode)) fail(message("it is not a regular file"));
    size_ = status.st_size;
    modified_ = modificationTime(status);
    stamp_ = stampOf(status);
    if (size_ == 0) return;

    void* mapping = mmap(nullptr, size_, PROT_READ, MAP_SHARED, descriptor_, 0);
    if (mapping == MAP_FAILED) fail(std::strerror(errno));
    data_ = static_cast<const uint8_t*>(mapping);
    guard_ = claimGuard(data_, size_);
    if (guard_ < 0) {
        munmap(mapping, size_);
        fail(message("{} files are open already", guards.size()));
    }
}

MappedFile::~MappedFile() {
    if (data_) {
        guards[guard_].begin = nullptr;
        // In steps, as other threads cannot allocate while gigabytes of pages are being unmapped.
        constexpr size_t step = 64 << 20;
        for (size_t at = 0; at < size_; at += step)
            munmap(const_cast<uint8_t*>(data_) + at, std::min(step, size_ - at));
        guards[guard_].taken = false;
    }
    close(descriptor_);
}

std::string MappedFile::currentStamp() const {
    using namespace std::chrono;
    constexpr milliseconds tick(20);
    struct stat status = {};
    if (fstat(descriptor_, &status) != 0) throw cannotOpen(path_, std::strerror(errno));
    const auto age = system_clock::now().time_since_epoch() - seconds(status.st_ctim.tv_sec) -
                     nanoseconds(status.st_ctim.tv_nsec);
    if (abs(age) < tick) std::this_thread::sleep_for(tick - age);
    return stampOf(status);
}

bool MappedFile::isReplaced() const {
    struct stat opened = {};
    struct stat named = {};
    return fstat(descriptor_, &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
           opened.st_dev != named.st_dev || opened.st_ino != named.st_ino;
}

void MappedFile::throwIfChanged() const {
    struct stat status = {};
    if ((guard_ >= 0 && guards[guard_].faulted) || fstat(descriptor_, &status) != 0 ||
        static_cast<size_t>(status.st_size) != size_ || modificationTime(status) != modified_) {
        throw Error("{} changed on disk, or became unreadable, while it was open. Open it again.",
                    path_.string());
    }
}

void MappedFile::release(std::span<const uint8_t> part) const {
    const uint8_t* first = std::clamp(part.data(), data_, data_ + size_, std::less());
    const uint8_t* last = std::clamp(part.data() + part.size(), data_, data_ + size_, std::less());
    if (first == last) return;
    const size_t begin = roundUp(first - data_, pageSize);
    const size_t end = (last - data_) / pageSize * pageSize;
    if (begin < end) madvise(const_cast<uint8_t*>(data_) + begin, end - begin, MADV_DONTNEED);
}

void bringIntoRam(std::span<const uint8_t> bytes) {
    if (bytes.empty()) return;
    const size_t lead = reinterpret_cast<uintptr_t>(bytes.data()) % pageSize;
    const volatile uint8_t* pages = bytes.data() - lead;
    madvise(const_cast<uint8_t*>(pages), lead + bytes.size(), MADV_WILLNEED);
    for (size_t at = 0; at < lead + bytes.size(); at += pageSize) static_cast<void>(pages[at]);
}

std::string readFile(const std::filesystem::path& path, size_t limit) {
    std::ifstream stream(path, std::ios::binary);
    if (!stream) throw cannotOpen(path, std::strerror(errno));
    std::string bytes;
    std::array<char, 65536> buffer;
    while (stream.read(buffer.data(), buffer.size()) || stream.gcount() > 0) {
        bytes.append(buffer.data(), stream.gcount());
        if (bytes.size() > limit) {
            throw Error("{} is larger than the limit of {}.", path.string(), formatBytes(limit));
        }
    }
    if (stream.bad()) throw cannotOpen(path, std::strerror(errno));
    return bytes;
}

}  // namespace qs

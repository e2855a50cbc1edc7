#include "base/mapped_file.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>

#include "base/arithmetic.h"
#include "base/input_file.h"
#include "base/sha256.h"
#include "base/units.h"
#include "base/utf8.h"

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

/// One file goes by its own stamp, and several by a digest of theirs.
template <class StampOf>
std::string joinStamps(const std::vector<MappedFile::Part>& parts, uint64_t size, StampOf stampOf) {
    if (parts.size() == 1 && parts[0].file->size() == size) return std::invoke(stampOf, *parts[0].file);
    std::string stamps = std::to_string(size);
    for (const auto& [file, offset] : parts)
        stamps += fmt::format(" {}@{}", std::invoke(stampOf, *file), offset);
    return sha256Of(stamps);
}

}  // namespace

MappedFile::MappedFile(const std::filesystem::path& path)
    : path_(path), parts_{{std::make_shared<const InputFile>(path)}}, size_(parts_[0].file->size()) {
    map();
}

MappedFile::MappedFile(std::filesystem::path path, std::vector<Part> parts, uint64_t size)
    : path_(std::move(path)), parts_(std::move(parts)), size_(size) {
    map();
}

void MappedFile::map() {
    stamp_ = joinStamps(parts_, size_, &InputFile::stamp);
    if (size_ == 0) return;
    const bool single = parts_.size() == 1 && parts_[0].file->size() == size_;
    void* mapping = single ? mmap(nullptr, size_, PROT_READ, MAP_SHARED, parts_[0].file->descriptor(), 0)
                           : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw cannotOpen(path_, std::strerror(errno));
    const auto fail = [&](const std::filesystem::path& path, const std::string& reason) {
        munmap(mapping, size_);
        throw cannotOpen(path, reason);
    };
    for (const auto& [file, offset] : parts_) {
        if (single || file->size() == 0) continue;
        if (offset > size_ || file->size() > size_ - offset) fail(file->path(), message("it is too long"));
        if (mmap(static_cast<uint8_t*>(mapping) + offset, file->size(), PROT_READ, MAP_SHARED | MAP_FIXED,
                 file->descriptor(), 0) == MAP_FAILED) {
            fail(file->path(), std::strerror(errno));
        }
    }
    data_ = static_cast<const uint8_t*>(mapping);
    guard_ = claimGuard(data_, size_);
    if (guard_ < 0) fail(path_, message("{} files are open already", guards.size()));
}

MappedFile::~MappedFile() {
    if (!data_) return;
    guards[guard_].begin = nullptr;
    // In steps, as other threads cannot allocate while gigabytes of pages are being unmapped.
    constexpr size_t step = 64 << 20;
    for (size_t at = 0; at < size_; at += step)
        munmap(const_cast<uint8_t*>(data_) + at, std::min(step, size_ - at));
    guards[guard_].taken = false;
}

std::string MappedFile::currentStamp() const {
    return joinStamps(parts_, size_, &InputFile::currentStamp);
}

bool MappedFile::isReplaced() const {
    return std::ranges::any_of(parts_, [](const Part& part) { return part.file->isReplaced(); });
}

void MappedFile::throwIfChanged(std::span<const uint8_t> range) const {
    const bool faulted = guard_ >= 0 && guards[guard_].faulted;
    // A fault anywhere zeroes all that follows it, and the part to blame may lie outside the range.
    if (faulted || range.empty()) range = bytes();
    const uint64_t begin = range.data() - data_;
    auto part = std::ranges::upper_bound(parts_, begin, {}, &Part::offset);
    if (part != parts_.begin()) --part;
    for (; part != parts_.end() && part->offset <= begin + range.size(); ++part) part->file->throwIfChanged();
    if (faulted) throw changedOnDisk(path_);
}

void MappedFile::release(std::span<const uint8_t> range) const {
    const uint8_t* first = std::clamp(range.data(), data_, data_ + size_, std::less());
    const uint8_t* last = std::clamp(range.data() + range.size(), data_, data_ + size_, std::less());
    if (first == last) return;
    const size_t begin = roundUp(first - data_, pageSize);
    const size_t end = (last - data_) / pageSize * pageSize;
    if (begin < end) madvise(const_cast<uint8_t*>(data_) + begin, end - begin, MADV_DONTNEED);
}

void MappedFile::stream(std::span<const uint8_t> range,
                        const std::function<void(std::span<const uint8_t>)>& onPiece) const {
    constexpr size_t step = 8 << 20;
    while (!range.empty()) {
        const std::span<const uint8_t> piece = range.first(std::min(step, range.size()));
        onPiece(piece);
        throwIfChanged(piece);
        // A fault maps the pages around it too, so some before the piece have come back.
        const size_t behind = std::min<size_t>(piece.data() - data_, step);
        release({piece.data() - behind, behind + piece.size()});
        range = range.subspan(piece.size());
    }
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

std::string readText(const std::filesystem::path& path, size_t limit) {
    const std::string bytes = readFile(path, limit);
    std::string text;
    for (std::string_view rest = withoutByteOrderMark(bytes); !rest.empty();) {
        const Character character = firstCharacter(rest);
        if (!character.valid || character.code == 0)
            throw Error("{} is not UTF-8 text. Save it as UTF-8.", path.string());
        if (!rest.starts_with("\r\n")) text += rest.substr(0, character.length);
        rest.remove_prefix(character.length);
    }
    return text;
}

}  // namespace qs

#include "base/descriptor.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <mutex>
#include <utility>

namespace qs {
namespace {

/// The usual soft limit of 1,024 is fewer than a large model has segments.
void raiseLimitOnOpenFiles() {
    rlimit limit = {};
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace

Descriptor Descriptor::open(const std::filesystem::path& path, int flags) {
    static std::once_flag raised;
    std::call_once(raised, raiseLimitOnOpenFiles);
    Descriptor descriptor;
    descriptor.number_ = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
    return descriptor;
}

Descriptor::~Descriptor() {
    if (number_ >= 0) close(number_);
}

Descriptor::Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}

Descriptor& Descriptor::operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
}

}  // namespace qs

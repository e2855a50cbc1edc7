#include "base/resident_code.h"

#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <vector>

namespace qs {
namespace {

struct Segment {
    uint64_t address;
    uint64_t bytes;
};

int addReadOnlySegments(dl_phdr_info* library, size_t, void* segments) {
    for (int index = 0; index < library->dlpi_phnum; ++index) {
        const auto& header = library->dlpi_phdr[index];
        if (header.p_type != PT_LOAD || (header.p_flags & PF_W)) continue;
        static_cast<std::vector<Segment>*>(segments)->push_back(
            {library->dlpi_addr + header.p_vaddr, header.p_memsz});
    }
    return 0;
}

}  // namespace

// The system's own count of resident file pages takes in mapped models, and smaps would walk all of those.
uint64_t residentCode() {
    std::vector<Segment> segments;
    dl_iterate_phdr(addReadOnlySegments, &segments);
    const int pageMap = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
    if (pageMap < 0) return 0;
    const uint64_t page = sysconf(_SC_PAGESIZE);
    uint64_t present = 0;
    for (const Segment& segment : segments) {
        std::vector<uint64_t> entries(segment.bytes / page + 1);
        const auto offset = static_cast<off_t>(segment.address / page * sizeof(uint64_t));
        if (pread(pageMap, entries.data(), entries.size() * sizeof(uint64_t), offset) < 0) break;
        present += std::count_if(entries.begin(), entries.end(), [](uint64_t entry) { return entry >> 63; });
    }
    close(pageMap);
    return present * page;
}

}  // namespace qs

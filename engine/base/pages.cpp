#include "base/pages.h"

#include <sys/mman.h>

#include "base/error.h"
#include "base/units.h"

namespace qs {

Pages::Pages(size_t bytes) : size_(bytes) {
    if (bytes == 0) return;
    void* mapping = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw Error("Out of memory: {} could not be reserved.", formatBytes(bytes));
    data_ = static_cast<uint8_t*>(mapping);
}

Pages::~Pages() {
    if (data_) munmap(data_, size_);
}

void Pages::preferHugePages() {
    if (data_) madvise(data_, size_, MADV_HUGEPAGE);
}

}  // namespace qs

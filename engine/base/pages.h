#pragma once

#include <cstddef>
#include <cstdint>

namespace qs {

/// Zeroed, page-aligned private memory that becomes resident only as it is touched.
class Pages {
public:
    explicit Pages(size_t bytes);
    ~Pages();
    Pages(const Pages&) = delete;
    Pages& operator=(const Pages&) = delete;

    uint8_t* data() const { return data_; }
    size_t size() const { return size_; }
    /// Fewer TLB misses, at the price of becoming resident in 2 MiB steps.
    void preferHugePages();

private:
    uint8_t* data_ = nullptr;
    size_t size_;
};

}  // namespace qs

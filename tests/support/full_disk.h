#pragma once

namespace qs::test {

/// While it lives, every write that SQLite makes fails as on a full disk.
class FullDisk {
public:
    FullDisk();
    ~FullDisk();
    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;
};

}  // namespace qs::test

#include "support/full_disk.h"

#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <initializer_list>

namespace qs::test {
namespace {

ssize_t refuse() {
    errno = ENOSPC;
    return -1;
}

void replaceWrites(sqlite3_syscall_ptr replacement) {
    sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    for (const char* name : {"write", "pwrite", "pwrite64"})
        system->xSetSystemCall(system, name, replacement);
}

}  // namespace

FullDisk::FullDisk() {
    replaceWrites(reinterpret_cast<sqlite3_syscall_ptr>(refuse));
}

FullDisk::~FullDisk() {
    replaceWrites(nullptr);
}

}  // namespace qs::test

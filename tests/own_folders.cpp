#include "support/support.h"

namespace qs::test {
namespace {

/// Keeps every test, and the programs that it starts, out of the user's own cache and data.
const struct OwnFolders {
    OwnFolders() {
        qputenv("XDG_CACHE_HOME", (scratch / "cache").c_str());
        qputenv("XDG_DATA_HOME", (scratch / "data").c_str());
    }
    Scratch scratch;
} ownFolders;

}  // namespace

}  // namespace qs::test

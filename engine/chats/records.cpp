#include "chats/records.h"

#include <algorithm>
#include <chrono>
#include <mutex>

namespace qs::chats {

Time timeNow() {
    using namespace std::chrono;
    return duration_cast<milliseconds>(system_clock::now().time_since_epoch()).count();
}

Id newId(Id above) {
    constexpr int randomBits = 20;
    static std::mutex mutex;
    static std::mt19937 random(std::random_device{}());
    static Id last = 0;
    const std::lock_guard lock(mutex);
    const Id drawn = timeNow() << randomBits | static_cast<Id>(random() >> (32 - randomBits));
    return last = std::max({drawn, last + 1, above + 1});
}

}  // namespace qs::chats

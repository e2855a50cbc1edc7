#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace qs::test {

/// Stands between the engine and the Vulkan driver while it lives, and passes all on until told otherwise.
/// Make it before a device is opened, and destroy it after the last is closed. Any thread may use it.
class FaultyDriver {
public:
    struct Counts {
        int submissions = 0;
        int waits = 0;
        int recordings = 0;      ///< Command buffers begun.
        uint64_t heldBytes = 0;  ///< In all allocations that are alive, on the host too.
    };

    FaultyDriver();
    ~FaultyDriver();

    /// Software devices say that they are discrete GPUs, so that they are picked unasked.
    void poseAsGpu();
    /// Refuses allocations that would take Counts::heldBytes above this.
    void limitMemory(uint64_t bytes);
    /// After that many more submissions, the rest fail until the device is opened anew.
    void loseDeviceAfter(int submissions);
    /// After that many more submissions, one fails.
    void runOutOfMemoryAfter(int submissions);
    /// Shaders with this in their name write nothing from now on. The driver's version changes too, so that
    /// no earlier check vouches for it.
    void spoilShaders(const std::string& namePart);
    /// Calls `action` during the last of that many more submissions.
    void callAfter(int submissions, std::function<void()> action);
    /// Takes back all faults.
    void heal();

    Counts counts() const;

    struct State;

private:
    std::unique_ptr<State> state_;
};

}  // namespace qs::test

#pragma once

#include <stop_token>

#include "vulkan/device.h"
#include "vulkan/recorder.h"

namespace qs::vulkan {

/// Work that is recorded once and run any number of times, after all that the device was given before. Long
/// work goes out in several submissions. Its device must outlive it.
class Commands : public Recorder {
public:
    /// `features` may differ from the device's in their choices, such as the path.
    Commands(const Device& device, Features features);
    /// Waits for what is running.
    ~Commands() override;

    const Features& features() const override { return features_; }
    Address read(const Slice& slice) override;
    Address write(const Slice& slice) override;
    void copy(const Slice& from, const Slice& to);
    void clear(const Slice& slice);
    /// Notes the device's time when all that was recorded so far is done, and lets nothing start before.
    void stamp();
    /// From each stamp to the next, in the last run.
    std::vector<double> stampedSeconds() const;

    /// Runs all of it and waits, after which the host may read what was written. Throws Cancelled between two
    /// submissions.
    void run(const std::stop_token& stop = {});

    /// For work that runs once: submits what was recorded since the last call, and returns when all that
    /// earlier calls sent is done. Recording can go on.
    void send(const std::stop_token& stop = {});
    /// Sends, waits for that too, and forgets the recording.
    void finish(const std::stop_token& stop = {});

private:
    struct Objects;
    struct Uses {
        std::vector<Slice> reads;
        std::vector<Slice> writes;
    };

    void record(const Kernel& kernel, std::span<const std::byte> parameters, Groups groups,
                double work) override;
    /// Makes ready for a command that uses next_.
    void prepare(double work);
    void endPart();
    void waitFor(size_t slot);
    void waitForAll();

    const Device& device_;
    Features features_;
    std::unique_ptr<Objects> objects_;
    Uses next_;
    Uses sinceBarrier_;
    double partWork_ = 0;
    bool recording_ = false;
    size_t sentParts_ = 0;
    uint32_t stamps_ = 0;
};

}  // namespace qs::vulkan

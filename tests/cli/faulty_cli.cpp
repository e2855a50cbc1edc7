// Linked with the command line's own objects, this gives it the faults that the environment names.

#include "base/system.h"
#include "support/faulty_driver.h"

namespace {

const struct Faults {
    Faults() {
        if (const auto count = qs::environment("FAULT_LOST")) driver.loseDeviceAfter(std::stoi(*count));
        if (const auto count = qs::environment("FAULT_MEMORY")) driver.runOutOfMemoryAfter(std::stoi(*count));
        if (const auto name = qs::environment("FAULT_SHADER")) driver.spoilShaders(*name);
    }
    qs::test::FaultyDriver driver;
} faults;

}  // namespace

#pragma once

#include <ctime>

namespace qs {

/// The date and time now, in the user's time zone.
std::tm localTime();

}  // namespace qs

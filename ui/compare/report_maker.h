#pragma once

#include "common/saver.h"

namespace qs::ui {

class Asker;
class Blamer;
class Lineup;
class Measurement;
class WeightsTab;

/// All on the Compare page that has something to report.
struct Findings {
    const Lineup& lineup;
    const Measurement& measurement;
    const WeightsTab& weights;
    const Blamer& blamer;
    const Asker& prompt;
    const Asker& suite;
};

/// Writes what is known now, in the format of the file's extension.
Saver::Write reportOf(const Findings& findings);

}  // namespace qs::ui

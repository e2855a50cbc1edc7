#pragma once

#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "base/interrupt.h"
#include "base/json.h"
#include "base/progress.h"

namespace qs::cli {

/// Text from a file or a model, with the control characters that could drive a terminal made visible.
std::string printable(std::string_view text);

void printJson(const Json& json);

/// Prints aligned columns. `alignment` has an 'l' or an 'r' for each.
void printTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

/// Shows progress on stderr when that is a terminal, and turns Ctrl+C into a clean cancel.
class TerminalProgress {
public:
    TerminalProgress();
    ~TerminalProgress();
    const Progress& progress() const { return progress_; }
    /// Takes the progress line off the screen, to make way for output.
    void clear() const;

private:
    InterruptScope interrupt_;
    Progress progress_;
    std::chrono::steady_clock::time_point lastShown_;
};

}  // namespace qs::cli

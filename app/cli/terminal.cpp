#include "cli/terminal.h"

#include <algorithm>

#include "base/system.h"
#include "base/utf8.h"

namespace qs::cli {
namespace {

constexpr const char* clearLine = "\r\033[K";

size_t characterCount(std::string_view text) {
    return text.size() - std::count_if(text.begin(), text.end(), continuesCharacter);
}

}  // namespace

std::string printable(std::string_view text) {
    std::string shown;
    for (size_t index = 0; index < text.size(); ++index) {
        const auto byte = static_cast<uint8_t>(text[index]);
        if (byte == 0xC2 && index + 1 < text.size() && (text[index + 1] & 0xE0) == 0x80) {
            shown += fmt::format("\\u{:04x}", static_cast<uint8_t>(text[++index]));
        } else if ((byte < 0x20 && byte != '\n' && byte != '\t') || byte == 0x7F) {
            shown += fmt::format("\\x{:02x}", byte);
        } else {
            shown += text[index];
        }
    }
    return shown;
}

void printJson(const Json& json) {
    fmt::print("{}\n", dumpJson(json, isTerminal(stdout) ? 2 : -1));
}

void printTable(const std::vector<std::vector<std::string>>& rows, std::string_view alignment) {
    // One very long cell should not push a whole column off the screen.
    constexpr size_t widest = 100;
    std::vector<size_t> widths(alignment.size());
    for (const auto& row : rows) {
        for (size_t column = 0; column < row.size(); ++column) {
            widths[column] = std::clamp(characterCount(printable(row[column])), widths[column], widest);
        }
    }
    for (const auto& row : rows) {
        std::string line;
        for (size_t column = 0; column < row.size(); ++column) {
            const std::string cell = printable(row[column]);
            const std::string padding(widths[column] - std::min(widths[column], characterCount(cell)), ' ');
            line += alignment[column] == 'r' ? padding + cell : cell + padding;
            line += "  ";
        }
        line.erase(line.find_last_not_of(' ') + 1);
        fmt::print("{}\n", line);
    }
}

TerminalProgress::TerminalProgress() {
    progress_.stop = interrupt_.token();
    if (!isTerminal(stderr)) return;
    progress_.onUpdate = [this](const std::string& stage, uint64_t done, uint64_t total) {
        const auto now = std::chrono::steady_clock::now();
        if (now - lastShown_ < std::chrono::milliseconds(100)) return;
        lastShown_ = now;
        const std::string share = total == 0 ? "" : fmt::format(" {}%", done * 100 / total);
        fmt::print(stderr, "{}{}{}", clearLine, printable(stage), share);
    };
}

TerminalProgress::~TerminalProgress() {
    clear();
}

void TerminalProgress::clear() const {
    if (progress_.onUpdate) std::fputs(clearLine, stderr);
}

}  // namespace qs::cli

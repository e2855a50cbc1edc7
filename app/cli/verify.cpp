#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/shard.h"
#include "integrity/expected.h"
#include "integrity/pins.h"
#include "integrity/segments.h"

namespace qs::cli {
namespace {

using integrity::Match;
using PinState = integrity::PinStatus::State;

struct Report {
    integrity::Checksums checksums;
    std::optional<integrity::Comparison> comparison;
    std::optional<integrity::PinStatus> pin;  ///< Empty if the store of pins failed.
    std::string pinFailure;

    bool mismatched() const { return comparison && comparison->overall == Match::Different; }
};

const char* matchName(Match match) {
    return match == Match::Same ? "match" : match == Match::Different ? "mismatch" : "incomplete";
}

const char* pinName(const std::optional<integrity::PinStatus>& pin) {
    if (!pin) return "unknown";
    return pin->state == PinState::NotPinned ? "none"
           : pin->state == PinState::Changed ? "changed"
                                             : "unchanged";
}

Json toJson(const gguf::File& file, const Report& report) {
    Json shards = Json::array();
    for (const std::filesystem::path& path : file.shardPaths()) {
        const size_t index = shards.size();
        const Match match = report.comparison ? report.comparison->shards[index] : Match::Unchecked;
        shards.push_back({{"path", path.string()},
                          {"bytes", report.checksums[index].bytes},
                          {"sha256", report.checksums[index].sha256},
                          {"matches", match == Match::Unchecked ? Json() : Json(match == Match::Same)}});
    }
    const auto opened = std::ranges::find(report.checksums, file.fileName(), &integrity::Checksum::fileName);
    return {{"sha256", opened->sha256},
            {"shards", std::move(shards)},
            {"comparison", report.comparison ? Json(matchName(report.comparison->overall)) : Json()},
            {"pin", pinName(report.pin)},
            {"problems", file.problems()}};
}

void print(const gguf::File& file, const Report& report) {
    fmt::print("{}", printable(integrity::checksumLines(report.checksums)));
    if (report.comparison && !report.mismatched()) fmt::print("{}\n", printable(report.comparison->text));
    if (report.pin && report.pin->state != PinState::Changed) fmt::print("{}\n", printable(report.pin->text));
    if (file.shard(0).package) fmt::print("The segments match the manifest.\n");
    for (const std::string& problem : file.problems()) fmt::print("Problem: {}\n", printable(problem));
    if (file.problems().empty()) fmt::print("The file's structure is sound.\n");
}

class VerifyCommand : public Command {
public:
    std::vector<Argument> arguments() override {
        return {
            {"FILE", &path_, "A GGUF file, any of its shards, or a package's manifest", true},
            {"--sha256", &values_, "The value to expect, or lines of sha256sum; may be repeated for shards"},
            {"--pin", &pin_, "Remember the SHA-256, and refuse to chat with the file if it changes"},
            {"--unpin", &unpin_, "Forget the file's pin. Alone, this reads nothing else"}};
    }

    void run() override {
        if (pin_ && unpin_) throw UsageError("Pass either --pin or --unpin.");
        if (unpin_ && values_.empty()) return onlyUnpin();
        const std::vector<integrity::Expected> expected = parsedValues();
        const auto file = gguf::File::open(path_);
        const Report report = examine(*file, expected);
        if (json) {
            printJson(toJson(*file, report));
        } else {
            print(*file, report);
        }
        if (report.mismatched()) {
            if (pin_ || unpin_) throw Error("{} No pin was made or removed.", report.comparison->text);
            throw Error("{}", report.comparison->text);
        }
        if (!report.pin) throw Error("{}", report.pinFailure);
        if (report.pin->state == PinState::Changed) {
            throw Error("{} Restore the file or, if you expected this, pass --pin or --unpin.",
                        report.pin->text);
        }
    }

private:
    std::vector<integrity::Expected> parsedValues() const {
        std::vector<integrity::Expected> expected;
        try {
            for (const std::string& value : values_) {
                std::ranges::move(integrity::parseExpected(value), std::back_inserter(expected));
            }
        } catch (const Error& error) {
            throw UsageError("--sha256: {}", error.what());
        }
        return expected;
    }

    Report examine(const gguf::File& file, std::span<const integrity::Expected> expected) const {
        Report report;
        report.checksums = integrity::verifyWithCompanions(file, TerminalProgress().progress());
        try {
            if (!expected.empty()) report.comparison = integrity::compare(file, report.checksums, expected);
        } catch (const Error& error) {
            throw UsageError("--sha256: {}", error.what());
        }
        try {
            if (pin_ && !report.mismatched()) integrity::pin(file, report.checksums);
            if (unpin_ && !report.mismatched()) integrity::unpin(file.shardPaths());
            report.pin = integrity::checkPin(file, report.checksums);
        } catch (const Error& error) {
            report.pinFailure = error.what();
        }
        return report;
    }

    void onlyUnpin() const {
        std::vector<std::filesystem::path> shards = {path_};
        try {
            shards = gguf::File::open(path_)->shardPaths();
        } catch (const Error&) {
            // A pin outlasts a file that is deleted or ruined.
            if (!integrity::unpin(shards)) throw;
            return printUnpinned(true);
        }
        printUnpinned(integrity::unpin(shards));
    }

    void printUnpinned(bool wasPinned) const {
        if (json) return printJson({{"pin", "none"}, {"unpinned", wasPinned}});
        fmt::print("{}\n", wasPinned ? message("Unpinned.") : message("The file was not pinned."));
    }

    std::string path_;
    std::vector<std::string> values_;
    bool pin_ = false;
    bool unpin_ = false;
};

const Registration<VerifyCommand> registration(
    "verify", "Compute, compare and pin a file's SHA-256, and check its structure");

}  // namespace
}  // namespace qs::cli

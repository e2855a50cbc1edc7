#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"

namespace qs::cli {

/// Wrong use of a command, as opposed to a failure: exit status 2.
class UsageError : public Error {
public:
    using Error::Error;
};

/// A flag or a positional argument. Described as data so that only main.cpp compiles CLI11.
struct Argument {
    using Target = std::variant<bool*, int*, std::string*, std::vector<int>*, std::vector<std::string>*,
                                std::optional<int>*, std::optional<uint64_t>*, std::optional<float>*,
                                std::optional<std::string>*>;

    std::string names;  ///< "-t,--threads", or "FILE" for a positional.
    Target target;
    std::string help;
    bool required = false;
};

class Command {
public:
    virtual ~Command() = default;
    virtual std::vector<Argument> arguments() = 0;
    /// Prints the result, or throws an Error.
    virtual void run() = 0;

    /// Every command takes --json.
    bool json = false;
};

struct CommandEntry {
    std::string name;
    std::string summary;
    Command* (*create)();
};
std::vector<CommandEntry>& commands();

/// A constant of this type in a command's file adds the command to the program.
template <class Implementation>
struct Registration {
    Registration(const char* name, const char* summary) {
        commands().push_back({name, summary, []() -> Command* { return new Implementation(); }});
    }
};

}  // namespace qs::cli

#include <CLI/CLI.hpp>
#include <memory>

#include "cli/command.h"
#include "cli/terminal.h"
#include "vulkan/devices.h"

namespace qs::cli {

std::vector<CommandEntry>& commands() {
    static std::vector<CommandEntry> entries;
    return entries;
}

namespace {

constexpr int failureStatus = 1;
constexpr int usageStatus = 2;

template <class T>
CLI::Option* bind(CLI::App& app, const Argument& argument, T* target) {
    if constexpr (std::is_same_v<T, bool>) {
        return app.add_flag(argument.names, *target, argument.help);
    } else {
        CLI::Option* option = app.add_option(argument.names, *target, argument.help);
        // A repeated flag takes one value each time, so it cannot swallow the positionals after it.
        if (option->nonpositional()) option->allow_extra_args(false);
        if constexpr (std::is_same_v<T, std::vector<int>>) option->delimiter(',');
        // CLI11 would read an empty value as 0, and wrap a negative one around.
        if constexpr (!std::is_constructible_v<T, const char*> &&
                      !std::is_same_v<T, std::vector<std::string>>) {
            option->check([](const std::string& value) -> std::string {
                if (value.empty()) return "a number is needed";
                return std::is_same_v<T, std::optional<uint64_t>> && value[0] == '-' ? "it cannot be negative"
                                                                                     : "";
            });
        }
        return option;
    }
}

void addCommand(CLI::App& app, const CommandEntry& entry) {
    const std::shared_ptr<Command> command(entry.create());
    CLI::App& parser = *app.add_subcommand(entry.name, entry.summary);
    for (const Argument& argument : command->arguments()) {
        std::visit([&](auto* target) { bind(parser, argument, target)->required(argument.required); },
                   argument.target);
    }
    parser.add_flag("--json", command->json, "Print the result as JSON");
    parser.callback([command] { command->run(); });
}

/// Last first, as CLI11 wants them, and with llama.cpp's one-dash -ngl spelled as a long flag.
std::vector<std::string> reversedArguments(int argc, char** argv) {
    std::vector<std::string> arguments;
    for (int index = argc - 1; index > 0; --index) {
        const std::string_view argument = argv[index];
        const std::string_view previous = argv[index - 1];
        arguments.emplace_back(argument == "-ngl" && previous != "-p" ? "--gpu-layers" : argument);
    }
    return arguments;
}

int fail(int status, std::string_view reason) {
    std::fflush(stdout);
    fmt::print(stderr, "quantscope-cli: {}\n", printable(reason));
    return status;
}

int dispatch(int argc, char** argv) {
    CLI::App app("Look inside GGUF models and run them.", "quantscope-cli");
    app.set_version_flag("--version", QUANTSCOPE_VERSION);
    app.require_subcommand(0, 1);
    std::sort(commands().begin(), commands().end(), [](auto& a, auto& b) { return a.name < b.name; });
    for (const CommandEntry& entry : commands()) addCommand(app, entry);
    try {
        app.parse(reversedArguments(argc, argv));
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        throw UsageError("{}. See --help.", error.what());
    }
    if (app.get_subcommands().empty()) throw UsageError("Name a command. See --help for the list.");
    if (std::fflush(stdout) != 0) throw Error("Cannot write the output: {}.", std::strerror(errno));
    return 0;
}

}  // namespace
}  // namespace qs::cli

int main(int argc, char** argv) {
    using namespace qs::cli;
    try {
        return dispatch(argc, argv);
    } catch (const UsageError& error) {
        return fail(usageStatus, error.what());
    } catch (const qs::vulkan::DeviceFailure& failure) {
        return fail(failureStatus,
                    qs::message("{} Use a smaller -ngl, or -ngl 0 for the CPU.", failure.what()));
    } catch (const std::bad_alloc&) {
        return fail(failureStatus, "Out of memory.");
    } catch (const std::exception& error) {
        return fail(failureStatus, error.what());
    }
}

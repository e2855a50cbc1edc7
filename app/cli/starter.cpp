#include "library/starter.h"

#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/terminal.h"

namespace qs::cli {
namespace {

class Starter : public Command {
public:
    std::vector<Argument> arguments() override { return {}; }

    void run() override {
        const auto made = library::makeStarter(TerminalProgress().progress());
        const std::vector<std::string> paths(made.begin(), made.end());
        if (json) return printJson({{"paths", paths}});
        for (const std::string& path : paths) fmt::print("{}\n", printable(path));
    }
};

const Registration<Starter> registration("starter",
                                         "Get a small chat model in four precisions and print their paths");

}  // namespace
}  // namespace qs::cli

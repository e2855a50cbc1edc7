#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace qs {

/// Maps an English pattern to the user's language. The window installs one before it starts any job.
using Translator = std::string (*)(const char* pattern);
void setTranslator(Translator translator);

std::string formatMessage(const char* pattern, fmt::format_args arguments);

/// Text for a person: `pattern` is translated, then its {} fields are filled.
template <class... Arguments>
std::string message(const char* pattern, const Arguments&... arguments) {
    return formatMessage(pattern, fmt::make_format_args(arguments...));
}

/// A failure that the user can act on. Its text names the cause and, where there is one, the next step.
class Error : public std::runtime_error {
public:
    template <class... Arguments>
    explicit Error(const char* pattern, const Arguments&... arguments)
        : std::runtime_error(message(pattern, arguments...)) {}
};

/// Unwinds work that the user asked to stop.
class Cancelled : public Error {
public:
    Cancelled() : Error("Cancelled.") {}
};

}  // namespace qs

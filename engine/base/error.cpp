#include "base/error.h"

#include <atomic>

namespace qs {
namespace {
std::atomic<Translator> activeTranslator = nullptr;
}

void setTranslator(Translator translator) {
    activeTranslator = translator;
}

std::string formatMessage(const char* pattern, fmt::format_args arguments) {
    const Translator translate = activeTranslator;
    return fmt::vformat(translate ? translate(pattern) : pattern, arguments);
}

}  // namespace qs

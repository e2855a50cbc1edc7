#include <algorithm>
#include <chrono>
#include <iomanip>
#include <nlohmann/json.hpp>
#include <sstream>

#include "base/clock.h"
#include "base/mapped_file.h"
#include "cli/command.h"
#include "cli/terminal.h"
#include "gguf/file.h"
#include "text/model_template.h"

namespace qs::cli {
namespace {

/// The clock reads as written: a fraction of a second or a time zone after it changes nothing.
std::tm parseIsoTime(const std::string& text) {
    // Completing the shorter forms leaves one layout to read.
    const std::string midnight = "YYYY-MM-DDT00:00:00";
    const size_t dateEnd = midnight.find('T');
    const size_t end = std::min(text.find_first_of(".Z+-", dateEnd + 1), text.size());
    const bool knownForm = end == dateEnd || end == midnight.rfind(':') || end == midnight.size();
    std::string complete = knownForm ? text.substr(0, end) + midnight.substr(end) : "";
    std::replace(complete.begin(), complete.end(), ' ', 'T');
    std::tm time{};
    std::istringstream stream(complete);
    stream >> std::get_time(&time, "%Y-%m-%dT%H:%M:%S");

    using namespace std::chrono;
    const year_month_day date(year(time.tm_year + 1900), month(time.tm_mon + 1), day(time.tm_mday));
    if (stream.fail() || !date.ok()) {
        throw UsageError("--now needs a date such as 2026-01-15 or 2026-01-15T12:00:00, not '{}'.", text);
    }
    time.tm_wday = static_cast<int>(weekday(date).c_encoding());
    time.tm_yday = static_cast<int>((sys_days(date) - sys_days(date.year() / January / 1)).count());
    return time;
}

text::ChatTemplate templateOfModel(const std::string& path) {
    const auto file = gguf::File::open(path);
    const std::string_view source = text::templateSource(file->metadata());
    if (source.empty())
        throw Error("{} has no chat template. Give a template file with --template instead.", path);
    return text::modelTemplate(file->metadata(), source);
}

class Prompt : public Command {
public:
    std::vector<Argument> arguments() override {
        return {{"FILE", &model_, "The GGUF file whose chat template to render"},
                {"--template", &template_, "A Jinja file to render instead"},
                {"--context", &context_, "A JSON file with the variables, such as messages and tools", true},
                {"--now", &now_, "The date and time that the template sees, as in 2026-01-15T12:00"}};
    }

    void run() override {
        if (model_.empty() == template_.empty()) throw UsageError("Give either a GGUF file or --template.");
        const std::tm now = now_ ? parseIsoTime(*now_) : localTime();
        const Json context = parseJson(readFile(context_), context_);
        const text::ChatTemplate chat =
            model_.empty() ? text::ChatTemplate(readFile(template_), {}, {}) : templateOfModel(model_);
        const text::MarkedText prompt = chat.renderContext(context, now);
        if (!json) return fmt::print("{}", prompt.text);

        Json ranges = Json::array();
        for (const auto& [begin, end] : prompt.userRanges) ranges.push_back({begin, end});
        printJson({{"text", prompt.text}, {"user_ranges", ranges}});
    }

private:
    std::string model_;
    std::string template_;
    std::string context_;
    std::optional<std::string> now_;
};

const Registration<Prompt> registration("prompt", "Render a chat template");

}  // namespace
}  // namespace qs::cli

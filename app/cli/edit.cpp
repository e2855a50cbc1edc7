#include "package/edit.h"

#include <nlohmann/json.hpp>

#include "base/mapped_file.h"
#include "base/output_file.h"
#include "cli/file_plans.h"
#include "cli/terminal.h"
#include "gguf/metadata_json.h"

namespace qs::cli {
namespace {

/// From KEY=VALUE or KEY:TYPE=VALUE.
package::Edit editIn(const std::string& assignment, const char* flag) {
    const size_t equals = assignment.find('=');
    if (equals == std::string::npos)
        throw UsageError("{} needs a key, '=' and a value, not '{}'.", flag, assignment);
    package::Edit edit{assignment.substr(0, equals), assignment.substr(equals + 1)};
    const size_t colon = edit.key.rfind(':');
    if (colon == std::string::npos) return edit;
    edit.type = package::scalarTypeNamed(edit.key.substr(colon + 1));
    if (!edit.type) {
        throw UsageError(
            "'{}' is not a type. Use u8, i8, u16, i16, u32, i32, u64, i64, f32, f64, bool or string.",
            edit.key.substr(colon + 1));
    }
    edit.key.resize(colon);
    return edit;
}

Json changesJson(const std::vector<package::Change>& changes) {
    Json list = Json::array();
    for (const auto& [key, before, after] : changes) {
        gguf::Metadata values;
        if (before) values.set("before", *before);
        if (after) values.set("after", *after);
        Json change = {{"key", key},
                       {"type", after ? Json(after->typeText()) : Json()},
                       {"before", nullptr},
                       {"after", nullptr}};
        change.update(gguf::metadataJson(values));
        list.push_back(std::move(change));
    }
    return list;
}

void printChanges(const std::vector<package::Change>& changes) {
    constexpr size_t previewBytes = 40;
    std::vector<std::vector<std::string>> rows = {{"Key", "Type", "Before", "After"}};
    for (const auto& [key, before, after] : changes) {
        rows.push_back({key, after ? after->typeText() : "",
                        before ? before->preview(previewBytes) : "(absent)",
                        after ? after->preview(previewBytes) : "(removed)"});
    }
    printTable(rows, "llll");
}

class EditCommand : public PlanningCommand {
public:
    std::vector<Argument> arguments() override {
        return {{"IN", &input_, "A GGUF file, any of its shards, or a package's manifest", true},
                {"OUT", &output_, "The GGUF file to write", true},
                {"--set", &assignments_, "KEY=VALUE, or KEY:TYPE=VALUE for a new key; may be repeated"},
                {"--set-file", &fileAssignments_, "KEY=FILE, for the text of a file; may be repeated"},
                {"--remove", &removals_, "A key to remove; may be repeated"},
                {"--name", &name_, "The model's name"},
                {"--template", &templatePath_, "The chat template: a Jinja file, or a tokenizer_config.json"},
                {"--force", &force, "Write even if the edit seems to break the file"},
                dryRunFlag()};
    }

    void run() override {
        const std::vector<package::Edit> wanted = edits();
        package::EditPlan plan = package::planEdit(gguf::File::open(input_), wanted);
        plan.source->refuseToOverwrite(output_);
        const std::vector<std::string> breaks = plan.breaks;
        if (force) plan.breaks.clear();
        if (!dryRun) package::writeEdit(plan, output_, TerminalProgress().progress());

        for (const std::string& cause : breaks)
            plan.notes.push_back(message("This breaks the file. {}", cause));
        if (plan.changes.empty()) plan.notes.push_back(message("The file has these values already."));
        if (!json && !plan.changes.empty()) printChanges(plan.changes);
        report(output_, plan.bytes, plan.notes,
               {{"path", output_}, {"changes", changesJson(plan.changes)}, {"breaks", breaks}});
    }

private:
    std::vector<package::Edit> edits() const {
        std::vector<package::Edit> list;
        list.reserve(removals_.size() + assignments_.size());
        for (const std::string& key : removals_) list.push_back({key});
        for (const std::string& assignment : assignments_) list.push_back(editIn(assignment, "--set"));
        for (const std::string& assignment : fileAssignments_) {
            package::Edit& edit = list.emplace_back(editIn(assignment, "--set-file"));
            const std::string path = edit.text.value_or("");
            refuseToOverwrite(path, output_);
            edit.text = readText(path, package::maxTextBytes);
        }
        if (name_) list.push_back({"general.name", name_});
        if (templatePath_) {
            refuseToOverwrite(*templatePath_, output_);
            list.push_back({"tokenizer.chat_template", package::readChatTemplate(*templatePath_)});
        }
        if (list.empty())
            throw UsageError("Say what to change, with --set, --set-file, --remove, --name or --template.");
        return list;
    }

    std::string input_;
    std::string output_;
    std::vector<std::string> assignments_;
    std::vector<std::string> fileAssignments_;
    std::vector<std::string> removals_;
    std::optional<std::string> name_;
    std::optional<std::string> templatePath_;
};

const Registration<EditCommand> registration("edit", "Copy a GGUF file with other metadata");

}  // namespace
}  // namespace qs::cli

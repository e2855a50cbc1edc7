#include "convert/chat_templates.h"

#include <algorithm>
#include <cctype>
#include <map>

#include "base/mapped_file.h"

namespace qs::convert {
namespace {

namespace fs = std::filesystem;

using Templates = std::map<std::string, std::string>;

/// As in transformers, template files win over the entry in the settings.
Templates readTemplates(const fs::path& folder, const Field& settings) {
    Templates templates;
    std::error_code absent;
    if (fs::exists(folder / "chat_template.jinja", absent)) {
        templates["default"] = readText(folder / "chat_template.jinja");
    }
    for (const auto& entry : fs::directory_iterator(folder / "additional_chat_templates", absent)) {
        if (entry.path().extension() == ".jinja") templates[entry.path().stem()] = readText(entry.path());
    }
    if (!templates.empty()) return templates;

    const Field stored = Field::loadIfPresent(folder / "chat_template.json")["chat_template"].orElse(
        settings["chat_template"]);
    if (stored.isString()) return {{"default", stored.string()}};
    for (const Field& item : stored.items()) templates[item["name"].string()] = item["template"].string();
    return templates;
}

}  // namespace

void addChatTemplates(gguf::Metadata& metadata, const fs::path& folder, const Field& settings) {
    std::vector<std::string> names;
    for (const auto& [name, text] : readTemplates(folder, settings)) {
        std::string key = "tokenizer.chat_template";
        if (name != "default") {
            std::string& plain = names.emplace_back(name);
            std::replace_if(
                plain.begin(), plain.end(), [](uint8_t byte) { return !std::isalnum(byte); }, '_');
            key += "." + plain;
        }
        metadata.set(key, gguf::Value::scalar(text));
    }
    if (!names.empty()) metadata.set("tokenizer.chat_templates", gguf::Value::array(names));
}

}  // namespace qs::convert

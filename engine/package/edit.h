#pragma once

// Metadata edits into a new file; see docs/packages.md.

#include "base/progress.h"
#include "gguf/file.h"

namespace qs::package {

/// Of a value that is read from a file.
constexpr size_t maxTextBytes = 16 << 20;

struct Edit {
    std::string key;
    /// The new value as a person types it; absent to remove the key. A token id may be the token's text.
    std::optional<std::string> text = {};
    /// Absent to keep the key's type, or to give a new key the one that it is known to have.
    std::optional<gguf::ValueType> type = {};
};

struct Change {
    std::string key;
    std::optional<gguf::Value> before;  ///< Absent for a new key.
    std::optional<gguf::Value> after;   ///< Absent for a removed one.
};

struct EditPlan {
    std::shared_ptr<const gguf::File> source;
    gguf::Metadata metadata;      ///< All of it, as it will be written.
    std::vector<Change> changes;  ///< Without the edits that change nothing.
    uint64_t bytes = 0;
    /// What would be wrong with the result and is not with the source. Writing refuses while there is any.
    std::vector<std::string> breaks;
    std::vector<std::string> notes;  ///< Good to know, for people.
};

/// Throws for a value that its key cannot hold. Loads the tokenizer, so it may take a moment.
EditPlan planEdit(std::shared_ptr<const gguf::File> source, const std::vector<Edit>& edits);

/// Always one file, also from shards or a package.
void writeEdit(const EditPlan& plan, const std::filesystem::path& output, const Progress& progress = {});

/// A Jinja file, or the template in a tokenizer_config.json or chat_template.json.
std::string readChatTemplate(const std::filesystem::path& path);

/// From "u32", "string" and so on. Empty for anything that is not the type of a single value.
std::optional<gguf::ValueType> scalarTypeNamed(std::string_view name);

}  // namespace qs::package

#pragma once

#include <filesystem>

#include "base/output_file.h"
#include "chats/conversation.h"

namespace qs::chats {

constexpr size_t maxImportBytes = size_t{4} << 30;

/// Writes chats as JSON, one at a time, with every branch and all that is known of each reply.
class JsonExport {
public:
    explicit JsonExport(const std::filesystem::path& path);

    void add(const Conversation& chat);
    void commit();

private:
    OutputFile file_;
    bool first_ = true;
};

/// The chats of such a file, under new ids. Throws an Error that names the place at fault.
std::vector<Conversation> importChats(const std::filesystem::path& path);

}  // namespace qs::chats

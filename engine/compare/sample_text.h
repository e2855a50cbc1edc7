#pragma once

#include <filesystem>
#include <string>

namespace qs::compare {

/// What variants are scored on. Neither its words nor its tokens reach kept results or reports.
struct SampleText {
    std::string name;  ///< Shown in reports: "My chats".
    std::string content;
    bool isPrivate = false;  ///< Keeps its hash out of reports too.

    /// The SHA-256 of the content; empty if that is private.
    std::string publicHash() const;
};

/// Prose, code and several languages, in turns.
SampleText bundledText();

/// UTF-8, without a byte order mark and with LF for CRLF. Throws for another encoding, or past 64 MiB.
SampleText readSampleText(const std::filesystem::path& path);

}  // namespace qs::compare

#pragma once

#include "base/append_file.h"
#include "library/hub_settings.h"

namespace qs::library {

/// One version of a file on the Hub.
struct RemoteFile {
    std::string path;
    std::string commit;
    std::string hash;  ///< Hex digits; if there are 64, they are the content's SHA-256.
    uint64_t size = 0;
};

/// Talks to one repository on the Hub. Failures that may pass are retried a few times.
class HubClient {
public:
    /// `settings` and `progress` must outlive the client.
    HubClient(const HubSettings& settings, std::string repository, const Progress& progress);

    RemoteFile probe(const std::string& revision, const std::string& path) const;

    /// Appends what `partial` lacks of the file, calling `onGrowth` after each piece.
    void download(const RemoteFile& file, AppendFile& partial, const std::function<void()>& onGrowth) const;

private:
    Request fileRequest(const std::string& revision, const std::string& path, Seconds timeout) const;
    /// Follows redirects until `isEnough` accepts a reply; throws on an error status.
    Response follow(Request request, const std::string& path,
                    const std::function<bool(const Response&)>& isEnough = {}) const;
    [[noreturn]] void reject(const Request& request, const Response& response, const std::string& path) const;
    /// Repeats `attempt` until it returns. Failures count only while `headway` reaches no new high.
    void retry(const std::function<void()>& attempt, const std::function<uint64_t()>& headway = {}) const;

    const HubSettings& settings_;
    std::string repository_;
    const Progress& progress_;
};

/// Whether `text` could be a commit or a file hash, and so is safe as a file name.
bool isHexId(std::string_view text);

/// Sleeps, but throws Cancelled promptly.
void pause(Seconds duration, const Progress& progress);

}  // namespace qs::library

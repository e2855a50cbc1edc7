#include "library/hub_client.h"

#include <charconv>
#include <optional>
#include <thread>
#include <utility>

#include "base/strings.h"
#include "base/units.h"
#include "library/url.h"

namespace qs::library {
namespace {

constexpr int maxRedirects = 10;
constexpr int maxRetries = 4;
constexpr Seconds longestWait{60};

/// The server said to come back later.
class Busy : public Error {
public:
    Busy(const Error& error, Seconds asked) : Error(error), wait(asked) {}
    Seconds wait;
};

/// The number that follows `label` in `text`.
std::optional<uint64_t> numberAfter(std::string_view text, std::string_view label = {}) {
    const size_t start = text.find(label);
    uint64_t number = 0;
    if (start == text.npos) return std::nullopt;
    const auto result =
        std::from_chars(text.data() + start + label.size(), text.data() + text.size(), number);
    return result.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::string plainEtag(std::string etag) {
    if (etag.starts_with("W/")) etag.erase(0, 2);
    std::erase(etag, '"');
    return lowerCase(etag);
}

void refuseWebPage(const Response& response, const std::string& endpoint, const std::string& path) {
    if (!lowerCase(response.header("content-type")).starts_with("text/html")) return;
    throw Error(
        "{} answered with a web page instead of {}. The network may want you to sign in, or HF_ENDPOINT may "
        "be wrong.",
        originOf(endpoint), path);
}

}  // namespace

HubClient::HubClient(const HubSettings& settings, std::string repository, const Progress& progress)
    : settings_(settings), repository_(std::move(repository)), progress_(progress) {}

RemoteFile HubClient::probe(const std::string& revision, const std::string& path) const {
    RemoteFile file;
    std::optional<uint64_t> size;
    const auto collect = [&](const Response& response) {
        // Only the Hub names the commit. A storage server's own ETag is no hash of the content.
        if (const std::string commit = response.header("x-repo-commit"); !commit.empty()) {
            file.commit = commit;
            if (file.hash.empty()) file.hash = plainEtag(response.header("x-linked-etag"));
            if (file.hash.empty() && response.redirect.empty())
                file.hash = plainEtag(response.header("etag"));
        }
        size = numberAfter(response.header("x-linked-size"));
        if (!size && response.redirect.empty()) size = numberAfter(response.header("content-length"));
        return size && !file.hash.empty();
    };
    retry([&] {
        file = {path, "", "", 0};
        const Response last = follow(fileRequest(revision, path, settings_.probeTimeout), path, collect);
        if (last.redirect.empty()) refuseWebPage(last, settings_.endpoint, path);
    });
    if (!size || *size > INT64_MAX || !isHexId(file.commit) || !isHexId(file.hash)) {
        throw Error(
            "{} gave no commit, hash and size for {}, as the Hugging Face Hub would. Check HF_ENDPOINT.",
            originOf(settings_.endpoint), path);
    }
    file.size = *size;
    return file;
}

void HubClient::download(const RemoteFile& file, AppendFile& partial,
                         const std::function<void()>& onGrowth) const {
    const auto attempt = [&] {
        if (partial.size() > file.size) partial.clear();
        if (partial.size() == file.size) return;
        // Each attempt starts at the Hub again, because signed addresses expire.
        Request request = fileRequest(file.commit, file.path, settings_.downloadTimeout);
        request.firstByte = partial.size();
        bool begun = false;
        request.onBody = [&](const Response& response, std::string_view bytes) {
            if (!std::exchange(begun, true)) {
                refuseWebPage(response, settings_.endpoint, file.path);
                if (response.status != 206) partial.clear();
            }
            const bool misplaced = response.status == 206 && numberAfter(response.header("content-range"),
                                                                         "bytes ") != request.firstByte;
            if (misplaced || bytes.size() > file.size - partial.size()) {
                partial.clear();
                throw Busy(
                    Error("The server sent other data for {} than it announced. Try again later.", file.path),
                    {});
            }
            partial.append(bytes);
            onGrowth();
        };
        if (follow(request, file.path).status == 416) partial.clear();
        if (partial.size() != file.size) {
            throw Busy(Error("The download of {} ended early. Try again to resume it.", file.path), {});
        }
    };
    retry(attempt, [&] { return partial.size(); });
}

Request HubClient::fileRequest(const std::string& revision, const std::string& path, Seconds timeout) const {
    return {.url = fmt::format("{}/{}/resolve/{}/{}", settings_.endpoint, percentEncode(repository_, "/"),
                               percentEncode(revision), percentEncode(path, "/")),
            .timeout = timeout,
            .certificateFile = settings_.certificateFile,
            .certificateFolder = settings_.certificateFolder};
}

Response HubClient::follow(Request request, const std::string& path,
                           const std::function<bool(const Response&)>& isEnough) const {
    const std::string hub = originOf(settings_.endpoint);
    for (int hop = 0; hop <= maxRedirects; ++hop) {
        request.bearerToken = originOf(request.url) == hub ? settings_.token : "";
        Response response = send(request, progress_);
        const bool staleRange = response.status == 416 && request.firstByte != 0;
        if (response.redirect.empty() && response.status / 100 != 2 && !staleRange)
            reject(request, response, path);
        if ((isEnough && isEnough(response)) || response.redirect.empty()) return response;
        if (hub.starts_with("https:") && !originOf(response.redirect).starts_with("https:")) {
            throw Error("{} redirected {} to an unencrypted address, so it was not fetched.", hub, path);
        }
        request.url = response.redirect;
    }
    throw Error("{} redirected {} more than {} times. Check HF_ENDPOINT.", hub, path, maxRedirects);
}

void HubClient::reject(const Request& request, const Response& response, const std::string& path) const {
    const std::string origin = originOf(request.url);
    const int status = response.status;
    const Seconds wait(numberAfter(response.header("ratelimit"), "t=")
                           .value_or(numberAfter(response.header("retry-after")).value_or(0)));
    if (status == 429) {
        throw Busy(wait.count() == 0
                       ? Error("{} has had too many requests (429). Try again in a few minutes.", origin)
                       : Error("{} has had too many requests (429). Try again in {}.", origin,
                               formatSeconds(wait.count())),
                   wait);
    }
    if (status == 408 || status == 500 || (status >= 502 && status <= 504)) {
        throw Busy(Error("{} is having trouble ({}). Try again later.", origin, status), wait);
    }
    if (origin == originOf(settings_.endpoint)) {
        if (status == 401 && settings_.token.empty()) {
            throw Error("{} is private, gated or does not exist (401). Check its name, or set HF_TOKEN.",
                        repository_);
        }
        if (status == 401) {
            throw Error("{} did not accept your token (401). Renew or remove HF_TOKEN or the token file.",
                        origin);
        }
        if (status == 403) {
            throw Error(
                "{} denies access to {} (403). If it is gated, ask for access on its page and set HF_TOKEN.",
                origin, repository_);
        }
        if (status == 404) {
            throw Error("{} has no {} in {} (404). Check the name and HF_ENDPOINT.", origin, path,
                        repository_);
        }
    }
    throw Error("{} answered the request for {} with status {}. Try again later.", origin, path, status);
}

void HubClient::retry(const std::function<void()>& attempt, const std::function<uint64_t()>& headway) const {
    uint64_t furthest = headway ? headway() : 0;
    int failures = 0;
    const auto mayRetry = [&](int limit) {
        if (headway && headway() > furthest) {
            furthest = headway();
            failures = 0;
        }
        return ++failures <= limit;
    };
    while (true) {
        Seconds wait{};
        try {
            return attempt();
        } catch (const NetworkError& error) {
            // Someone offline should hear so at once, but in mid-download the network may soon be back.
            if (!mayRetry(headway ? maxRetries : int{error.transient})) throw;
        } catch (const Busy& busy) {
            if (busy.wait > longestWait || !mayRetry(maxRetries)) throw;
            wait = busy.wait;
        }
        progress_.update(message("Waiting to try the download again"), 0, 0);
        pause(std::max(wait, settings_.firstRetryDelay * (1 << (failures - 1))), progress_);
    }
}

bool isHexId(std::string_view text) {
    return text.size() >= 32 && text.size() <= 128 && text.find_first_not_of("0123456789abcdef") == text.npos;
}

void pause(Seconds duration, const Progress& progress) {
    constexpr Seconds step{0.02};
    for (; duration.count() > 0; duration -= step) {
        progress.throwIfCancelled();
        std::this_thread::sleep_for(std::min(duration, step));
    }
}

}  // namespace qs::library

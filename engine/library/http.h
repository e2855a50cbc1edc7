#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "base/progress.h"

namespace qs::library {

using Seconds = std::chrono::duration<double>;

/// The server gave no whole answer.
class NetworkError : public Error {
public:
    NetworkError(const Error& error, bool mayPass) : Error(error), transient(mayPass) {}

    /// A cut or stalled connection, as opposed to an unknown host, a closed port or a bad certificate.
    bool transient;
};

struct Response {
    int status = 0;
    std::map<std::string, std::string> headers;  ///< By lower-case name.
    std::string redirect;                        ///< The absolute URL that a redirect points to.
    std::string refusal;                         ///< The start of the body of a POST that was turned down.

    /// Empty if absent.
    std::string header(const std::string& name) const;
};

struct Request {
    std::string url;
    std::string bearerToken = {};
    uint64_t firstByte = 0;
    /// How long the server may stay silent.
    Seconds timeout{10};
    /// Empty for the system's certificates.
    std::string certificateFile = {};
    std::string certificateFolder = {};
    /// Unless empty, it is sent by POST.
    std::string jsonBody = {};
    /// Ignores the environment's proxy.
    bool direct = false;
    /// Gets the body of a 2xx reply piece by piece. Without it, HEAD is sent.
    std::function<void(const Response& response, std::string_view bytes)> onBody = {};
};

/// Whether a header can carry `token`. A line break, for one, would end it.
bool fitsHeader(std::string_view token);

/// One HTTP exchange. Follows no redirect, since only the caller knows where a token may go.
Response send(const Request& request, const Progress& progress);

}  // namespace qs::library

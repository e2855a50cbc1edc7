#pragma once

#include <QThread>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "support/support.h"
#include "support/tiny_checkpoint.h"

class QTcpSocket;

namespace qs::test {

/// A loopback stand-in for the Hugging Face Hub, on its own thread. Every repository holds the same files.
class FakeHub {
public:
    static constexpr const char* commit = "0123456789abcdef0123456789abcdef01234567";

    struct Request {
        std::string method;
        std::string target;
        std::map<std::string, std::string> headers;  ///< By lower-case name.
        std::string body = {};

        bool isDownloadOf(const std::string& file) const { return method == "GET" && target.ends_with(file); }
    };

    struct Reply {
        int status = 200;  ///< With 0, nothing at all is sent.
        std::map<std::string, std::string> headers = {};
        std::string body = {};
        /// Only this much of the body is sent.
        size_t cutAfter = std::string::npos;
        /// Leaves the connection open and silent instead of closing it.
        bool stall = false;
    };

    /// Changes the reply that the Hub would give. Runs on the server's thread.
    using Tamper = std::function<void(const Request& request, Reply& reply)>;

    explicit FakeHub(Files files = TinyCheckpoint().files());
    ~FakeHub();

    const std::string& endpoint() const { return endpoint_; }
    const Files& files() const { return files_; }
    void tamper(Tamper tamper);
    std::vector<Request> requests() const;

private:
    Reply usualReply(const Request& request) const;
    void answer(QTcpSocket& socket);

    Files files_;
    std::string endpoint_;
    mutable std::mutex mutex_;
    Tamper tamper_;
    std::vector<Request> requests_;
    std::unique_ptr<QThread> thread_;
};

/// While it lives, this process and its children use `hub`, no token or proxy, and empty cache and data
/// folders.
class HubEnvironment {
public:
    explicit HubEnvironment(const FakeHub& hub);
    ~HubEnvironment();

    /// Until destruction. An empty value counts as unset.
    void set(const char* name, const std::string& value);
    const Scratch& folder() const { return folder_; }

private:
    Scratch folder_;
    std::map<std::string, std::optional<std::string>> previous_;
};

}  // namespace qs::test

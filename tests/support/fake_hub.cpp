#include "support/fake_hub.h"

#include <QCryptographicHash>
#include <QSemaphore>
#include <QTcpServer>
#include <QTcpSocket>

#include "base/system.h"

namespace qs::test {
namespace {

constexpr int patienceMilliseconds = 5000;

std::optional<FakeHub::Request> readRequest(QTcpSocket& socket) {
    QByteArray head;
    while (!(head += socket.readAll()).contains("\r\n\r\n")) {
        if (!socket.waitForReadyRead(patienceMilliseconds)) return std::nullopt;
    }
    const auto headSize = head.indexOf("\r\n\r\n");
    auto lines = head.left(headSize).split('\n');
    const auto words = lines.takeFirst().split(' ');
    FakeHub::Request request{words[0].toStdString(), words.value(1).toStdString(), {}};
    for (const QByteArray& line : lines) {
        const auto colon = line.indexOf(':');
        request.headers[line.left(colon).toLower().toStdString()] =
            line.mid(colon + 1).trimmed().toStdString();
    }
    request.body = head.mid(headSize + 4).toStdString();
    const auto length = request.headers.find("content-length");
    while (length != request.headers.end() && request.body.size() < std::stoull(length->second)) {
        if (!socket.waitForReadyRead(patienceMilliseconds)) return std::nullopt;
        request.body += socket.readAll().toStdString();
    }
    return request;
}

/// Large files are known by their SHA-256, and others by their git blob id.
std::string etagOf(const std::string& name, const std::string& content) {
    const bool large = name.ends_with(".safetensors");
    const std::string hashed = large ? content : fmt::format("blob {}", content.size()) + '\0' + content;
    const auto algorithm = large ? QCryptographicHash::Sha256 : QCryptographicHash::Sha1;
    return '"' +
           QCryptographicHash::hash(QByteArray::fromStdString(hashed), algorithm).toHex().toStdString() + '"';
}

}  // namespace

FakeHub::FakeHub(Files files) : files_(std::move(files)) {
    QSemaphore listening;
    thread_.reset(QThread::create([this, &listening] {
        QTcpServer server;
        if (!server.listen(QHostAddress::LocalHost)) qFatal("Cannot listen on the loopback interface");
        endpoint_ = fmt::format("http://127.0.0.1:{}", server.serverPort());
        listening.release();
        while (!QThread::currentThread()->isInterruptionRequested()) {
            server.waitForNewConnection(10);
            while (QTcpSocket* socket = server.nextPendingConnection()) answer(*socket);
        }
    }));
    thread_->start();
    listening.acquire();
}

FakeHub::~FakeHub() {
    thread_->requestInterruption();
    thread_->wait();
}

void FakeHub::tamper(Tamper tamper) {
    const std::lock_guard lock(mutex_);
    tamper_ = std::move(tamper);
}

std::vector<FakeHub::Request> FakeHub::requests() const {
    const std::lock_guard lock(mutex_);
    return requests_;
}

FakeHub::Reply FakeHub::usualReply(const Request& request) const {
    const QString name = QString::fromStdString(request.target).section("/resolve/", 1).section('/', 1);
    const auto file = files_.find(QByteArray::fromPercentEncoding(name.toUtf8()).toStdString());
    if (file == files_.end()) return {404, {{"X-Error-Code", "EntryNotFound"}}, "Entry not found"};

    const std::string& content = file->second;
    Reply reply{200, {{"X-Repo-Commit", commit}, {"ETag", etagOf(file->first, content)}}, content};
    if (const auto range = request.headers.find("range"); range != request.headers.end()) {
        const size_t first = std::stoull(range->second.substr(std::strlen("bytes=")));
        if (first >= content.size()) return {416};
        reply.status = 206;
        reply.headers["Content-Range"] =
            fmt::format("bytes {}-{}/{}", first, content.size() - 1, content.size());
        reply.body.erase(0, first);
    }
    return reply;
}

void FakeHub::answer(QTcpSocket& socket) {
    const auto request = readRequest(socket);
    if (!request) return socket.abort();
    Reply reply = usualReply(*request);
    {
        const std::lock_guard lock(mutex_);
        requests_.push_back(*request);
        if (tamper_) tamper_(*request, reply);
    }
    if (reply.status != 0) {
        reply.headers.emplace("Content-Length", std::to_string(reply.body.size()));
        std::string bytes = fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\n", reply.status);
        for (const auto& [name, value] : reply.headers) bytes += fmt::format("{}: {}\r\n", name, value);
        bytes += "\r\n";
        if (request->method != "HEAD") bytes += reply.body.substr(0, reply.cutAfter);
        socket.write(bytes.data(), static_cast<qint64>(bytes.size()));
        while (socket.bytesToWrite() > 0) {
            if (!socket.waitForBytesWritten(patienceMilliseconds)) break;
        }
    }
    if (!reply.stall) socket.close();
}

HubEnvironment::HubEnvironment(const FakeHub& hub) {
    for (const char* name :
         {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HUB_DISABLE_IMPLICIT_TOKEN",
          "HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE",
          "HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"}) {
        set(name, "");
    }
    set("no_proxy", "*");
    set("HF_ENDPOINT", hub.endpoint());
    set("HF_HOME", folder_ / "huggingface");
    set("XDG_DATA_HOME", folder_ / "data");
}

HubEnvironment::~HubEnvironment() {
    for (const auto& [name, value] : previous_) {
        value ? qputenv(name.c_str(), value->c_str()) : qunsetenv(name.c_str());
    }
}

void HubEnvironment::set(const char* name, const std::string& value) {
    previous_.emplace(name, environment(name));
    qputenv(name, value.c_str());
}

}  // namespace qs::test

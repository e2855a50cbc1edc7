#include "library/http.h"

#include <algorithm>
#include <memory>

#include "base/strings.h"
#include "library/curl.h"
#include "library/url.h"

namespace qs::library {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int pollMilliseconds = 50;
constexpr size_t longestRefusal = 64 << 10;

bool isTransient(CURLcode code) {
    constexpr CURLcode codes[] = {
        CURLE_PARTIAL_FILE, CURLE_GOT_NOTHING,  CURLE_SEND_ERROR,         CURLE_RECV_ERROR,
        CURLE_HTTP2,        CURLE_HTTP2_STREAM, CURLE_OPERATION_TIMEDOUT, CURLE_SSL_CONNECT_ERROR};
    return std::find(std::begin(codes), std::end(codes), code) != std::end(codes);
}

/// Driven through the multi interface, which lets us look at the stop token while the network is silent.
class Exchange {
public:
    explicit Exchange(const Request& request) : request_(request) {
        if (!easy_ || !multi_) throw std::bad_alloc();
        set(CURLOPT_URL, request.url.c_str());
        set(CURLOPT_PROTOCOLS_STR, "http,https");
        set(CURLOPT_USERAGENT, "quantscope/" QUANTSCOPE_VERSION);
        set(CURLOPT_NOSIGNAL, 1L);
        set(CURLOPT_QUICK_EXIT, 1L);  // A cancel need not wait for a name lookup.
        set(CURLOPT_NOBODY, request.onBody ? 0L : 1L);
        set(CURLOPT_ACCEPT_ENCODING, "identity");
        set(CURLOPT_BUFFERSIZE, 256L << 10);
        set(CURLOPT_WRITEFUNCTION, &Exchange::onBytes);
        set(CURLOPT_WRITEDATA, this);
        if (request.firstByte != 0) set(CURLOPT_RANGE, fmt::format("{}-", request.firstByte).c_str());
        if (!request.certificateFile.empty()) set(CURLOPT_CAINFO, request.certificateFile.c_str());
        if (!request.certificateFolder.empty()) set(CURLOPT_CAPATH, request.certificateFolder.c_str());
        if (!request.bearerToken.empty()) {
            set(CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
            set(CURLOPT_XOAUTH2_BEARER, request.bearerToken.c_str());
        }
        if (request.direct) set(CURLOPT_NOPROXY, "*");
        if (!request.jsonBody.empty()) {
            headers_.reset(QS_CURL(slist_append)(nullptr, "Content-Type: application/json"));
            set(CURLOPT_HTTPHEADER, headers_.get());
            set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.jsonBody.size()));
            set(CURLOPT_POSTFIELDS, request.jsonBody.data());
        }
        QS_CURL(multi_add_handle)(multi_.get(), easy_.get());
    }

    ~Exchange() { removeHandle_(multi_.get(), easy_.get()); }

    Response run(const Progress& progress) {
        const CURLcode code = perform(progress);
        if (failure_) std::rethrow_exception(failure_);
        if (code != CURLE_OK && !bodyDeclined_) throw NetworkError(describe(code), isTransient(code));
        readHead();
        return response_;
    }

private:
    template <class T>
    void set(CURLoption option, T value) {
        const CURLcode code = QS_CURL(easy_setopt)(easy_.get(), option, value);
        if (code != CURLE_OK) throw Error("Cannot set up a download: {}.", QS_CURL(easy_strerror)(code));
    }

    CURLcode perform(const Progress& progress) {
        while (true) {
            progress.throwIfCancelled();
            int running = 0;
            if (QS_CURL(multi_perform)(multi_.get(), &running) != CURLM_OK) return CURLE_FAILED_INIT;
            int queued = 0;
            if (const CURLMsg* done = QS_CURL(multi_info_read)(multi_.get(), &queued))
                return done->data.result;
            // Compared as floating point, so that no timeout is too large.
            if (Seconds(Clock::now() - lastHeard_) > request_.timeout) return CURLE_OPERATION_TIMEDOUT;
            QS_CURL(multi_poll)(multi_.get(), nullptr, 0, pollMilliseconds, nullptr);
        }
    }

    static size_t onBytes(char* bytes, size_t, size_t count, void* context) {
        Exchange& self = *static_cast<Exchange*>(context);
        try {
            if (self.response_.status == 0) self.readHead();
            self.bodyDeclined_ = self.response_.status / 100 != 2;
            if (self.bodyDeclined_) return self.keepRefusal({bytes, count});
            self.request_.onBody(self.response_, {bytes, count});
            self.lastHeard_ = Clock::now();
            return count;
        } catch (...) {
            self.failure_ = std::current_exception();  // It must not unwind through libcurl.
            return CURL_WRITEFUNC_ERROR;
        }
    }

    size_t keepRefusal(std::string_view bytes) {
        if (request_.jsonBody.empty() || response_.refusal.size() > longestRefusal)
            return CURL_WRITEFUNC_ERROR;
        response_.refusal += bytes;
        return bytes.size();
    }

    void readHead() {
        long status = 0;
        QS_CURL(easy_getinfo)(easy_.get(), CURLINFO_RESPONSE_CODE, &status);
        response_.status = static_cast<int>(status);
        for (curl_header* header = nullptr;
             (header = QS_CURL(easy_nextheader)(easy_.get(), CURLH_HEADER, -1, header));) {
            response_.headers[lowerCase(header->name)] = header->value;
        }
        const std::string location = response_.header("location");
        if (status / 100 == 3 && !location.empty()) response_.redirect = resolveUrl(request_.url, location);
    }

    Error describe(CURLcode code) const {
        const std::string origin = originOf(request_.url);
        if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE) {
            return Error(
                "Cannot verify the certificate of {}: {}. If your network has its own certificate authority, "
                "name its file in CURL_CA_BUNDLE.",
                origin, QS_CURL(easy_strerror)(code));
        }
        return Error("Cannot reach {}: {}. You may be offline. Check the connection and try again.", origin,
                     QS_CURL(easy_strerror)(code));
    }

    const Request& request_;
    std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, QS_CURL(slist_free_all)};
    std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{QS_CURL(easy_init)(), QS_CURL(easy_cleanup)};
    std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{QS_CURL(multi_init)(),
                                                                 QS_CURL(multi_cleanup)};
    /// Looked up now, as that can throw.
    decltype(&curl_multi_remove_handle) removeHandle_ = QS_CURL(multi_remove_handle);
    Response response_;
    Clock::time_point lastHeard_ = Clock::now();
    std::exception_ptr failure_;
    bool bodyDeclined_ = false;
};

}  // namespace

std::string Response::header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? "" : found->second;
}

bool fitsHeader(std::string_view token) {
    return std::all_of(token.begin(), token.end(), [](uint8_t byte) { return byte > ' ' && byte <= '~'; });
}

Response send(const Request& request, const Progress& progress) {
    static const CURLcode started = QS_CURL(global_init)(CURL_GLOBAL_DEFAULT);
    if (started != CURLE_OK) throw Error("Cannot set up a download: {}.", QS_CURL(easy_strerror)(started));
    return Exchange(request).run(progress);
}

}  // namespace qs::library

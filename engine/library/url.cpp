#include "library/url.h"

#include <memory>

#include "base/error.h"
#include "base/strings.h"
#include "library/curl.h"

namespace qs::library {
namespace {

class Url {
public:
    /// A relative address is taken from the one set before.
    bool set(const std::string& address) {
        if (QS_CURL(url_set)(handle_.get(), CURLUPART_URL, address.c_str(), 0) != CURLUE_OK) return false;
        const std::string scheme = get(CURLUPART_SCHEME);
        return scheme == "http" || scheme == "https";
    }

    std::string get(CURLUPart part) const {
        char* text = nullptr;
        QS_CURL(url_get)(handle_.get(), part, &text, CURLU_NO_DEFAULT_PORT);
        const std::unique_ptr<char, decltype(&curl_free)> owner(text, QS_CURL(free));
        return text ? text : "";
    }

private:
    std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> handle_{QS_CURL(url)(), QS_CURL(url_cleanup)};
};

}  // namespace

std::string originOf(const std::string& url) {
    Url parsed;
    if (!parsed.set(url)) return "";
    const std::string port = parsed.get(CURLUPART_PORT);
    return parsed.get(CURLUPART_SCHEME) + "://" + lowerCase(parsed.get(CURLUPART_HOST)) +
           (port.empty() ? "" : ":" + port);
}

std::string resolveUrl(const std::string& base, const std::string& location) {
    Url url;
    if (!url.set(base) || !url.set(location)) {
        throw Error("{} redirected to something that is not a web address.", originOf(base));
    }
    return url.get(CURLUPART_URL);
}

std::string percentEncode(std::string_view text, std::string_view kept) {
    constexpr std::string_view unreserved =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~";
    std::string encoded;
    for (const char character : text) {
        const bool plain = unreserved.find(character) != text.npos || kept.find(character) != text.npos;
        encoded +=
            plain ? std::string(1, character) : fmt::format("%{:02X}", static_cast<uint8_t>(character));
    }
    return encoded;
}

}  // namespace qs::library

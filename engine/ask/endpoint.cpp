#include "ask/endpoint.h"

#include <algorithm>

#include "base/strings.h"
#include "library/hub_settings.h"
#include "library/url.h"

namespace qs::ask {
namespace {

constexpr int mostRedirects = 3;
constexpr size_t shortestSecret = 8;

std::string baseAddress(std::string_view given) {
    std::string address(trimmed(given));
    // These would be shown and saved with the address, so the message does not repeat it either.
    if (address.find_first_of("@?#") != std::string::npos) {
        throw Error(
            "The endpoint's address cannot hold a user, a password or a query. Give the key on its own.");
    }
    const std::string origin = library::originOf(address);
    if (origin.empty()) throw Error("The endpoint's address must be like http://localhost:8080/v1.");
    address.erase(address.find_last_not_of('/') + 1);
    constexpr std::string_view route = "/chat/completions";
    if (address.ends_with(route)) return address.substr(0, address.size() - route.size());
    return std::count(address.begin(), address.end(), '/') == 2 ? address + "/v1" : address;
}

std::string hostAndPort(const std::string& address) {
    const std::string origin = library::originOf(address);
    return origin.substr(origin.find("//") + 2);
}

}  // namespace

Endpoint::Endpoint(std::string_view address, std::string_view model, std::string_view key)
    : address_(baseAddress(address)), model_(trimmed(model)), key_(trimmed(key)) {
    if (!library::fitsHeader(key_)) throw Error("The endpoint's key holds characters that no key has.");
    if (!secret().empty() && (address_ + model_).find(key_) != std::string::npos)
        throw Error("The endpoint's address and model are shown and saved, so they cannot hold its key.");
}

std::string Endpoint::label() const {
    return model_.empty() ? hostAndPort(address_) : model_;
}

bool Endpoint::isLoopback() const {
    const std::string place = hostAndPort(address_) + ':';
    return place.starts_with("localhost:") || place.starts_with("[::1]:") ||
           (place.starts_with("127.") && place.find_first_not_of("0123456789.:") == std::string::npos);
}

bool Endpoint::exposesKey() const {
    return !key_.empty() && !library::originOf(address_).starts_with("https:") && !isLoopback();
}

std::string_view Endpoint::secret() const {
    return key_.size() >= shortestSecret ? key_ : std::string_view();
}

std::string Endpoint::withoutKey(std::string text) const {
    constexpr std::string_view mask = "•••";
    for (size_t at = 0; !key_.empty() && (at = text.find(key_, at)) != std::string::npos; at += mask.size())
        text.replace(at, key_.size(), mask);
    return text;
}

library::Response Endpoint::send(const std::string& path, const std::string& json, const BodyHandler& onBody,
                                 const Progress& progress) const {
    const std::string origin = library::originOf(address_);
    library::Request request{.url = address_ + path,
                             .bearerToken = key_,
                             .timeout = patience,
                             .certificateFile = library::certificateFile(),
                             .certificateFolder = library::certificateFolder(),
                             .jsonBody = json,
                             .direct = isLoopback(),
                             .onBody = onBody};
    for (int redirects = 0; redirects <= mostRedirects; ++redirects) {
        library::Response response = library::send(request, progress);
        if (response.redirect.empty()) return response;
        // The other address is not quoted: it is the server's text, in a spelling that may hide the key.
        if (library::originOf(response.redirect) != origin) {
            throw Error(
                "{} redirects to another server, which was sent nothing. If you trust that one, give its "
                "address instead.",
                origin);
        }
        request.url = response.redirect;
    }
    throw Error("{} redirects again and again. Check the address.", origin);
}

}  // namespace qs::ask

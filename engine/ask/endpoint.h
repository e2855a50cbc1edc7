#pragma once

#include <string>
#include <string_view>

#include "library/http.h"

namespace qs::ask {

/// An OpenAI-compatible server. Its key goes to its own origin, and into nothing that is shown or saved.
class Endpoint {
public:
    /// `address` is like "http://host:8000/v1". An empty `model` takes the first that the server lists.
    /// Throws an Error that says what is wrong with them. Sends nothing.
    Endpoint(std::string_view address, std::string_view model, std::string_view key);

    /// Up to "/v1" or the like, with no slash at its end.
    const std::string& address() const { return address_; }
    const std::string& model() const { return model_; }
    /// The model, or else the host.
    std::string label() const;
    /// Whether the key would cross a network unencrypted.
    bool exposesKey() const;

    using BodyHandler = decltype(library::Request::onBody);
    /// Sends `json` to `path`, or a GET if it is empty. Follows redirects only within the origin.
    library::Response send(const std::string& path, const std::string& json, const BodyHandler& onBody,
                           const Progress& progress) const;

    /// Text from the server, which may quote the key, made fit to show.
    std::string withoutKey(std::string text) const;
    /// The key, unless it is so short that an honest reply might hold it, as placeholders like "EMPTY" are.
    std::string_view secret() const;

    /// How long the server may stay silent. It may have to load its model first.
    static constexpr library::Seconds patience{120};

    bool operator==(const Endpoint&) const = default;

private:
    bool isLoopback() const;

    std::string address_;
    std::string model_;
    std::string key_;
};

}  // namespace qs::ask

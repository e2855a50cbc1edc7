#include "library/hub_settings.h"

#include <charconv>

#include "base/mapped_file.h"
#include "base/strings.h"
#include "base/system.h"
#include "base/utf8.h"
#include "library/url.h"

namespace qs::library {
namespace {

namespace fs = std::filesystem;

std::optional<std::string> firstSet(std::initializer_list<const char*> names) {
    for (const char* name : names) {
        if (auto value = environment(name)) return value;
    }
    return std::nullopt;
}

bool isOn(std::initializer_list<const char*> names) {
    const std::string value = lowerCase(firstSet(names).value_or(""));
    return value == "1" || value == "on" || value == "yes" || value == "true";
}

fs::path pathFrom(std::initializer_list<const char*> names, const fs::path& fallback) {
    const std::string value = firstSet(names).value_or(fallback);
    return value.starts_with("~/") ? homeFolder() / value.substr(2) : fs::path(value);
}

Seconds timeoutFrom(const char* name, Seconds fallback) {
    const auto text = environment(name);
    if (!text) return fallback;
    double seconds = 0;
    const char* end = text->data() + text->size();
    if (std::from_chars(text->data(), end, seconds).ptr != end || !(seconds > 0)) {
        throw Error("{} should be a number of seconds, but is '{}'.", name, *text);
    }
    return Seconds(seconds);
}

std::string readToken(const fs::path& file) {
    if (isOn({"HF_HUB_DISABLE_IMPLICIT_TOKEN"})) return "";
    std::string token = firstSet({"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"}).value_or("");
    std::error_code absent;
    if (token.empty() && fs::is_regular_file(file, absent)) token = readFile(file, 1 << 16);
    token = trimmed(withoutByteOrderMark(token));
    if (!fitsHeader(token)) {
        throw Error(
            "The Hugging Face token holds characters that no token has. Check HF_TOKEN or the file {}.",
            file.string());
    }
    return token;
}

}  // namespace

std::string certificateFile() {
    return firstSet({"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}).value_or("");
}

std::string certificateFolder() {
    return environment("SSL_CERT_DIR").value_or("");
}

HubSettings HubSettings::fromEnvironment() {
    HubSettings settings;
    settings.endpoint = environment("HF_ENDPOINT").value_or("https://huggingface.co");
    settings.endpoint.erase(settings.endpoint.find_last_not_of('/') + 1);
    if (originOf(settings.endpoint).empty()) {
        throw Error("HF_ENDPOINT should be an address that starts with https:// or http://.");
    }
    const fs::path home = pathFrom({"HF_HOME"}, cacheHome() / "huggingface");
    settings.cache = pathFrom({"HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"}, home / "hub");
    settings.token = readToken(pathFrom({"HF_TOKEN_PATH"}, home / "token"));
    settings.offline = isOn({"HF_HUB_OFFLINE", "TRANSFORMERS_OFFLINE"});
    settings.certificateFile = library::certificateFile();
    settings.certificateFolder = library::certificateFolder();
    settings.probeTimeout = timeoutFrom("HF_HUB_ETAG_TIMEOUT", settings.probeTimeout);
    settings.downloadTimeout = timeoutFrom("HF_HUB_DOWNLOAD_TIMEOUT", settings.downloadTimeout);
    return settings;
}

}  // namespace qs::library

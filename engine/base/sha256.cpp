#include "base/sha256.h"

#include <openssl/evp.h>

#include <array>

#include "base/mapped_file.h"

namespace qs {
namespace {

void require(bool succeeded) {
    if (!succeeded) throw Error("OpenSSL cannot compute SHA-256. Check its configuration.");
}

}  // namespace

Sha256::Sha256() : context_(EVP_MD_CTX_new(), EVP_MD_CTX_free) {
    require(context_ && EVP_DigestInit_ex(context_.get(), EVP_sha256(), nullptr) == 1);
}

void Sha256::add(std::string_view bytes) {
    require(EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1);
}

std::string Sha256::finish() {
    std::array<unsigned char, 32> digest{};
    require(EVP_DigestFinal_ex(context_.get(), digest.data(), nullptr) == 1);
    std::string hex;
    for (const unsigned char byte : digest) hex += fmt::format("{:02x}", byte);
    return hex;
}

std::string sha256Of(std::string_view bytes) {
    Sha256 hash;
    hash.add(bytes);
    return hash.finish();
}

std::string sha256OfMapping(const MappedFile& file, std::span<const uint8_t> range,
                            const std::function<void(uint64_t)>& onStep) {
    Sha256 hash;
    file.stream(range, [&](std::span<const uint8_t> piece) {
        hash.add(piece);
        onStep(piece.size());
    });
    return hash.finish();
}

std::string sha256OfFile(const std::filesystem::path& path, const Progress& progress,
                         const std::string& stage) {
    const MappedFile file(path);
    uint64_t done = 0;
    return sha256OfMapping(file, file.bytes(), [&](uint64_t bytes) {
        progress.update(stage, done += bytes, file.text().size());
    });
}

}  // namespace qs

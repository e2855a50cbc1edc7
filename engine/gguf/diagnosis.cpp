#include "gguf/diagnosis.h"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

#include "base/error.h"
#include "base/strings.h"
#include "base/utf8.h"

namespace qs::gguf {
namespace {

using namespace std::string_view_literals;

constexpr size_t examinedBytes = 1024;
constexpr size_t fixedHeaderBytes = 24;

bool startsWithAny(std::string_view bytes, std::initializer_list<std::string_view> prefixes) {
    return std::any_of(prefixes.begin(), prefixes.end(),
                       [&](auto prefix) { return bytes.starts_with(prefix); });
}

bool isDigits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::string sliceAdvice() {
    return message(
        "It is a raw slice of a larger file. Join all the parts in order, for example with "
        "\"cat model.gguf.part* > model.gguf\", and open the result. If a manifest.json came with the "
        "parts, open that instead.");
}

/// The length of a JSON header as a u64, then that header.
bool isSafetensors(std::string_view start) {
    return start.size() > 8 && start.substr(4, 5) == "\0\0\0\0{"sv;
}

}  // namespace

std::string kindName(Kind kind) {
    return std::array{"model", "projector", "adapter", "imatrix"}[std::to_underlying(kind)];
}

bool isNamedGguf(const std::filesystem::path& path) {
    return lowerCase(path.extension()) == ".gguf";
}

bool isNamedAsSlice(const std::filesystem::path& path) {
    const std::string extension = path.extension().string();
    const std::string_view prefix = ".part";
    const size_t of = extension.find("of");
    return extension.starts_with(prefix) && of != std::string::npos &&
           isDigits(extension.substr(prefix.size(), of - prefix.size())) &&
           isDigits(extension.substr(of + 2));
}

std::string_view withoutLeadingBlanks(std::string_view text) {
    text = withoutByteOrderMark(text);
    return text.substr(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
}

std::string describeOtherFile(const MappedFile& file) {
    const std::string_view start = file.text().substr(0, examinedBytes);
    const std::string_view text = withoutLeadingBlanks(start);
    if (start.empty()) return message("It is empty. Download or copy it again.");
    if (text.starts_with("version ")) {
        return message(
            "It is a Git LFS pointer that stands in for the real file. Run \"git lfs pull\", or "
            "download the file itself.");
    }
    if (isNamedAsSlice(file.path())) return sliceAdvice();
    if (start.substr(0, fixedHeaderBytes).find_first_not_of('\0') == std::string_view::npos) {
        return message(
            "Its header is all zeros, so it is the unfinished output of a download or a conversion. "
            "Wait for that to finish, or run it again.");
    }
    if (startsWithAny(start, {"lmgg", "fmgg", "tjgg", "algg"})) {
        return message(
            "It is in an older GGML format (GGML, GGMF, GGJT or GGLA). Download a GGUF version of "
            "the model.");
    }
    if (isSafetensors(start)) {
        return message(
            "It is a safetensors file. Convert its folder with \"quantscope-cli convert\", or "
            "download a GGUF version of the model.");
    }
    if (start.starts_with("PK\x03\x04")) {
        return message(
            "It is a ZIP archive or a PyTorch checkpoint. Unpack it, or download a GGUF version of "
            "the model.");
    }
    if (startsWithAny(start, {"\x1F\x8B", "\x28\xB5\x2F\xFD", "\xFD\x37zXZ", "7z\xBC\xAF", "BZh", "Rar!"})) {
        return message("It is a compressed archive. Unpack it and open the file inside.");
    }
    if (text.starts_with('<')) {
        return message(
            "It is a web page (HTML) that was saved in place of the model. Use the download link, "
            "which on Hugging Face has /resolve/ where the page has /blob/.");
    }
    if (text.starts_with('{')) {
        return message(
            "It is JSON text, such as a configuration, a manifest or a server's error reply. Open "
            "the model file itself, or download it again.");
    }
    return message(
        "It does not start with the letters GGUF. Choose a GGUF model, or download this one again.");
}

std::string truncationAdvice(const std::filesystem::path& path) {
    return isNamedAsSlice(path) ? sliceAdvice() : message("Finish the download, or download it again.");
}

std::string listNames(const std::vector<std::string>& names) {
    constexpr size_t mostShown = 5;
    std::string list;
    for (size_t index = 0; index < std::min(names.size(), mostShown); ++index) {
        list.append(index == 0 ? "" : ", ").append(names[index]);
    }
    return names.size() <= mostShown ? list : message("{} and {} more", list, names.size() - mostShown);
}

std::string listProblems(const std::vector<std::string>& problems) {
    constexpr size_t mostShown = 4;
    std::set<std::string_view> seen;
    std::string list;
    for (const std::string& problem : problems) {
        if (seen.insert(problem).second && seen.size() <= mostShown)
            list.append(list.empty() ? "" : " ").append(problem);
    }
    return seen.size() <= mostShown ? list
                                    : message("{} Further problems: {}.", list, seen.size() - mostShown);
}

}  // namespace qs::gguf

#include "gguf/source.h"

#include "base/error.h"
#include "base/output_file.h"
#include "gguf/diagnosis.h"

namespace qs::gguf {
namespace {

namespace fs = std::filesystem;

constexpr char nameMark = '#';

std::shared_ptr<const Package> readPackage(const MappedFile& file) {
    const auto package =
        std::make_shared<Package>(Package{file.path(), parseManifest(file.text(), file.path())});
    file.throwIfChanged();
    for (const PackedFile& packed : package->manifest.files) {
        for (const Segment& segment : packed.segments)
            package->byLooks.emplace(std::pair(segment.length, segment.sample), &segment);
    }
    return package;
}

const PackedFile& fileNamed(const Package& package, const std::string& name) {
    if (const PackedFile* file = package.manifest.find(name)) return *file;
    std::vector<std::string> names;
    for (const PackedFile& file : package.manifest.files) {
        if (file.kind != "shard") names.push_back(file.name);
    }
    throw Error("The package {} has no file named \"{}\". It holds {}.", package.path.string(), name,
                listNames(names));
}

}  // namespace

fs::path Package::pathOf(const PackedFile& file) const {
    return &file == manifest.files.data() ? path : fs::path(path.string() + nameMark + file.name);
}

std::string Source::fileName() const {
    return (packed ? fs::path(packed->name) : mapping->path()).filename();
}

std::string Source::gapCauses() const {
    std::vector<std::string> causes;
    causes.reserve(gaps.size());
    for (const Gap& gap : gaps) causes.push_back(gap.cause);
    return listProblems(causes);
}

std::optional<Source> Source::sibling(const std::string& name) const {
    if (package) {
        const PackedFile* file =
            package->manifest.find(fs::path(packed->name).replace_filename(name).string());
        return file ? std::optional(stitch(package, *file)) : std::nullopt;
    }
    const fs::path path = mapping->path().parent_path() / name;
    std::error_code unknown;
    if (!fs::exists(path, unknown) && !unknown) return std::nullopt;
    return Source{std::make_shared<const MappedFile>(path)};
}

void Source::refuseToOverwrite(const fs::path& output) const {
    if (!package) return qs::refuseToOverwrite(mapping->path(), output);
    std::error_code absent;
    if (!fs::exists(output, absent)) return;
    qs::refuseToOverwrite(package->path, output);
    for (const auto& [looks, segment] : package->byLooks)
        qs::refuseToOverwrite(package->path.parent_path() / segment->file, output);
}

Source openSource(const fs::path& path) {
    const fs::path onDisk = pathOnDisk(path);
    auto mapping = std::make_shared<const MappedFile>(onDisk);
    if (!isManifest(mapping->text())) {
        if (onDisk == path) return {std::move(mapping)};
        throw Error("Cannot open {}: there is no such file, and {} is not a package's manifest.",
                    path.string(), onDisk.string());
    }
    const auto package = readPackage(*mapping);
    if (onDisk == path) return stitch(package, package->manifest.files.front());
    return stitch(package, fileNamed(*package, path.string().substr(onDisk.string().size() + 1)));
}

fs::path pathOnDisk(const fs::path& path) {
    const std::string& text = path.native();
    std::error_code absent;
    if (fs::exists(path, absent)) return path;
    for (size_t mark = text.find(nameMark); mark != std::string::npos; mark = text.find(nameMark, mark + 1)) {
        if (fs::is_regular_file(text.substr(0, mark), absent)) return text.substr(0, mark);
    }
    return path;
}

}  // namespace qs::gguf

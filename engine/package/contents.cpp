#include "package/contents.h"

#include <algorithm>
#include <set>

#include "base/strings.h"
#include "gguf/diagnosis.h"
#include "gguf/layout.h"
#include "gguf/neighbours.h"
#include "gguf/shard.h"
#include "gguf/summary.h"
#include "integrity/checksums.h"

namespace qs::package {
namespace {

namespace fs = std::filesystem;

using FilePointer = std::shared_ptr<const gguf::File>;

/// The files that are not hidden, in order of their paths. Links to folders are not followed.
std::vector<fs::path> filesUnder(const fs::path& folder, const fs::path& leftOut) {
    std::vector<fs::path> paths;
    std::error_code failed;
    std::error_code absent;
    for (fs::recursive_directory_iterator entry(folder, failed), end; entry != end; entry.increment(failed)) {
        if (entry->path().filename().native().starts_with('.') || fs::equivalent(*entry, leftOut, absent)) {
            entry.disable_recursion_pending();
        } else if (!entry->is_directory(absent)) {
            paths.push_back(*entry);
        }
        if (paths.size() > gguf::maxPackedFiles)
            throw Error("{} holds more than the limit of {} files. Pack a part of it.", folder.string(),
                        gguf::maxPackedFiles);
    }
    if (failed) throw Error("Cannot list the files in {}: {}.", folder.string(), failed.message());
    std::ranges::sort(paths);
    return paths;
}

/// Null for what does not open, or is of another kind.
FilePointer openAs(gguf::Kind kind, const fs::path& path) {
    try {
        const FilePointer file = gguf::File::open(path);
        return file->kind() == kind ? file : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

/// As llama.cpp tells them, which spares opening every model in the folder.
bool isNamedAsProjector(const fs::path& path) {
    return lowerCase(path.filename()).contains("mmproj");
}

bool isPackageManifest(const fs::path& path) {
    return path.filename() == gguf::manifestName && gguf::isManifest(MappedFile(path).text());
}

class Gatherer {
public:
    void addFolder(const fs::path& folder, const fs::path& outputFolder) {
        std::error_code absent;
        if (fs::equivalent(folder, outputFolder, absent))
            throw Error("A folder cannot be packed into itself. Choose another folder for the package.");
        for (const fs::path& path : withoutPackages(filesUnder(folder, outputFolder)))
            addAnyFile(path, path.lexically_relative(folder).parent_path());
        auto& items = contents_.items;
        auto first = std::ranges::find(items, "model", &Contents::Item::kind);
        if (first == items.end())
            first = std::ranges::find_if(items, [](const auto& item) { return item.kind != "other"; });
        if (first == items.end()) {
            throw Error(
                "{} holds no GGUF files, so there is nothing to pack. To cut a package anew, give its "
                "manifest.",
                folder.string());
        }
        std::rotate(items.begin(), first, first + 1);
        contents_.modelId = fs::canonical(folder).filename();
    }

    void addModel(const fs::path& path, bool withCompanions) {
        const FilePointer model = gguf::File::open(path);
        contents_.modelId = gguf::summarize(*model).name;
        const gguf::Source& first = model->shard(0);
        if (first.package && withCompanions && gguf::pathOnDisk(path) == path)
            return addPackage(first.package);
        addGguf(*model, {});
        if (withCompanions && model->kind() == gguf::Kind::Model) addProjectorsOf(*model);
    }

    /// Into the package's `subfolder`.
    void addAnyFile(const fs::path& path, const fs::path& subfolder) {
        const gguf::Source source = gguf::openSource(path);
        if (has(subfolder / source.fileName(), source)) return;
        if (gguf::isNamedGguf(path) ||
            (source.mapping->text().starts_with(gguf::magic) && !gguf::isNamedAsSlice(path)))
            return addGguf(*gguf::File::open(path), subfolder);
        add(subfolder / source.fileName(), "other", source);
    }

    Contents take() { return std::move(contents_); }

private:
    /// An earlier package would only double what is packed.
    std::vector<fs::path> withoutPackages(std::vector<fs::path> paths) {
        std::set<fs::path> packageFolders;
        std::erase_if(paths, [&](const fs::path& path) {
            if (!isPackageManifest(path)) return false;
            contents_.notes.push_back(message("The package {} is left out.", path.string()));
            packageFolders.insert(path.parent_path());
            return true;
        });
        std::erase_if(paths, [&](const fs::path& path) {
            return gguf::isNamedAsSlice(path) && packageFolders.contains(path.parent_path());
        });
        return paths;
    }

    void addPackage(const std::shared_ptr<const gguf::Package>& package) {
        contents_.modelId = package->manifest.modelId;
        for (const gguf::PackedFile& file : package->manifest.files)
            add(file.name, file.kind, gguf::stitch(package, file));
    }

    void addGguf(const gguf::File& file, const fs::path& subfolder) {
        const size_t shards = file.shardPaths().size();
        if (integrity::missingShards(file) > 0) refuse(file.fileName(), file.problems().front());
        for (size_t index = 0; index < shards; ++index) {
            const gguf::Shard& shard = file.shard(index);
            for (const gguf::Rejection& rejection : shard.rejections) {
                if (rejection.truncation) refuse(file.fileName(), rejection.cause);
            }
            add(subfolder / shard.fileName(), index == 0 ? gguf::kindName(file.kind()) : "shard", shard);
        }
        if (!file.problems().empty())
            contents_.notes.push_back(
                message("{} is packed as it is. {}", file.fileName(), file.problems().front()));
    }

    /// A projector does not say which model it is for, so names and the rest of the folder have to tell.
    void addProjectorsOf(const gguf::File& model) {
        const std::vector<fs::path> paths = gguf::neighboursOf(model);
        if (std::ranges::none_of(paths, isNamedAsProjector)) return;
        const std::string name = model.metadata().label("general.name");
        const auto isNamesake = [&](const gguf::File& file) {
            return file.metadata().label("general.name") == name;
        };
        const bool alone = std::ranges::all_of(paths, [&](const fs::path& path) {
            const FilePointer other = openAs(gguf::Kind::Model, path);
            return !other || isNamesake(*other);
        });
        const std::string stem = fs::path(model.fileName()).stem();
        for (const fs::path& path : paths) {
            const FilePointer projector =
                isNamedAsProjector(path) ? openAs(gguf::Kind::Projector, path) : nullptr;
            if (!projector) continue;
            if (alone || (!name.empty() && isNamesake(*projector)) || projector->fileName().contains(stem)) {
                addGguf(*projector, {});
            } else {
                contents_.notes.push_back(
                    message("{} is left out, as it may be another model's projector. If it is not, add it as "
                            "a companion (--with).",
                            projector->fileName()));
            }
        }
    }

    /// Whether the file is there already. Throws if another one has its name.
    bool has(const std::string& name, const gguf::Source& source) const {
        const auto found = std::ranges::find(contents_.items, name, &Contents::Item::name);
        if (found == contents_.items.end()) return false;
        if (found->source.mapping->stamp() == source.mapping->stamp()) return true;
        throw Error("Two of the files are named {}. Rename one of them.", name);
    }

    void add(const std::string& name, std::string kind, gguf::Source source) {
        if (!source.gaps.empty()) refuse(name, source.gapCauses());
        if (!has(name, source)) contents_.items.push_back({name, std::move(kind), std::move(source)});
    }

    [[noreturn]] static void refuse(const std::string& name, const std::string& cause) {
        throw Error("{} cannot be packed. {}", name, cause);
    }

    Contents contents_;
};

}  // namespace

Contents gatherContents(const fs::path& source, const fs::path& outputFolder, const PackOptions& options) {
    Gatherer gatherer;
    std::error_code absent;
    if (fs::is_directory(source, absent)) {
        gatherer.addFolder(source, outputFolder);
    } else {
        gatherer.addModel(source, options.findCompanions);
    }
    for (const fs::path& companion : options.companions) gatherer.addAnyFile(companion, {});
    return gatherer.take();
}

}  // namespace qs::package

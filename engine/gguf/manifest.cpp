#include "gguf/manifest.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <unordered_set>

#include "base/json.h"
#include "base/json_field.h"
#include "base/sha256.h"
#include "base/strings.h"
#include "base/units.h"
#include "base/utf8.h"
#include "gguf/diagnosis.h"

namespace qs::gguf {
namespace {

constexpr std::string_view formatName = "quantscope-package";
constexpr uint64_t formatVersion = 1;
constexpr size_t maxManifestBytes = 16 << 20;
constexpr size_t maxNameBytes = 255;
constexpr uint64_t maxFileBytes = uint64_t{1} << 44;

std::string digestIn(const Field& field) {
    std::string digest = lowerCase(field.string());
    if (digest.size() != 64 || digest.find_first_not_of("0123456789abcdef") != std::string::npos)
        field.refuse();
    return digest;
}

class Parser {
public:
    explicit Parser(const std::string& source) : source_(source) {}

    Manifest read(const Field& root) {
        if (root["format"].string() != formatName) root["format"].refuse();
        if (const uint64_t version = root["version"].integer(1, UINT32_MAX); version > formatVersion) {
            throw Error(
                "{} is a manifest of version {}, and Quantscope reads version {}. Look for a newer release.",
                source_, version, formatVersion);
        }
        Manifest manifest{root["model_id"].string(), {}};
        const std::vector<Field> files = root["files"].items();
        segments_ = root["segments"].items();
        if (files.empty()) damaged(message("it lists no files"));
        if (files.size() > maxPackedFiles || segments_.size() > maxSegments)
            damaged(message("it passes the limit of {} files or {} segments", maxPackedFiles, maxSegments));
        for (const Field& file : files) manifest.files.push_back(readFile(file));
        if (next_ < segments_.size())
            damaged(message("the segment {} belongs to no file", segments_[next_]["file"].string()));
        return manifest;
    }

private:
    [[noreturn]] void damaged(const std::string& cause) const {
        throw Error("The manifest {} cannot be used: {}. Get it again, or pack the model again.", source_,
                    cause);
    }

    std::string nameIn(const Field& field, std::unordered_set<std::string>& seen) const {
        const std::string& name = field.string();
        if (const std::string why = whyUnfitName(name); !why.empty())
            damaged(message("the name \"{}\" {}", name.substr(0, maxNameBytes), why));
        if (!seen.insert(name).second) damaged(message("{} is listed twice", name));
        return name;
    }

    PackedFile readFile(const Field& entry) {
        PackedFile file{nameIn(entry["name"], fileNames_), entry["kind"].string(),
                        entry["length"].integer(0, maxFileBytes), digestIn(entry["sha256"])};
        uint64_t end = 0;
        uint64_t count = 1;
        while (file.segments.size() < count) {
            if (next_ == segments_.size() || segments_[next_]["source"].string() != file.name)
                damaged(message("segment {} of {} is not listed in its place", file.segments.size() + 1,
                                file.name));
            const Field& listed = segments_[next_++];
            if (file.segments.empty()) count = listed["count"].integer(1, maxSegments);
            file.segments.push_back(readSegment(listed, file, count, end));
            end += file.segments.back().length;
        }
        if (end != file.length)
            damaged(message("the segments of {} hold {} bytes, not {}", file.name, end, file.length));
        return file;
    }

    Segment readSegment(const Field& entry, const PackedFile& file, uint64_t count, uint64_t offset) {
        Segment segment{nameIn(entry["file"], segmentNames_), entry["offset"].integer(0, maxFileBytes),
                        entry["length"].integer(0, maxFileBytes), digestIn(entry["sha256"]),
                        digestIn(entry["sample"])};
        if (segment.file.find('/') != std::string::npos)
            damaged(message("the segment {} is outside the manifest's folder", segment.file));
        const size_t index = file.segments.size();
        if (entry["index"].integer(0, maxSegments) != index ||
            entry["count"].integer(1, maxSegments) != count || segment.offset != offset ||
            (isNamedAsSlice(segment.file) && !segment.file.ends_with(segmentEnding(index, count)))) {
            damaged(message("{} is out of order, as it is listed where segment {} of {} should be",
                            segment.file, index + 1, file.name));
        }
        if (offset % MappedFile::partAlignment != 0)
            damaged(message("{} does not start at a multiple of 64 KiB", segment.file));
        return segment;
    }

    const std::string& source_;
    std::vector<Field> segments_;
    size_t next_ = 0;
    std::unordered_set<std::string> fileNames_;
    std::unordered_set<std::string> segmentNames_;
};

}  // namespace

const PackedFile* Manifest::find(std::string_view name) const {
    const auto found = std::ranges::find(files, name, &PackedFile::name);
    return found == files.end() ? nullptr : &*found;
}

bool isManifest(std::string_view text) {
    text = withoutLeadingBlanks(text.substr(0, maxManifestBytes));
    return text.starts_with('{') && text.contains(fmt::format("\"{}\"", formatName));
}

Manifest parseManifest(std::string_view text, const std::string& source) {
    if (text.size() > maxManifestBytes)
        throw Error("The manifest {} is larger than the limit of {}.", source, formatBytes(maxManifestBytes));
    return Parser(source).read(Field::parse(text, source));
}

std::string manifestText(const Manifest& manifest) {
    Json files = Json::array();
    Json segments = Json::array();
    for (const PackedFile& file : manifest.files) {
        files.push_back(
            {{"name", file.name}, {"kind", file.kind}, {"length", file.length}, {"sha256", file.sha256}});
        for (const Segment& segment : file.segments) {
            segments.push_back({{"file", segment.file},
                                {"source", file.name},
                                {"index", &segment - file.segments.data()},
                                {"count", file.segments.size()},
                                {"offset", segment.offset},
                                {"length", segment.length},
                                {"sha256", segment.sha256},
                                {"sample", segment.sample}});
        }
    }
    const Json root = {{"format", formatName},
                       {"version", formatVersion},
                       {"model_id", manifest.modelId},
                       {"files", std::move(files)},
                       {"segments", std::move(segments)}};
    return dumpJson(root, 2) + '\n';
}

std::string whyUnfitName(std::string_view name) {
    const std::string between = fmt::format("/{}/", name);
    const auto holds = [&](const char* part) { return between.find(part) != std::string::npos; };
    if (name.starts_with('/') || holds("/../")) return message("points outside its folder");
    if (holds("//") || holds("/.")) return message("has a part that is empty or starts with a dot");
    if (name.size() > maxNameBytes) return message("is longer than {} bytes", maxNameBytes);
    while (!name.empty()) {
        const Character character = firstCharacter(name);
        if (!character.valid || character.code < ' ' || character.code == '\\')
            return message("holds a backslash, a control character or bytes that are not UTF-8");
        name.remove_prefix(character.length);
    }
    return {};
}

std::string segmentEnding(size_t index, size_t count) {
    return fmt::format(".part{:0{}}of{}", index + 1, std::to_string(count).size(), count);
}

std::string sampleOf(uint64_t length, const std::function<std::string(uint64_t, size_t)>& read) {
    constexpr uint64_t places = 8;
    const uint64_t size = std::min<uint64_t>(length, 4096);
    Sha256 hash;
    for (uint64_t place = 0; place < places; ++place)
        hash.add(read((length - size) * place / (places - 1), size));
    return hash.finish();
}

}  // namespace qs::gguf

#include "base/output_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <set>

#include "base/append_file.h"
#include "base/block_stream.h"
#include "base/units.h"

namespace qs {
namespace {

namespace fs = std::filesystem;

/// Where the file really goes, if it may.
fs::path checkedTarget(fs::path path, uint64_t expectedBytes) {
    std::error_code unknown;
    const fs::file_status status = fs::status(path, unknown);
    // A name that is too long, say, would otherwise fail only after all the work.
    if (status.type() == fs::file_type::none)
        throw Error("Cannot write {}: {}.", path.string(), unknown.message());
    // Renaming would replace a device or a pipe with a plain file.
    if (fs::exists(status) && !fs::is_regular_file(status))
        throw Error("Cannot write {}: it exists and is not a regular file.", path.string());
    if (auto target = fs::canonical(path, unknown); !target.empty()) path = std::move(target);
    requireFreeSpace(path.parent_path(), expectedBytes);
    return path;
}

/// The folders that are absent on the way to `folder`, outermost first.
std::vector<fs::path> absentFolders(fs::path folder) {
    std::vector<fs::path> absent;
    std::error_code unknown;
    for (; folder.has_relative_path() && !fs::exists(folder, unknown); folder = folder.parent_path())
        absent.insert(absent.begin(), folder);
    return absent;
}

}  // namespace

struct OutputFile::Parts {
    explicit Parts(fs::path path) : file(std::move(path)) {}

    UnnamedFile file;
    BlockStream stream{file};
    bool finished = false;
};

OutputFile::OutputFile(fs::path path, uint64_t expectedBytes)
    : parts_(std::make_unique<Parts>(checkedTarget(std::move(path), expectedBytes))) {
    std::signal(SIGXFSZ, SIG_IGN);  // Passing a limit on file size is then an error that we can report.
    if (expectedBytes < BlockStream::blockBytes) return;
    const auto room = static_cast<off_t>(expectedBytes);
    if (fallocate(parts_->file.descriptor(), FALLOC_FL_KEEP_SIZE, 0, room) == 0) return;
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) throw cannotWrite(parts_->file.path());
}

OutputFile::~OutputFile() = default;

void OutputFile::write(const void* data, size_t size) {
    parts_->finished = false;
    parts_->stream.write({static_cast<const uint8_t*>(data), size});
}

uint64_t OutputFile::written() const {
    return parts_->stream.position();
}

void OutputFile::seek(uint64_t position) {
    parts_->stream.seek(position);
}

void OutputFile::finish() {
    if (parts_->finished) return;
    const auto size = static_cast<off_t>(parts_->stream.flush());
    const int descriptor = parts_->file.descriptor();
    // Truncating gives back what was reserved and not used.
    if (ftruncate(descriptor, size) != 0 || fsync(descriptor) != 0) throw cannotWrite(parts_->file.path());
    parts_->finished = true;
}

void OutputFile::readBack(const std::function<void(std::span<const uint8_t>)>& onPiece) {
    finish();
    parts_->stream.read(onPiece);
}

void OutputFile::commit() {
    finish();
    parts_->file.name();
    syncFolder(folderOf(parts_->file.path()));
}

OutputSet::~OutputSet() {
    files_.clear();
    for (; !madeFolders_.empty(); madeFolders_.pop_back()) rmdir(madeFolders_.back().c_str());
}

OutputFile& OutputSet::add(const fs::path& path, uint64_t expectedBytes) {
    for (const fs::path& folder : absentFolders(path.parent_path())) {
        makeFolders(folder);
        madeFolders_.push_back(folder);
    }
    return *files_.emplace_back(std::make_unique<OutputFile>(path, expectedBytes));
}

void OutputSet::commit() {
    if (files_.empty()) return;
    for (const auto& file : files_) file->finish();
    std::set<fs::path> folders;
    for (const fs::path& made : madeFolders_) folders.insert(folderOf(made));
    OutputFile& last = *files_.back();
    if (files_.size() > 1) unlink(last.parts_->file.path().c_str());
    size_t named = 0;
    try {
        for (; named + 1 < files_.size(); ++named) {
            files_[named]->parts_->file.name();
            folders.insert(folderOf(files_[named]->parts_->file.path()));
        }
        for (const fs::path& folder : folders) syncFolder(folder);
        last.commit();
    } catch (...) {
        while (named > 0) unlink(files_[--named]->parts_->file.path().c_str());
        throw;
    }
    madeFolders_.clear();
}

void writeFile(const fs::path& path, std::string_view bytes) {
    OutputFile file(path, bytes.size());
    file.write(bytes);
    file.commit();
}

void refuseToOverwrite(const fs::path& input, const fs::path& output) {
    std::error_code missing;
    if (fs::equivalent(input, output, missing)) {
        throw Error("The output {} is one of the input files. Choose another name.", output.string());
    }
}

void requireFreeSpace(const fs::path& folder, uint64_t bytes) {
    const fs::path place = folder.empty() ? "." : folder;
    const std::vector<fs::path> absent = absentFolders(place);
    std::error_code unknown;
    const auto space = fs::space(absent.empty() ? place : folderOf(absent.front()), unknown);
    if (!unknown && space.available < bytes) {
        throw Error("Not enough disk space in {}: {} needed, {} free.", place.string(), formatBytes(bytes),
                    formatBytes(space.available));
    }
}

}  // namespace qs

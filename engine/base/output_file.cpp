#include "base/output_file.h"

#include <unistd.h>

#include <csignal>
#include <cstring>
#include <random>
#include <utility>

#include "base/error.h"
#include "base/units.h"

namespace qs {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path, uint64_t expectedBytes) : path_(std::move(path)) {
    std::error_code ignored;
    // Renaming would replace a device or a pipe with a plain file.
    if (fs::exists(path_, ignored) && !fs::is_regular_file(path_, ignored)) {
        throw Error("Cannot write {}: it exists and is not a regular file.", path_.string());
    }
    if (auto target = fs::canonical(path_, ignored); !target.empty()) path_ = std::move(target);
    requireFreeSpace(path_.parent_path(), expectedBytes);
    std::signal(SIGXFSZ, SIG_IGN);  // Passing a limit on file size is then an error that we can report.
    temporary_ = path_.parent_path() / fmt::format(".quantscope-{:08x}.incomplete", std::random_device()());
    stream_ = std::fopen(temporary_.c_str(), "wbxe");
    if (!stream_) fail();
}

OutputFile::~OutputFile() {
    if (stream_) std::fclose(stream_);
    if (!temporary_.empty()) std::remove(temporary_.c_str());
}

void OutputFile::write(const void* data, size_t size) {
    if (size != 0 && std::fwrite(data, 1, size, stream_) != size) fail();
    written_ += size;
}

void OutputFile::seek(uint64_t position) {
    if (fseeko(stream_, static_cast<off_t>(position), SEEK_SET) != 0) fail();
    written_ = position;
}

void OutputFile::commit() {
    if (std::fflush(stream_) != 0 || fsync(fileno(stream_)) != 0) fail();
    if (std::fclose(std::exchange(stream_, nullptr)) != 0) fail();
    if (std::rename(temporary_.c_str(), path_.c_str()) != 0) fail();
    temporary_.clear();
}

void OutputFile::fail() const {
    throw Error("Cannot write {}: {}.", path_.string(), std::strerror(errno));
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
    std::error_code unknown;
    const auto space = fs::space(place, unknown);
    if (!unknown && space.available < bytes) {
        throw Error("Not enough disk space in {}: {} needed, {} free.", place.string(), formatBytes(bytes),
                    formatBytes(space.available));
    }
}

}  // namespace qs

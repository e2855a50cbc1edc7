#include "base/zip_archive.h"

#include <zip.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/error.h"

namespace qs {
namespace {

/// What libzip's callbacks share while one archive is written.
struct Writing {
    OutputFile& output;
    const ZipContent& nextPiece;
    std::string_view piece = {};
    std::exception_ptr failure = {};
};

/// libzip's view of the output: an empty file that can be written.
struct Sink {
    Writing& writing;

    zip_int64_t answer(zip_source_cmd_t command, void* data, zip_uint64_t size) {
        if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_WRITABLE;
        if (command == ZIP_SOURCE_TELL_WRITE) return writing.output.written();
        if (command == ZIP_SOURCE_WRITE) {
            writing.output.write(data, size);
            return size;
        }
        if (command == ZIP_SOURCE_SEEK_WRITE) {
            const auto* target = static_cast<const zip_source_args_seek_t*>(data);
            if (target->whence != SEEK_SET) return -1;
            writing.output.seek(target->offset);
        }
        return 0;
    }
    static uint64_t bytes() { return 0; }
};

struct Source {
    Writing& writing;
    size_t member;
    uint64_t total;
    uint64_t given = 0;

    zip_int64_t answer(zip_source_cmd_t command, void* data, zip_uint64_t size) {
        if (command == ZIP_SOURCE_SUPPORTS) return ZIP_SOURCE_SUPPORTS_READABLE;
        if (command != ZIP_SOURCE_READ || given == total) return 0;
        if (writing.piece.empty()) writing.piece = writing.nextPiece(member);
        const size_t count = writing.piece.copy(static_cast<char*>(data), size);
        writing.piece.remove_prefix(count);
        given += count;
        return count;
    }
    uint64_t bytes() const { return total; }
};

/// An exception must not pass through C, so it waits in `failure`.
template <class End>
zip_int64_t callback(void* state, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    End& end = *static_cast<End*>(state);
    if (command == ZIP_SOURCE_STAT) {
        auto* status = static_cast<zip_stat_t*>(data);
        status->size = end.bytes();
        status->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
    }
    if (command == ZIP_SOURCE_ERROR) {
        const zip_error_t error = {ZIP_ER_WRITE, 0, nullptr};
        return zip_error_to_data(&error, data, size);
    }
    try {
        return end.answer(command, data, size);
    } catch (...) {
        end.writing.failure = std::current_exception();
        return -1;
    }
}

}  // namespace

void writeZip(OutputFile& output, std::span<const ZipMember> members, const ZipContent& nextPiece) {
    Writing writing{output, nextPiece};
    Sink sink{writing};
    std::vector<Source> sources;
    sources.reserve(members.size());

    zip_source_t* target = zip_source_function_create(callback<Sink>, &sink, nullptr);
    std::unique_ptr<zip_t, void (*)(zip_t*)> archive(zip_open_from_source(target, ZIP_TRUNCATE, nullptr),
                                                     zip_discard);
    if (!archive) {
        zip_source_free(target);
        throw std::bad_alloc();
    }
    const auto require = [&](bool succeeded) {
        if (writing.failure) std::rethrow_exception(writing.failure);
        if (!succeeded) throw Error("Cannot make the archive: {}.", zip_strerror(archive.get()));
    };
    for (const ZipMember& member : members) {
        sources.push_back({writing, sources.size(), member.bytes});
        zip_source_t* source = zip_source_function(archive.get(), callback<Source>, &sources.back());
        const zip_int64_t index = zip_file_add(archive.get(), member.name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) zip_source_free(source);
        require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    const bool closed = zip_close(archive.get()) == 0;
    if (closed) std::ignore = archive.release();
    require(closed);
}

}  // namespace qs

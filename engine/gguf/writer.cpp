#include "gguf/writer.h"

#include "base/arithmetic.h"
#include "base/output_file.h"
#include "gguf/layout.h"

namespace qs::gguf {
namespace {

template <class T>
void append(std::string& bytes, T number) {
    bytes.append(reinterpret_cast<const char*>(&number), sizeof(T));
}

void appendString(std::string& bytes, std::string_view text) {
    append<uint64_t>(bytes, text.size());
    bytes += text;
}

/// A value without the tag that says whether it is an array.
void appendValue(std::string& bytes, const Value& value) {
    append(bytes, value.elementType());
    if (value.isArray()) append<uint64_t>(bytes, value.size());
    if (value.elementType() == ValueType::Array) {
        for (const Value& child : value.storage().children) appendValue(bytes, child);
    } else if (value.elementType() == ValueType::String) {
        for (size_t index = 0; index < value.size(); ++index) appendString(bytes, value.string(index));
    } else {
        bytes += value.storage().bytes;
    }
}

}  // namespace

Writer::Writer(Metadata metadata) : metadata_(std::move(metadata)), alignment_(alignmentOf(metadata_)) {}

void Writer::addTensor(std::string name, std::vector<uint64_t> shape, quant::Type type, Producer producer) {
    const quant::TypeInfo& info = quant::info(type);
    const std::optional<uint64_t> elements = countElements(shape);
    if (name.empty()) throw Error("A tensor has no name.");
    if (!elements || shape.size() > maxRank) throw Error("The shape of the tensor {} is too large.", name);
    if (rowLength(shape) % info.blockSize != 0) {
        throw Error("The tensor {} cannot be {}: its rows of {} weights are not a multiple of {}.", name,
                    info.name, rowLength(shape), info.blockSize);
    }
    if (!names_.insert(name).second) throw Error("There are two tensors named {}.", name);
    const uint64_t bytes = info.bytesFor(*elements);
    entries_.push_back({std::move(name), std::move(shape), type, std::move(producer), dataBytes_, bytes});
    dataBytes_ += roundUp(bytes, alignment_);
}

std::string Writer::header() const {
    std::string bytes(magic);
    append(bytes, newestVersion);
    append<uint64_t>(bytes, entries_.size());
    append<uint64_t>(bytes, metadata_.entries().size());
    for (const auto& [key, value] : metadata_.entries()) {
        appendString(bytes, key);
        if (value.isArray()) append(bytes, ValueType::Array);
        appendValue(bytes, value);
    }
    for (const Entry& entry : entries_) {
        appendString(bytes, entry.name);
        append<uint32_t>(bytes, entry.shape.size());
        for (const uint64_t dimension : entry.shape) append(bytes, dimension);
        append(bytes, entry.type);
        append(bytes, entry.offset);
    }
    bytes.resize(roundUp(bytes.size(), alignment_));
    return bytes;
}

uint64_t Writer::fileBytes() const {
    return header().size() + dataBytes_;
}

void Writer::write(const std::filesystem::path& path, const Progress& progress) const {
    const std::string head = header();
    const uint64_t total = head.size() + dataBytes_;
    const std::string stage = message("Writing {}", path.filename().string());
    OutputFile file(path, total);
    file.write(head);
    for (const Entry& entry : entries_) {
        const uint64_t start = file.written();
        entry.producer([&](std::span<const uint8_t> piece) {
            file.write(piece.data(), piece.size());
            progress.update(stage, file.written(), total);
        });
        if (file.written() - start != entry.bytes) {
            throw Error("The tensor {} was given {} bytes, but its shape needs {}.", entry.name,
                        file.written() - start, entry.bytes);
        }
        file.write(std::string(roundUp(entry.bytes, alignment_) - entry.bytes, '\0'));
    }
    progress.update(stage, total, total);
    file.commit();
}

}  // namespace qs::gguf

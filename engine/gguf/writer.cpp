#include "gguf/writer.h"

#include "base/arithmetic.h"
#include "base/output_file.h"
#include "gguf/layout.h"
#include "gguf/shard.h"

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

void appendEntry(std::string& bytes, std::string_view name, std::span<const uint64_t> shape, quant::Type type,
                 uint64_t offset) {
    appendString(bytes, name);
    append<uint32_t>(bytes, shape.size());
    for (const uint64_t dimension : shape) append(bytes, dimension);
    append(bytes, type);
    append(bytes, offset);
}

void streamSwapped(const File& file, const Tensor& tensor, const Writer::Sink& sink) {
    const uint64_t step = uint64_t{tensor.type->blockSize} << 14;
    const MappedFile& mapping = *file.shard(tensor.shard).mapping;
    for (uint64_t first = 0; first < tensor.elements(); first += step) {
        sink(file.copyBlocks(tensor, first, std::min(step, tensor.elements() - first)));
        mapping.release(file.data(tensor).first(tensor.type->bytesFor(first)));
    }
}

}  // namespace

Metadata withoutSplitKeys(Metadata metadata) {
    for (const char* key : {"split.no", "split.count", "split.tensors.count"}) metadata.erase(key);
    return metadata;
}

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

void Writer::copyTensor(const File& file, const Tensor& tensor) {
    const std::span<const uint8_t> bytes = file.data(tensor);
    addTensor(tensor.name, tensor.shape, tensor.type->type, [&file, &tensor, bytes](const Sink& sink) {
        if (file.bigEndian()) return streamSwapped(file, tensor, sink);
        file.shard(tensor.shard).mapping->stream(bytes, sink);
    });
}

std::string Writer::unpaddedHeader() const {
    std::string bytes(magic);
    append(bytes, newestVersion);
    append<uint64_t>(bytes, entries_.size());
    append<uint64_t>(bytes, metadata_.entries().size());
    for (const auto& [key, value] : metadata_.entries()) {
        appendString(bytes, key);
        if (value.isArray()) append(bytes, ValueType::Array);
        appendValue(bytes, value);
    }
    for (const Entry& entry : entries_) appendEntry(bytes, entry.name, entry.shape, entry.type, entry.offset);
    return bytes;
}

std::string Writer::header() const {
    std::string bytes = unpaddedHeader();
    bytes.resize(roundUp(bytes.size(), alignment_));
    return bytes;
}

uint64_t Writer::fileBytes() const {
    return header().size() + dataBytes_;
}

uint64_t Writer::entryBytes(const Tensor& tensor) {
    std::string bytes;
    appendEntry(bytes, tensor.name, tensor.shape, {}, 0);
    return bytes.size();
}

void Writer::write(const std::filesystem::path& path, const Progress& progress) const {
    const uint64_t total = fileBytes();
    const std::string stage = message("Writing {}", path.filename().string());
    OutputFile file(path, total);
    writeTo(file, [&](uint64_t) { progress.update(stage, file.written(), total); });
    file.finish();
    progress.throwIfCancelled();
    file.commit();
}

void Writer::writeTo(OutputFile& file, const std::function<void(uint64_t)>& onStep) const {
    const auto put = [&](const auto& bytes) {
        file.write(bytes.data(), bytes.size());
        onStep(bytes.size());
    };
    put(header());
    for (const Entry& entry : entries_) {
        const uint64_t start = file.written();
        entry.producer(put);
        if (file.written() - start != entry.bytes) {
            throw Error("The tensor {} was given {} bytes, but its shape needs {}.", entry.name,
                        file.written() - start, entry.bytes);
        }
        if (const uint64_t padding = roundUp(entry.bytes, alignment_) - entry.bytes)
            put(std::string(padding, '\0'));
    }
}

}  // namespace qs::gguf

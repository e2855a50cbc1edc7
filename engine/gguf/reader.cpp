#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/units.h"
#include "gguf/diagnosis.h"
#include "gguf/layout.h"
#include "gguf/legacy_imatrix.h"
#include "gguf/shard.h"

namespace qs::gguf {
namespace {

// Real files stay far below these. They keep a damaged count in a large file from exhausting memory.
constexpr uint64_t maxHeaderBytes = uint64_t{256} << 20;
constexpr uint64_t maxItems = 500'000;
constexpr uint64_t maxNameBytes = 65'535;
constexpr int maxNesting = 32;

Error faultySegments(const Shard& shard) {
    return Error("Cannot open {}. {}", shard.mapping->path().string(), shard.gapCauses());
}

/// Walks the part of a file before its tensor data. Nothing is allocated before its bytes are known to exist.
class Reader {
public:
    explicit Reader(Shard& shard)
        : shard_(shard),
          bytes_(shard.mapping->text()),
          firstGap_(shard.gaps.empty() ? UINT64_MAX : shard.gaps[0].offset) {}

    void read() {
        readVersion();
        const uint64_t tensorCount = count();
        const uint64_t pairCount = count();
        claimItems(tensorCount);
        claimItems(pairCount);
        readPairs(pairCount);
        for (uint64_t index = 0; index < tensorCount; ++index) shard_.tensors.push_back(tensor());
        shard_.tableEnd = position_;
    }

private:
    std::string path() const { return shard_.mapping->path().string(); }

    [[noreturn]] void damaged(const std::string& cause) const {
        throw Error("{} is damaged near byte {}: {}. Download or convert it again.", path(), position_,
                    cause);
    }

    [[noreturn]] void outOfBytes(bool pastEnd) const {
        if (!pastEnd) damaged(message("its header passes the limit of {}", formatBytes(maxHeaderBytes)));
        throw Error("{} is truncated or damaged: it ends after {} bytes, before its tensor table does. {}",
                    path(), bytes_.size(), truncationAdvice(shard_.mapping->path()));
    }

    void requireRoom(uint64_t elements, size_t bytesEach) const {
        const uint64_t left = bytes_.size() - position_;
        if (elements > left || elements * bytesEach > left) outOfBytes(true);
        if (elements * bytesEach > maxHeaderBytes - position_) outOfBytes(false);
    }

    void claimItems(uint64_t items) {
        if (items > maxItems - items_) {
            damaged(message("it claims more than the limit of {} keys, tensors and nested arrays", maxItems));
        }
        items_ += items;
    }

    std::string_view take(uint64_t size) {
        requireRoom(size, 1);
        if (position_ + size > firstGap_) throw faultySegments(shard_);
        position_ += size;
        return {bytes_.data() + position_ - size, size};
    }

    template <class T>
    T number() {
        T result;
        std::memcpy(&result, take(sizeof(T)).data(), sizeof(T));
        if (shard_.bigEndian)
            std::reverse(reinterpret_cast<char*>(&result), reinterpret_cast<char*>(&result + 1));
        return result;
    }

    uint64_t count() { return countBytes_ == 4 ? number<uint32_t>() : number<uint64_t>(); }

    std::string name() {
        const uint64_t size = count();
        if (size > maxNameBytes)
            damaged(message("a name is {} bytes long, and the limit is {}", size, maxNameBytes));
        return std::string(take(size));
    }

    void readVersion() {
        const std::string_view start = take(std::min(magic.size(), bytes_.size()));
        if (start.empty() || (!magic.starts_with(start) && start != "FUGG")) {
            throw Error("{} is not a GGUF file. {}", path(), describeOtherFile(*shard_.mapping));
        }
        auto version = number<uint32_t>();
        if (version == 0) damaged(message("its version is 0"));
        if ((version & 0xFFFF) == 0) {
            shard_.bigEndian = true;
            position_ = magic.size();
            version = number<uint32_t>();
        }
        if (version > newestVersion) {
            throw Error(
                "{} is GGUF version {}, and Quantscope reads versions 1 to {}. Look for a newer release.",
                path(), version, newestVersion);
        }
        countBytes_ = version == 1 ? 4 : 8;
    }

    void readPairs(uint64_t pairs) {
        std::vector<std::string> repeated;
        for (uint64_t index = 0; index < pairs; ++index) {
            std::string key = name();
            if (key.empty()) damaged(message("a key has no name"));
            const ValueType type = valueType();
            Value value = type == ValueType::Array ? array(1) : elements(type, false, 1, 0);
            if (shard_.metadata.find(key)) {
                repeated.push_back(std::move(key));
            } else {
                shard_.metadata.set(std::move(key), std::move(value));
            }
        }
        if (repeated.empty()) return;
        shard_.problems.push_back(
            message("Duplicate keys, of which the first value is shown: {}.", listNames(repeated)));
    }

    ValueType valueType() {
        const auto id = number<uint32_t>();
        if (id > static_cast<uint32_t>(ValueType::F64))
            damaged(message("a value has the unknown type {}", id));
        return static_cast<ValueType>(id);
    }

    Value array(int depth) {
        if (depth > maxNesting) damaged(message("arrays nest more than {} levels deep", maxNesting));
        const ValueType type = valueType();
        return elements(type, true, count(), depth);
    }

    Value elements(ValueType type, bool isArray, uint64_t size, int depth) {
        Value::Storage storage{type, isArray};
        if (type == ValueType::Array) {
            claimItems(size);
            for (uint64_t index = 0; index < size; ++index) storage.children.push_back(array(depth + 1));
        } else if (type == ValueType::String) {
            readStrings(storage, size);
        } else {
            readNumbers(storage, size);
        }
        return Value(std::move(storage));
    }

    void readNumbers(Value::Storage& storage, uint64_t size) {
        const size_t width = typeBytes(storage.type);
        requireRoom(size, width);
        storage.bytes = take(size * width);
        if (!shard_.bigEndian) return;
        for (auto element = storage.bytes.begin(); element != storage.bytes.end(); element += width) {
            std::reverse(element, element + width);
        }
    }

    /// Measures first, so that the text needs one allocation.
    void readStrings(Value::Storage& storage, uint64_t size) {
        requireRoom(size, countBytes_);
        const char* source = bytes_.data() + position_;
        storage.ends.resize(size);
        uint32_t total = 0;
        for (uint32_t& end : storage.ends) end = total += take(count()).size();

        storage.bytes.resize(total);
        uint32_t begin = 0;
        for (const uint32_t end : storage.ends) {
            std::memcpy(storage.bytes.data() + begin, source + countBytes_, end - begin);
            source += countBytes_ + (end - begin);
            begin = end;
        }
    }

    Tensor tensor() {
        Tensor entry;
        entry.name = name();
        if (entry.name.empty()) damaged(message("a tensor has no name"));
        const auto rank = number<uint32_t>();
        if (rank > maxRank)
            damaged(message("a tensor has {} dimensions, and the limit is {}", rank, maxRank));
        entry.shape.resize(rank);
        for (uint64_t& dimension : entry.shape) dimension = count();
        entry.typeId = number<uint32_t>();
        entry.offset = number<uint64_t>();
        return entry;
    }

    Shard& shard_;
    std::string_view bytes_;
    uint64_t firstGap_;
    uint64_t position_ = 0;
    uint64_t items_ = 0;
    size_t countBytes_ = 8;
};

}  // namespace

Shard readShard(Source source) {
    Shard shard;
    static_cast<Source&>(shard) = std::move(source);
    if (!shard.mapping->text().starts_with(magic) && isLegacyImatrix(shard.mapping->text())) {
        // Its table is spread through the whole file.
        if (!shard.gaps.empty()) throw faultySegments(shard);
        readLegacyImatrix(shard);
    } else {
        Reader(shard).read();
    }
    return shard;
}

}  // namespace qs::gguf

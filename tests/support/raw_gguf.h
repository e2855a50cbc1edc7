#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace qs::test {

/// Builds GGUF bytes without the engine's writer, including ones that it would refuse to write.
struct RawGguf {
    uint32_t version = 3;
    bool bigEndian = false;
    uint64_t alignment = 32;
    uint64_t pairCount = 0;
    uint64_t tensorCount = 0;
    std::string pairs = {};
    std::string table = {};
    std::string data = {};

    template <class T>
    std::string number(T value) const {
        std::string encoded(reinterpret_cast<const char*>(&value), sizeof(T));
        if (bigEndian) std::reverse(encoded.begin(), encoded.end());
        return encoded;
    }
    std::string count(uint64_t value) const;
    std::string text(const std::string& value) const { return count(value.size()) + value; }
    std::string arrayHead(uint32_t type, uint64_t size) const { return number(type) + count(size); }

    RawGguf& pair(const std::string& key, uint32_t type, const std::string& encoded);
    RawGguf& label(const std::string& key, const std::string& value) { return pair(key, 8, text(value)); }
    RawGguf& shard(uint16_t index, uint16_t shards, int32_t tensors);
    /// A table entry alone, with no data.
    RawGguf& entry(const std::string& name, const std::vector<uint64_t>& shape, uint32_t type,
                   uint64_t offset);
    RawGguf& tensor(const std::string& name, const std::vector<uint64_t>& shape, uint32_t type,
                    const std::string& content);
    /// A one-dimensional tensor of a type without blocks.
    template <class T>
    RawGguf& values(const std::string& name, uint32_t type, const std::vector<T>& elements) {
        std::string content;
        for (const T element : elements) content += number(element);
        return tensor(name, {elements.size()}, type, content);
    }
    RawGguf& floats(const std::string& name, const std::vector<float>& elements) {
        return values(name, 0, elements);
    }

    /// The end is left unpadded.
    std::string bytes() const;
};

}  // namespace qs::test

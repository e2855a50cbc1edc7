#include "support/raw_gguf.h"

namespace qs::test {
namespace {

void pad(std::string& bytes, uint64_t alignment) {
    bytes.append((alignment - bytes.size() % alignment) % alignment, '\0');
}

}  // namespace

std::string RawGguf::count(uint64_t value) const {
    return version == 1 ? number<uint32_t>(value) : number(value);
}

RawGguf& RawGguf::pair(const std::string& key, uint32_t type, const std::string& encoded) {
    ++pairCount;
    pairs += text(key) + number(type) + encoded;
    return *this;
}

RawGguf& RawGguf::shard(uint16_t index, uint16_t shards, int32_t tensors) {
    pair("split.no", 2, number(index));
    pair("split.count", 2, number(shards));
    return pair("split.tensors.count", 5, number(tensors));
}

RawGguf& RawGguf::entry(const std::string& name, const std::vector<uint64_t>& shape, uint32_t type,
                        uint64_t offset) {
    ++tensorCount;
    table += text(name) + number<uint32_t>(shape.size());
    for (const uint64_t dimension : shape) table += count(dimension);
    table += number(type) + number(offset);
    return *this;
}

RawGguf& RawGguf::tensor(const std::string& name, const std::vector<uint64_t>& shape, uint32_t type,
                         const std::string& content) {
    pad(data, alignment);
    entry(name, shape, type, data.size());
    data += content;
    return *this;
}

std::string RawGguf::bytes() const {
    std::string head = "GGUF" + number(version) + count(tensorCount) + count(pairCount) + pairs + table;
    if (tensorCount > 0) pad(head, alignment);
    return head + data;
}

}  // namespace qs::test

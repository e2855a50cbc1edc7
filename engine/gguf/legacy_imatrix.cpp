#include "gguf/legacy_imatrix.h"

#include <cstring>
#include <utility>

#include "base/error.h"

namespace qs::gguf {
namespace {

constexpr int32_t maxEntries = 250'000;
constexpr int32_t maxNameBytes = 255;
constexpr int32_t maxPathBytes = 65'535;

int32_t integerAt(std::string_view bytes, size_t offset) {
    int32_t value = 0;
    std::memcpy(&value, bytes.data() + offset, sizeof(value));
    return value;
}

class Reader {
public:
    explicit Reader(Shard& shard) : shard_(shard), bytes_(shard.mapping->text()) {}

    void read() {
        shard_.metadata.set("general.type", Value::scalar<std::string>("imatrix"));
        const int32_t entries = integer(1, maxEntries);
        shard_.tableEnd = position_;
        for (int32_t entry = 0; entry < entries; ++entry) {
            const std::string weight = text(1, maxNameBytes);
            const size_t callsAt = position_;
            integer(0, INT32_MAX);
            const int32_t values = integer(1, INT32_MAX);
            addTensor(weight + ".in_sum2", quant::Type::F32, values, position_);
            addTensor(weight + ".counts", quant::Type::I32, 1, callsAt);
            take(values * sizeof(float));
        }
        // The oldest files end here.
        if (position_ == bytes_.size()) return;
        shard_.metadata.set("imatrix.chunk_count", Value::scalar<uint32_t>(integer(0, INT32_MAX)));
        if (position_ == bytes_.size()) return;
        const std::string dataset = text(0, maxPathBytes);
        if (!dataset.empty()) shard_.metadata.set("imatrix.datasets", Value::array(std::vector{dataset}));
    }

private:
    std::string_view take(size_t size) {
        if (size > bytes_.size() - position_) {
            throw Error(
                "{} is an importance matrix in the legacy form, but it is truncated after {} bytes. Download "
                "or make it again.",
                shard_.mapping->path().string(), bytes_.size());
        }
        return bytes_.substr(std::exchange(position_, position_ + size), size);
    }

    int32_t integer(int32_t least, int32_t most) {
        const int32_t value = integerAt(take(sizeof(int32_t)), 0);
        if (value >= least && value <= most) return value;
        throw Error(
            "{} is an importance matrix in the legacy form, but it is damaged near byte {}. Download or make "
            "it again.",
            shard_.mapping->path().string(), position_);
    }

    std::string text(int32_t fewestBytes, int32_t mostBytes) {
        return std::string(take(integer(fewestBytes, mostBytes)));
    }

    void addTensor(std::string name, quant::Type type, uint64_t elements, size_t offset) {
        const quant::TypeInfo& info = quant::info(type);
        shard_.tensors.push_back({.name = std::move(name),
                                  .shape = {elements},
                                  .typeId = std::to_underlying(type),
                                  .type = &info,
                                  .typeName = std::string(info.name),
                                  .offset = offset,
                                  .bytes = info.bytesFor(elements),
                                  .problem = {}});
    }

    Shard& shard_;
    std::string_view bytes_;
    size_t position_ = 0;
};

}  // namespace

bool isLegacyImatrix(std::string_view bytes) {
    if (bytes.size() < 8) return false;
    const int32_t nameBytes = integerAt(bytes, 4);
    return nameBytes > 0 && nameBytes <= maxNameBytes && bytes.substr(8, nameBytes).ends_with(".weight");
}

void readLegacyImatrix(Shard& shard) {
    shard.isLegacyImatrix = true;
    Reader(shard).read();
}

}  // namespace qs::gguf

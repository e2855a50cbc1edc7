#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/units.h"
#include "gguf/diagnosis.h"
#include "gguf/foreign_types.h"
#include "gguf/layout.h"
#include "gguf/shard.h"

namespace qs::gguf {
namespace {

/// Finds the tensors of one shard whose bytes cannot be trusted, and reports each cause once.
class Placement {
public:
    explicit Placement(Shard& shard) : shard_(shard), fileBytes_(shard.mapping->bytes().size()) {}

    void run() {
        locateData();
        std::vector<Tensor*> byOffset;
        for (Tensor& tensor : shard_.tensors) {
            measure(tensor);
            if (tensor.offset <= maxExtent) byOffset.push_back(&tensor);
        }
        // Empty tensors share their offset with the next one, so they go first.
        std::stable_sort(byOffset.begin(), byOffset.end(), [](const Tensor* a, const Tensor* b) {
            return std::pair(a->offset, a->elements() != 0) < std::pair(b->offset, b->elements() != 0);
        });
        for (size_t index = 0; index + 1 < byOffset.size(); ++index) {
            fitBeforeNext(*byOffset[index], byOffset[index + 1]->offset - byOffset[index]->offset);
        }
        if (!byOffset.empty()) fitBeforeEnd(*byOffset.back());
        for (Tensor& tensor : shard_.tensors) nameType(tensor);
        checkTruncation(byOffset);
        for (const auto& [cause, names] : affected_) {
            shard_.problems.push_back(message("{} Tensors affected: {}.", cause, listNames(names)));
        }
    }

private:
    void reject(Tensor& tensor, const std::string& cause) {
        if (tensor.problem.empty()) tensor.problem = cause;
        affected_[cause].push_back(tensor.name);
    }

    void locateData() {
        try {
            alignment_ = alignmentOf(shard_.metadata);
        } catch (const Error& error) {
            const std::string cause = message("The tensor data cannot be located. {}", error.what());
            for (Tensor& tensor : shard_.tensors) reject(tensor, cause);
        }
        shard_.dataStart = alignUp(shard_.tableEnd, alignment_);
    }

    void measure(Tensor& tensor) {
        tensor.type = quant::findType(tensor.typeId);
        if (!countElements(tensor.shape)) {
            reject(tensor,
                   message("The shape is impossibly large, so the file is damaged. Download it again."));
        } else if (tensor.type && rowLength(tensor.shape) % tensor.type->blockSize != 0) {
            reject(tensor,
                   message("The row size is not a multiple of the {} weights in a {} block, so the file is "
                           "damaged or comes from a fork. Download another variant.",
                           tensor.type->blockSize, tensor.type->name));
        } else if (tensor.type) {
            tensor.bytes = tensor.type->bytesFor(tensor.elements());
        }
        if (tensor.offset > maxExtent || tensor.offset % alignment_ != 0) {
            reject(tensor,
                   message("The offset is impossibly large or not a multiple of the alignment, so the file "
                           "is damaged. Download it again."));
        }
    }

    void fitBeforeNext(Tensor& tensor, uint64_t room) {
        if (!tensor.type) {
            tensor.bytes = room;
        } else if (alignUp(tensor.bytes, alignment_) == room) {
            confirmedTypes_.insert(tensor.typeId);
        } else {
            rejectSize(tensor, room);
        }
    }

    /// Spare bytes at the end are harmless, unless they may be a fork's larger blocks under the same id.
    void fitBeforeEnd(Tensor& tensor) {
        const uint64_t room = fileBytes_ - std::min(fileBytes_, shard_.dataStart + tensor.offset);
        if (!tensor.type) {
            tensor.bytes = room;
        } else if (room >= alignUp(tensor.bytes, alignment_) + alignment_ && tensor.type->blockSize > 1 &&
                   !confirmedTypes_.contains(tensor.typeId)) {
            rejectSize(tensor, room);
        }
    }

    void rejectSize(Tensor& tensor, uint64_t room) {
        if (!tensor.problem.empty()) return;
        reject(tensor,
               message("The size of {} data disagrees with the offsets, so the file is damaged or comes "
                       "from a fork with another layout. Download another variant.",
                       tensor.type->name));
        tensor.problem = message("{} It needs {} bytes and is given {}.", tensor.problem, tensor.bytes, room);
    }

    void nameType(Tensor& tensor) {
        if (tensor.type) {
            tensor.typeName = tensor.type->name;
            return;
        }
        const ForeignType foreign = identifyForeignType(tensor);
        tensor.typeName = foreign.name;
        reject(tensor, foreign.explanation);
    }

    void checkTruncation(const std::vector<Tensor*>& byOffset) {
        std::vector<Tensor*> cut;
        uint64_t needed = 0;
        for (Tensor* tensor : byOffset) {
            const uint64_t end = shard_.dataStart + tensor->offset + tensor->bytes;
            if (end <= fileBytes_ || tensor->elements() == 0) continue;
            cut.push_back(tensor);
            needed = std::max(needed, end);
        }
        if (cut.empty()) return;
        const std::string cause = message(
            "{} is truncated: it has {} of the {} bytes that it needs ({} missing). {}", shard_.fileName(),
            fileBytes_, needed, formatBytes(needed - fileBytes_), truncationAdvice(shard_.mapping->path()));
        for (Tensor* tensor : cut) reject(*tensor, cause);
    }

    Shard& shard_;
    uint64_t fileBytes_;
    uint64_t alignment_ = 1;
    std::set<uint32_t> confirmedTypes_;
    std::map<std::string, std::vector<std::string>> affected_;
};

}  // namespace

void placeTensors(Shard& shard) {
    Placement(shard).run();
}

}  // namespace qs::gguf

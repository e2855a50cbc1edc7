#include <algorithm>
#include <map>

#include "base/arithmetic.h"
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
        checkSizes(byOffset);
        for (Tensor& tensor : shard_.tensors) nameType(tensor);
        checkTruncation(byOffset);
        checkGaps();
        for (auto& [cause, names] : affected_) {
            shard_.rejections.push_back({cause, std::move(names), cause == truncation_});
            shard_.problems.push_back(shard_.rejections.back().problem());
        }
        for (const Gap& gap : shard_.gaps) {
            if (affected_.try_emplace(gap.cause).second) shard_.problems.push_back(gap.cause);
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
        shard_.dataStart = roundUp(shard_.tableEnd, alignment_);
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

    void checkSizes(const std::vector<Tensor*>& byOffset) {
        const auto roomOf = [&](size_t index) {
            const uint64_t dataBytes = fileBytes_ - std::min(fileBytes_, shard_.dataStart);
            const uint64_t next = index + 1 < byOffset.size() ? byOffset[index + 1]->offset : dataBytes;
            return next - std::min(next, byOffset[index]->offset);
        };
        const auto paddedBytes = [&](size_t index) { return roundUp(byOffset[index]->bytes, alignment_); };

        // A fork may use a known id for blocks of another size. Padding hides that in a small tensor and
        // nothing follows the last one, so the tensors of each quantized type vote on its layout.
        std::map<uint32_t, int64_t> support;
        for (size_t index = 0; index + 1 < byOffset.size(); ++index) {
            support[byOffset[index]->typeId] += paddedBytes(index) == roomOf(index) ? 1 : -1;
        }

        for (size_t index = 0; index < byOffset.size(); ++index) {
            Tensor& tensor = *byOffset[index];
            const uint64_t room = roomOf(index);
            if (!tensor.type) {
                tensor.bytes = room;
                continue;
            }
            const int64_t votes = tensor.type->blockSize > 1 ? support[tensor.typeId] : 1;
            const bool misfit = index + 1 < byOffset.size()
                                    ? paddedBytes(index) != room
                                    : votes == 0 && room >= paddedBytes(index) + alignment_;
            if ((misfit || votes < 0) && tensor.problem.empty()) rejectSize(tensor, room);
        }
    }

    void rejectSize(Tensor& tensor, uint64_t room) {
        reject(tensor,
               message("The size of {} data disagrees with the offsets, so the file is damaged or comes "
                       "from a fork with another layout. Download another variant.",
                       tensor.type->name));
        if (roundUp(tensor.bytes, alignment_) == room) return;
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
            // A tensor with a problem has no size to trust, so only its first byte is looked for.
            const uint64_t end =
                shard_.dataStart + tensor->offset + (tensor->problem.empty() ? tensor->bytes : 1);
            if (end <= fileBytes_ || tensor->elements() == 0) continue;
            cut.push_back(tensor);
            needed = std::max(needed, end);
        }
        if (cut.empty()) return;
        truncation_ = message("{} is truncated: it has {} of the {} bytes that it needs ({} missing). {}",
                              shard_.fileName(), fileBytes_, needed, formatBytes(needed - fileBytes_),
                              truncationAdvice(shard_.mapping->path()));
        for (Tensor* tensor : cut) reject(*tensor, truncation_);
    }

    void checkGaps() {
        for (Tensor& tensor : shard_.tensors) {
            if (tensor.offset > maxExtent || tensor.bytes == 0) continue;
            const uint64_t begin = shard_.dataStart + tensor.offset;
            auto gap = std::ranges::upper_bound(shard_.gaps, begin, {},
                                                [](const Gap& one) { return one.offset + one.length; });
            for (; gap != shard_.gaps.end() && gap->offset < begin + tensor.bytes; ++gap) {
                const std::vector<std::string>& named = affected_[gap->cause];
                if (named.empty() || named.back() != tensor.name) reject(tensor, gap->cause);
            }
        }
    }

    Shard& shard_;
    uint64_t fileBytes_;
    uint64_t alignment_ = 1;
    std::string truncation_;
    std::map<std::string, std::vector<std::string>> affected_;
};

}  // namespace

std::string Rejection::problem() const {
    return message("{} Tensors affected: {}.", cause, listNames(tensors));
}

void placeTensors(Shard& shard) {
    if (!shard.isLegacyImatrix) Placement(shard).run();
}

}  // namespace qs::gguf

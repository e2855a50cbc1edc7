#include "quantize/write.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "base/arithmetic.h"
#include "base/in_order.h"
#include "base/output_file.h"
#include "base/system.h"
#include "gguf/shard.h"
#include "integrity/segments.h"
#include "quantize/header.h"
#include "quantize/transcoder.h"

namespace qs::quantize {
namespace {

namespace fs = std::filesystem;

/// Enough pieces under way that a slow one, or a slow write, leaves no thread idle.
constexpr size_t piecesPerThread = 4;
/// The source leaves our memory in steps of this.
constexpr uint64_t releaseBytes = 16 << 20;

const InputSums* importanceOf(const Plan& plan, const gguf::Tensor& tensor) {
    return plan.importance ? plan.importance->find(tensor) : nullptr;
}

void checkPlan(const gguf::File& source, const Plan& plan) {
    const auto same = [](const PlannedTensor& planned, const gguf::Tensor& tensor) {
        tensor.throwIfUnreadable();
        return planned.name == tensor.name && planned.shape == tensor.shape &&
               planned.sourceType == tensor.type->type;
    };
    if (!std::ranges::equal(plan.tensors, source.tensors(), same))
        throw Error("{} is not the file that {} was planned for. Open it again.", source.path().string(),
                    plan.name);
    if (const std::string problem = plan.problem(); !problem.empty()) throw Error("{}", problem);
    for (const auto& [planned, tensor] : std::views::zip(plan.tensors, source.tensors())) {
        if (planned.hasImportance && !importanceOf(plan, tensor))
            throw Error("{} was planned for an importance matrix, but has none. Make one first.", plan.name);
    }
}

void checkOutputs(const gguf::File& source, const std::vector<Output>& outputs) {
    std::set<fs::path> paths;
    std::map<fs::path, uint64_t> bytesByFolder;
    for (const auto& [plan, path] : outputs) {
        checkPlan(source, plan);
        source.refuseToOverwrite(path);
        for (const Output& any : outputs) refuseToOverwrite(any.plan.importancePath, path);
        std::error_code unknown;
        const fs::path real = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
        if (!unknown && !paths.insert(real).second)
            throw Error("Two results would be written to {}. Give each its own name.", path.string());
        bytesByFolder[real.parent_path()] += plan.fileBytes();
    }
    for (const auto& [folder, bytes] : bytesByFolder) requireFreeSpace(folder, bytes);
}

/// One tensor on its way into every output.
struct TensorJob {
    size_t index;
    Transcoder transcoder;
    std::vector<size_t> encodingOf;  ///< For each output.
};

class Pass {
public:
    Pass(const gguf::File& source, const std::vector<Output>& outputs, const Progress& progress)
        : source_(source), progress_(progress) {
        for (const gguf::Tensor& tensor : source.tensors()) totalWeights_ += tensor.elements();
        stage_ = outputs.size() == 1 ? message("Writing {}", outputs[0].path.filename().string())
                                     : message("Writing {} files", outputs.size());
        for (const auto& [plan, path] : outputs) {
            const gguf::Writer layout = layoutOf(plan);
            OutputFile& file = set_.add(path, layout.fileBytes());
            file.write(layout.header());
            targets_.push_back({plan, path, file, layout.alignment()});
        }
    }

    std::vector<Written> run(int threads) {
        slots_.resize(piecesPerThread * threads);
        runInOrder({[this](size_t slot) { return start(slots_[slot]); },
                    [this](size_t slot) {
                        progress_.throwIfCancelled();
                        slots_[slot].job->transcoder.convert(slots_[slot].piece);
                    },
                    [this](size_t slot) { finish(slots_[slot]); }},
                   slots_.size(), threads);
        source_.throwIfChanged();
        std::vector<Written> written;
        for (const Target& target : targets_) {
            written.push_back({target.path, target.file.written(),
                               target.squares > 0 ? std::sqrt(target.squaredErrors / target.squares) : 0});
            target.file.finish();
        }
        progress_.throwIfCancelled();
        set_.commit();
        return written;
    }

private:
    struct Slot {
        std::shared_ptr<const TensorJob> job;
        Piece piece;
    };

    struct Target {
        const Plan& plan;
        const fs::path& path;
        OutputFile& file;
        uint64_t alignment;
        double squares = 0;
        double squaredErrors = 0;
    };

    /// Outputs that want the same of a tensor share one encoding.
    std::shared_ptr<const TensorJob> jobFor(size_t index) const {
        const gguf::Tensor& tensor = source_.tensors()[index];
        std::vector<Encoding> encodings;
        std::vector<size_t> encodingOf;
        for (const Target& target : targets_) {
            const quant::Type type = target.plan.tensors[index].type;
            const Encoding wanted = {type,
                                     type == tensor.type->type ? nullptr : importanceOf(target.plan, tensor)};
            encodingOf.push_back(std::ranges::find(encodings, wanted) - encodings.begin());
            if (encodingOf.back() == encodings.size()) encodings.push_back(wanted);
        }
        return std::make_shared<TensorJob>(
            TensorJob{index, Transcoder(source_, tensor, encodings), std::move(encodingOf)});
    }

    bool start(Slot& slot) {
        if (nextTensor_ == source_.tensors().size()) return false;
        if (nextWeight_ == 0) job_ = jobFor(nextTensor_);
        const uint64_t weights = source_.tensors()[nextTensor_].elements();
        slot.job = job_;
        slot.piece.first = nextWeight_;
        slot.piece.count = std::min(job_->transcoder.pieceWeights(), weights - nextWeight_);
        nextWeight_ += slot.piece.count;
        if (nextWeight_ == weights) {
            nextWeight_ = 0;
            ++nextTensor_;
        }
        return true;
    }

    void finish(const Slot& slot) {
        const Piece& piece = slot.piece;
        const gguf::Tensor& tensor = source_.tensors()[slot.job->index];
        const bool isLast = piece.first + piece.count == tensor.elements();
        for (const auto& [target, encoding] : std::views::zip(targets_, slot.job->encodingOf)) {
            const Piece::Result& result = piece.results[encoding];
            OutputFile& file = target.file;
            file.write(result.bytes.data(), result.bytes.size());
            if (isLast)
                file.write(std::string(roundUp(file.written(), target.alignment) - file.written(), '\0'));
            if (!target.plan.tensors[slot.job->index].quantizable()) continue;
            target.squares += piece.squares;
            target.squaredErrors += result.squaredErrors;
        }
        release(tensor, tensor.type->bytesFor(piece.first + piece.count));
        doneWeights_ += piece.count;
        progress_.update(stage_, doneWeights_, totalWeights_);
    }

    /// Checks that what was read has not changed, and takes it out of our memory.
    void release(const gguf::Tensor& tensor, uint64_t bytesRead) {
        if (bytesRead < tensor.bytes && bytesRead - released_ < releaseBytes) return;
        const MappedFile& mapping = *source_.shard(tensor.shard).mapping;
        mapping.stream(source_.data(tensor).subspan(released_, bytesRead - released_), [](auto) {});
        released_ = bytesRead < tensor.bytes ? bytesRead : 0;
    }

    const gguf::File& source_;
    const Progress& progress_;
    std::string stage_;
    OutputSet set_;
    std::vector<Target> targets_;
    std::vector<Slot> slots_;
    uint64_t totalWeights_ = 0;

    // Of start().
    std::shared_ptr<const TensorJob> job_;
    size_t nextTensor_ = 0;
    uint64_t nextWeight_ = 0;

    // Of finish().
    uint64_t doneWeights_ = 0;
    uint64_t released_ = 0;  ///< Of the current tensor's bytes.
};

}  // namespace

std::vector<Written> writePlans(const gguf::File& source, const std::vector<Output>& outputs, int threads,
                                const Progress& progress) {
    checkOutputs(source, outputs);
    integrity::verifySegments(gguf::sourcesOf(source), progress);
    return Pass(source, outputs, progress)
        .run(threads > 0 ? std::min(threads, availableThreads()) : usableCores());
}

}  // namespace qs::quantize

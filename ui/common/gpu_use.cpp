#include "common/gpu_use.h"

namespace qs::ui {

const GpuUse::Tensors* GpuUse::tensorsOf(const ModelPtr& model) const {
    return model && model == tensors_.model ? &tensors_ : nullptr;
}

void GpuUse::setTensors(Tensors tensors) {
    if (tensors == tensors_) return;
    tensors_ = std::move(tensors);
    emit tensorsChanged();
}

void GpuUse::setVram(const std::optional<Vram>& vram) {
    if (std::exchange(vram_, vram) != vram) emit vramChanged();
}

}  // namespace qs::ui

#pragma once

#include <QObject>
#include <optional>
#include <vector>

#include "common/model.h"

namespace qs::ui {

/// What the Chat page puts on a GPU, for the rest of the window.
class GpuUse : public QObject {
    Q_OBJECT
public:
    struct Tensors {
        ModelPtr model;
        std::vector<bool> onGpu;  ///< In the file's order.
        bool loaded = false;      ///< Or else only planned.
        bool operator==(const Tensors&) const = default;
    };
    struct Vram {
        uint64_t used = 0;
        uint64_t total = 0;  ///< 0 where it is a part of RAM.
        bool operator==(const Vram&) const = default;
    };

    /// Null until there is a plan for this model.
    const Tensors* tensorsOf(const ModelPtr& model) const;
    void setTensors(Tensors tensors);
    /// Empty unless a GPU is in use.
    const std::optional<Vram>& vram() const { return vram_; }
    void setVram(const std::optional<Vram>& vram);

signals:
    void tensorsChanged();
    void vramChanged();

private:
    Tensors tensors_;
    std::optional<Vram> vram_;
};

}  // namespace qs::ui

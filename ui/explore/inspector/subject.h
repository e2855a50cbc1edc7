#pragma once

#include "common/model.h"

namespace qs::ui {

/// A tensor, with the model that keeps it alive while jobs read it. False when there is nothing to read.
struct Subject {
    ModelPtr model;
    int index = -1;

    explicit operator bool() const { return model != nullptr; }
    bool operator==(const Subject&) const = default;
    const gguf::File& file() const { return *model->file; }
    const gguf::Tensor& tensor() const { return file().tensors()[index]; }
};

}  // namespace qs::ui

#pragma once

#include <QString>
#include <memory>

#include "gguf/structure.h"
#include "gguf/summary.h"

namespace qs::ui {

/// An open file. Immutable, so pages and jobs share it.
struct Model {
    std::shared_ptr<const gguf::File> file;
    gguf::Summary summary;
    gguf::Structure structure;
    QString path;  ///< Absolute, with links resolved; the first shard's for a set.
    QString fileName;
};

using ModelPtr = std::shared_ptr<const Model>;

ModelPtr modelOf(const std::shared_ptr<const gguf::File>& file);

}  // namespace qs::ui

#pragma once

#include <QStringList>

#include "common/model.h"
#include "quantize/plan.h"

namespace qs::ui {

/// What the Quantize page works from. Immutable, so tools and jobs share it.
struct Source {
    enum class Kind : uint8_t {
        File,        ///< A GGUF file, or a set of shards.
        Package,     ///< A manifest and its segments.
        Checkpoint,  ///< A Hugging Face model.
        Folder,      ///< Any other folder, which can only be packed.
    };

    Kind kind = Kind::File;
    std::filesystem::path path = {};
    QString name = {};
    /// Null for a Folder. A checkpoint's has the header that converting will give, and weights of zero.
    ModelPtr model = {};
    QStringList notes = {};  ///< What converting leaves out or changes.
    quant::Type convertsTo = quant::Type::F16;
    std::filesystem::path convertedFrom = {};  ///< Of a file that was just made from a checkpoint.

    // The outputs' place and names, unless the user chooses others.
    std::filesystem::path outputFolder = {};
    QString baseName = {};  ///< "model"
    QString fullName = {};  ///< "model-Q8_0"

    bool isFolder() const { return kind == Kind::Checkpoint || kind == Kind::Folder; }
};

using SourcePtr = std::shared_ptr<const Source>;

// These read the disk, and throw an Error that says why something cannot be a source.

/// A file of a checkpoint stands for its folder, and a package's folder for its manifest.
SourcePtr openSource(const std::filesystem::path& path, const Progress& progress);
/// Without a type, it converts to the one that loses nothing.
SourcePtr openCheckpoint(const std::filesystem::path& folder, std::optional<quant::Type> type,
                         const Progress& progress);
Source sourceOf(const ModelPtr& model);

}  // namespace qs::ui

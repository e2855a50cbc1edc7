#pragma once

#include <QCoreApplication>

#include "analysis/statistics.h"
#include "common/gpu_use.h"
#include "explore/map/legend.h"

namespace qs::ui {

class ShownImportance;

enum class ColourBy : uint8_t { Type, Size, Spread, Outliers, Device, Importance };

/// For Summary::byType, up to Legend::mostEntries. Types of the same bits share a colour, so the rarer ones
/// are marked.
std::vector<Fill> typeFills(const gguf::Summary& summary);

/// A fill for each of a file's tensors, and what the fills mean.
struct Colouring {
    Q_DECLARE_TR_FUNCTIONS(Colouring)
public:
    /// `placed` is null where there is no plan yet, and `importance` where there is no matrix.
    Colouring(const Model& model, const analysis::ModelStatistics& statistics, ColourBy by,
              const GpuUse::Tensors* placed, const ShownImportance* importance = nullptr);

    std::vector<Fill> fills;
    std::vector<Legend::Entry> colours;
    std::vector<Legend::Entry> marks;  ///< Those in use.
};

}  // namespace qs::ui

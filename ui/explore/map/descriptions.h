#pragma once

#include <QCoreApplication>

#include "analysis/statistics.h"
#include "common/model.h"

namespace qs::ui {

/// The overview's facts in words, as plain text.
class Descriptions {
    Q_DECLARE_TR_FUNCTIONS(Descriptions)
public:
    /// What the window's header does not already say.
    static QString ofModel(const Model& model);
    /// Explains the terms of ofModel().
    static QString ofTerms(const gguf::Summary& summary);
    static QString ofShare(const gguf::Share& share, uint64_t allBytes);
    static QString ofTensors(const Model& model, const analysis::ModelStatistics& statistics,
                             const std::vector<int>& tensors);

private:
    static QString ofTensor(const gguf::Tensor& tensor, const std::optional<analysis::Statistics>& measured);
    static QString tensorCount(uint64_t count);
};

}  // namespace qs::ui

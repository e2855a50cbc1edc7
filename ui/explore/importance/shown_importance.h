#pragma once

#include <QCoreApplication>

#include "common/model.h"
#include "quantize/importance_profile.h"

namespace qs::ui {

struct LoadedMatrix {
    quantize::Importance importance;
    QString path;
};

/// A matrix laid over the tensors of one file. Immutable, so views and jobs share it.
class ShownImportance {
    Q_DECLARE_TR_FUNCTIONS(ShownImportance)
public:
    ShownImportance(std::shared_ptr<const LoadedMatrix> matrix, const gguf::File& file);

    const std::shared_ptr<const LoadedMatrix>& matrix() const { return matrix_; }
    /// By the tensor's index in the file; null where the matrix has nothing.
    const quantize::ImportanceProfile* of(int tensor) const;

    /// Where it came from and what it covers, a line for each fact.
    QStringList facts() const;
    /// "Mean 0.123 · top 1% hold 45 %".
    static QString describe(const quantize::ImportanceProfile& profile);
    static QString shareText(double share);
    static QString explanation();

private:
    std::shared_ptr<const LoadedMatrix> matrix_;
    std::vector<std::optional<quantize::ImportanceProfile>> profiles_;
};

using ShownImportancePtr = std::shared_ptr<const ShownImportance>;

}  // namespace qs::ui

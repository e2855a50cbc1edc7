#pragma once

#include <QSpinBox>
#include <optional>

#include "explore/inspector/subject.h"

namespace qs::ui {

/// Chooses one expert or slice of a tensor, or all. Hidden for a tensor that is one matrix.
class MatrixPicker : public QSpinBox {
    Q_OBJECT
public:
    explicit MatrixPicker(const QString& accessibleName);

    /// Chooses all, and emits nothing.
    void offer(const Subject& subject, uint64_t matrices);
    /// Empty for all.
    std::optional<int> chosen() const;
};

}  // namespace qs::ui

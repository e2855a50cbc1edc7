#pragma once

#include <QWidget>

#include "runtime/context_options.h"

class QVBoxLayout;

namespace qs::ui {

/// The LoRA adapters that are applied to the model, each with its scale.
class AdapterList : public QWidget {
    Q_OBJECT
public:
    AdapterList();

    /// No signal is sent. New ones are looked for in `folder`.
    void setAdapters(const std::vector<runtime::AdapterChoice>& adapters, const QString& folder);

signals:
    void chosen(const std::vector<qs::runtime::AdapterChoice>& adapters);

private:
    void askForOne();
    QWidget* makeEntry(size_t index);

    std::vector<runtime::AdapterChoice> adapters_;
    QString folder_;
    QVBoxLayout* entries_;
};

}  // namespace qs::ui

#pragma once

#include <QComboBox>

#include "runtime/machine.h"

namespace qs::ui {

/// The CPU and each Vulkan device. Those that cannot be used say why. An empty index stands for the CPU.
class DevicePicker : public QComboBox {
    Q_OBJECT
public:
    DevicePicker();

    /// No signal is sent.
    void setMachine(const runtime::Machine& machine, std::optional<int> chosen);

signals:
    void picked(std::optional<int> index);

private:
    void setEntry(int row, const QString& caption, const QString& help, const QVariant& device, bool usable);
};

}  // namespace qs::ui

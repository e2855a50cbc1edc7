#include "chat/budget/device_picker.h"

#include <QAbstractItemView>
#include <QStandardItemModel>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

QString captionOf(const vulkan::DeviceInfo& device) {
    const QString name = shortened(fromUtf8(device.name), 60).simplified();
    if (!device.unusable.empty())
        return DevicePicker::tr("%1: %2").arg(name, shortened(fromUtf8(device.unusable), 120));
    if (device.type == vulkan::DeviceType::Software) return DevicePicker::tr("Software: %1").arg(name);
    const QString size = bytesText(device.memory().size);
    return (device.sharesRam() ? DevicePicker::tr("%1, %2 shared") : DevicePicker::tr("%1, %2"))
        .arg(name, size);
}

QString helpFor(const vulkan::DeviceInfo& device) {
    QStringList lines{fromUtf8(device.name), fromUtf8(device.driver)};
    lines << (device.unusable.empty()
                  ? DevicePicker::tr("Kernel path: %1").arg(fromUtf8(vulkan::pathName(device.features.path)))
                  : fromUtf8(device.unusable));
    if (!device.pathNote.empty()) lines << fromUtf8(device.pathNote);
    if (device.type == vulkan::DeviceType::Software)
        lines << DevicePicker::tr("It imitates a GPU on the CPU, and is slower than the CPU itself.");
    return lines.join(u'\n');
}

}  // namespace

DevicePicker::DevicePicker() {
    setAccessibleName(tr("Device"));
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    setPlaceholderText(tr("Looking for GPUs…"));
    ignoreWheel(this);
    connect(this, &QComboBox::activated, this, [this] {
        emit picked(currentData().isValid() ? std::optional(currentData().toInt()) : std::nullopt);
    });
}

void DevicePicker::setMachine(const runtime::Machine& machine, std::optional<int> chosen) {
    if (view()->isVisible()) return;
    int rows = 0;
    setEntry(rows++, machine.ram.total > 0 ? tr("CPU, %1").arg(bytesText(machine.ram.total)) : tr("CPU"),
             tr("Runs the whole model on the processor, from RAM."), {}, true);
    for (const vulkan::DeviceInfo& device : machine.devices)
        setEntry(rows++, captionOf(device), helpFor(device), device.index, device.unusable.empty());
    if (machine.devices.empty()) setEntry(rows++, tr("No GPU"), fromUtf8(machine.whyNoGpu()), {}, false);
    while (count() > rows) removeItem(rows);

    setCurrentIndex(chosen ? findData(*chosen) : 0);
    setPlaceholderText(tr("Choose a device"));
    setToolTip(currentData(Qt::ToolTipRole).toString());
    view()->setMinimumWidth(view()->sizeHintForColumn(0) + gap);
}

void DevicePicker::setEntry(int row, const QString& caption, const QString& help, const QVariant& device,
                            bool usable) {
    if (row == count()) addItem(caption);
    QStandardItem* item = static_cast<QStandardItemModel*>(model())->item(row);
    item->setText(caption);
    item->setToolTip(plainToolTip(help));
    item->setData(device, Qt::UserRole);
    item->setEnabled(usable);
}

}  // namespace qs::ui

#pragma once

#include <QComboBox>
#include <QSlider>

#include "chat/chat_session.h"
#include "support/gpu.h"
#include "ui/window_driver.h"

namespace qs::test {

constexpr uint64_t mebibyte = 1 << 20;
constexpr uint64_t gibibyte = 1 << 30;
/// The software device compiles its shaders slowly.
constexpr int patience = 120'000;

/// The test device as a card with other heaps, so that what is planned for it can really be loaded.
inline vulkan::DeviceInfo card(uint64_t size, uint64_t free,
                               vulkan::DeviceType type = vulkan::DeviceType::Discrete) {
    vulkan::DeviceInfo device = testDevice();
    device.name = "Example GPU";
    device.type = type;
    device.heaps = {{.size = size, .free = free, .deviceLocal = true}};
    device.reportsUse = true;
    return device;
}

/// The window with the things that a user does to the Budget panel.
struct BudgetDriver : WindowDriver {
    void setMachine(const std::vector<vulkan::DeviceInfo>& devices,
                    uint64_t availableRam = 24 * gibibyte) const {
        MemoryStatus ram;
        ram.total = 32 * gibibyte;
        ram.available = availableRam;
        services->hardware.ram = [ram] { return ram; };
        services->hardware.survey = [=] { return runtime::Machine{ram, devices, "No driver is installed."}; };
    }

    void settle() const { QTRY_VERIFY_WITH_TIMEOUT(idle(), patience); }

    void chatWith(const QString& path) const {
        open(path);
        click("Chat");
        settle();
    }

    void converse(const QString& message) const {
        send(message);
        settle();
    }

    QSlider* layers() const { return findByAccessibleName<QSlider>("GPU layers"); }
    QSlider* context() const { return findByAccessibleName<QSlider>("Context length"); }
    QComboBox* devices() const { return findByAccessibleName<QComboBox>("Device"); }

    void press(QWidget* control, Qt::Key key) const {
        QTest::keyClick(control, key);
        settle();
    }

    /// Presses one of a row of segments.
    void choose(const QString& row, const QString& caption) const {
        for (auto* button : findByAccessibleName<QWidget>(row)->findChildren<QPushButton*>()) {
            if (button->text() == caption) QTest::mouseClick(button, Qt::LeftButton);
        }
        settle();
    }

    /// A cell of the panel's tables, like "Weights, VRAM"; empty if it is not on screen.
    QString figure(const QString& name) const {
        const auto* cell = findByAccessibleName<QLabel>(name);
        return cell && cell->isVisible() ? cell->text() : QString();
    }

    QString verdict() const { return find<QLabel>("budgetVerdict")->text(); }
    QString where() const { return find<QLabel>("whereItRuns")->text(); }
    const runtime::Budget& budget() const { return *window->findChild<ui::Planner*>()->budget(); }
    /// Another one after each load.
    std::shared_ptr<const ui::Running> running() const {
        return window->findChild<ui::ChatSession*>()->running();
    }
};

}  // namespace qs::test

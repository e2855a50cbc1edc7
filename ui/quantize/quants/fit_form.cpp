#include "quantize/quants/fit_form.h"

#include <QLineEdit>
#include <QMenu>
#include <QSlider>
#include <cmath>

#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "quantize/parts.h"
#include "quantize/quants/workbench.h"

namespace qs::ui {
namespace {

constexpr int sliderSteps = 200;

/// The slider is logarithmic, which gives the small sizes, where the choice matters, more of its length.
double logSpan(uint64_t from, uint64_t to) {
    return std::log(static_cast<double>(to) / static_cast<double>(from));
}

}  // namespace

FitForm::FitForm(Workbench& bench)
    : bench_(bench),
      about_(makeParagraph({}, "muted")),
      bySize_(new QWidget),
      size_(new QLineEdit),
      slider_(new QSlider(Qt::Horizontal)),
      smallest_(makeLabel({}, "caption")),
      largest_(makeLabel({}, "caption")),
      byGpu_(new QWidget),
      device_(makeMenuButton({}, [this](QMenu* menu) { fillDeviceMenu(menu); })),
      state_(makeParagraph({}, "caption")) {
    slider_->setAccessibleName(tr("Size to fit"));
    slider_->setRange(0, sliderSteps);
    size_->setAlignment(Qt::AlignRight);
    size_->setFixedWidth(fontMetrics().height() * 7);
    QHBoxLayout* ends = makeRow();
    ends->addWidget(smallest_, 1);
    ends->addWidget(largest_);
    QVBoxLayout* sizes = makeColumn(bySize_, 0, 4);
    addField(sizes, tr("Largest file"), tr("Such as 800 MB or 4.5 GiB."), size_);
    sizes->addWidget(slider_);
    sizes->addLayout(ends);

    QStringList types;
    using enum graph::CacheType;
    for (const graph::CacheType type : {F16, Q8_0, Q4_0}) types << fromUtf8(graph::cacheTypeName(type));
    cache_ = new Segments({}, types);
    QVBoxLayout* gpu = makeColumn(byGpu_, 0, 8);
    addField(gpu, tr("GPU"), tr("What other programs hold on it now is left to them."), device_);
    addField(gpu, tr("KV cache"),
             tr("The model's memory of the conversation. A smaller type leaves more room for the weights."),
             cache_);

    text_ = makeMenuButton({}, [this](QMenu* menu) {
        addTextChoices(menu, this, bench_.order().text.name, [this](const TextSource& text) {
            bench_.change([&](Order& order) {
                order.text = text;
                order.measurement = nullptr;
            });
        });
    });
    QVBoxLayout* column = makeColumn(this, 0, 10);
    column->addWidget(about_);
    column->addWidget(bySize_);
    column->addWidget(byGpu_);
    addField(column, tr("Measure on"),
             tr("A text like those that the model will meet. It stays on this machine."), text_);
    column->addWidget(state_);
    column->addStretch();

    connect(size_, &QLineEdit::textEdited, this,
            [this](const QString& text) { bench_.change([&](Order& order) { order.size = text; }); });
    connect(slider_, &QSlider::valueChanged, this, &FitForm::slide);
    connect(cache_, &Segments::chosenChanged, this, [this](int index) {
        const auto type = static_cast<graph::CacheType>(index);
        bench_.change([type](Order& order) { order.context.cache = {type, type}; });
    });
    connect(&bench, &Workbench::orderChanged, this, &FitForm::refresh);
    connect(&bench, &Workbench::previewsChanged, this, &FitForm::showSize);
}

void FitForm::fillDeviceMenu(QMenu* menu) {
    const Order& order = bench_.order();
    if (!order.machine) return;
    addChoice(menu, tr("The best one"), !order.context.device,
              [this] { bench_.change([](Order& changed) { changed.context.device.reset(); }); });
    for (const vulkan::DeviceInfo& device : order.machine->devices) {
        addChoice(menu,
                  joinFacts({fromUtf8(device.name), tr("%1 free").arg(bytesText(device.memory().free))}),
                  order.context.device == device.index,
                  [this, index = device.index] {
                      bench_.change([index](Order& changed) { changed.context.device = index; });
                  })
            ->setEnabled(device.unusable.empty());
    }
}

void FitForm::slide(int position) {
    const quantize::FitRange range = bench_.previews().range;
    // From a little above the smallest, which the size as it is written could otherwise fall short of.
    const uint64_t least = range.smallest + range.smallest / 100;
    const double bytes =
        static_cast<double>(least) * std::exp(logSpan(least, range.largest) * position / sliderSteps);
    size_->setText(bytesText(static_cast<uint64_t>(bytes)));
    bench_.change([this](Order& order) { order.size = size_->text(); });
}

void FitForm::showSize() {
    const Previews& previews = bench_.previews();
    const auto [smallest, largest] = previews.range;
    slider_->setEnabled(largest > smallest);
    smallest_->setText(largest > 0 ? bytesText(smallest) : QString());
    largest_->setText(largest > 0 ? bytesText(largest) : QString());
    if (previews.fitBytes == 0) return;
    if (!bench_.order().size) size_->setText(bytesText(previews.fitBytes));
    if (largest <= smallest || slider_->hasFocus() || slider_->isSliderDown()) return;
    const QSignalBlocker quiet(slider_);
    slider_->setValue(
        qRound(sliderSteps * logSpan(smallest, previews.fitBytes) / logSpan(smallest, largest)));
}

void FitForm::refresh() {
    const Order& order = bench_.order();
    const bool forGpu = order.goal == Order::Goal::Gpu;
    bySize_->setVisible(!forGpu);
    byGpu_->setVisible(forGpu);
    about_->setText(forGpu
                        ? tr("The best model that runs wholly on the GPU with this context.")
                        : tr("The best model that is no larger than this. It starts at the size of Q4_K_M."));
    QString device = order.machine ? tr("None") : tr("Looking…");
    if (order.machine) {
        const auto& devices = order.machine->devices;
        const auto chosen =
            std::ranges::find(devices, order.context.device.value_or(-1), &vulkan::DeviceInfo::index);
        if (const vulkan::DeviceInfo* used = chosen != devices.end() ? &*chosen : order.machine->choose())
            device = fromUtf8(used->name);
    }
    device_->setText(plainCaption(shortened(device, 26)));
    text_->setText(plainCaption(shortened(order.text.name, 24)));
    state_->setText(order.measurement
                        ? tr("Measured. The plan now follows any target at once.")
                        : tr("Measuring is done once, for any target. It runs the model many times, "
                             "so a large one takes a long while."));
}

}  // namespace qs::ui

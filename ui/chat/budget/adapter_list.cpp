#include "chat/budget/adapter_list.h"

#include <QDoubleSpinBox>

#include "common/texts.h"
#include "common/widgets.h"

namespace qs::ui {

AdapterList::AdapterList() : entries_(makeColumn(nullptr, 0, 4)) {
    QPushButton* add = makeButton(tr("Add adapter…"), "small");
    add->setToolTip(plainToolTip(
        tr("A LoRA adapter is a small GGUF file that changes how the model it was trained on writes.")));
    connect(add, &QPushButton::clicked, this, &AdapterList::askForOne);
    QHBoxLayout* top = makeRow();
    top->addWidget(makeLine(tr("LoRA")), 1);
    top->addWidget(add);
    QVBoxLayout* column = makeColumn(this, 0, 4);
    column->addLayout(top);
    column->addLayout(entries_);
}

void AdapterList::setAdapters(const std::vector<runtime::AdapterChoice>& adapters, const QString& folder) {
    folder_ = folder;
    if (adapters == adapters_) return;
    adapters_ = adapters;
    while (const std::unique_ptr<QLayoutItem> item{entries_->takeAt(0)}) {
        item->widget()->hide();
        // Its own button may be what asked for this.
        item->widget()->deleteLater();
    }
    for (size_t index = 0; index < adapters_.size(); ++index) entries_->addWidget(makeEntry(index));
}

void AdapterList::askForOne() {
    askForFiles(this, tr("Add a LoRA adapter"), folder_, false, [this](const QStringList& paths) {
        std::vector<runtime::AdapterChoice> more = adapters_;
        more.push_back({paths.front().toStdString()});
        emit chosen(more);
    });
}

QWidget* AdapterList::makeEntry(size_t index) {
    const QString name = fromUtf8(adapters_[index].path.filename().string());
    auto* scale = new QDoubleSpinBox;
    scale->setAccessibleName(tr("Scale of %1").arg(name));
    scale->setToolTip(
        plainToolTip(tr("How much of the adapter's change is applied. 1 is as it was trained.")));
    scale->setButtonSymbols(QAbstractSpinBox::NoButtons);
    scale->setRange(-10, 10);
    scale->setSingleStep(0.1);
    scale->setKeyboardTracking(false);
    scale->setValue(adapters_[index].scale);
    ignoreWheel(scale);
    connect(scale, &QDoubleSpinBox::valueChanged, this, [this, index](double value) {
        adapters_[index].scale = static_cast<float>(value);
        emit chosen(std::vector(adapters_));
    });
    QPushButton* remove = makeButton(tr("Remove"), "small");
    remove->setAccessibleName(tr("Remove %1").arg(name));
    connect(remove, &QPushButton::clicked, this, [this, index] {
        std::vector<runtime::AdapterChoice> fewer = adapters_;
        fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(index));
        emit chosen(fewer);
    });

    auto* entry = new QWidget;
    QHBoxLayout* row = makeRow(entry, 0, 6);
    row->addWidget(makeLine(name, "muted"), 1);
    row->addWidget(scale);
    row->addWidget(remove);
    return entry;
}

}  // namespace qs::ui

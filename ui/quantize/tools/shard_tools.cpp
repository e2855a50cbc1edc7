#include "quantize/tools/shard_tools.h"

#include <QCheckBox>
#include <QLineEdit>
#include <QSpinBox>
#include <ranges>

#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "gguf/shard.h"
#include "package/shards.h"
#include "quantize/parts.h"

namespace qs::ui {

SplitTool::SplitTool()
    : PlanTool(
          tr("Split into shards"),
          tr("Shards are GGUF files that each hold some of the tensors. llama.cpp and Quantscope open the "
             "set through the first."),
          tr("Shards"), {tr("File"), tr("Tensors"), tr("Size")}),
      limit_(new Segments({}, {tr("Size"), tr("Tensors")})),
      size_(new QLineEdit),
      tensors_(new QSpinBox),
      metadataAlone_(new QCheckBox(tr("Only metadata in the first shard"))) {
    tensors_->setRange(1, 1'000'000);
    tensors_->setValue(package::defaultShardTensors);
    tensors_->setButtonSymbols(QSpinBox::NoButtons);
    metadataAlone_->setToolTip(
        plainToolTip(tr("A later change to the name or the template then replaces only one small file.")));
    addField(form(), tr("Limit by"), tr("What ends a shard."), limit_);
    QWidget* bySize = addField(form(), tr("Largest shard"), tr("Such as 500 MB or 4 GiB."), size_);
    QWidget* byTensors =
        addField(form(), tr("Tensors in a shard"), tr("The last shard takes the rest."), tensors_);
    byTensors->hide();
    form()->addWidget(metadataAlone_);
    form()->addStretch();

    connect(limit_, &Segments::chosenChanged, this, [this, bySize, byTensors](int index) {
        bySize->setVisible(index == 0);
        byTensors->setVisible(index == 1);
        emit changed();
    });
    connect(size_, &QLineEdit::textEdited, this, &Tool::changed);
    connect(tensors_, &QSpinBox::valueChanged, this, &Tool::changed);
    connect(metadataAlone_, &QCheckBox::toggled, this, &Tool::changed);
}

/// Until the user types a size, it is one that gives a few shards.
void SplitTool::setSource(const SourcePtr& source) {
    PlanTool::setSource(source);
    if (size_->isModified()) return;
    const gguf::File& file = *source->model->file;
    uint64_t bytes = file.fileBytes() / 3;
    for (const gguf::Tensor& tensor : file.tensors())
        bytes = std::max(bytes, tensor.bytes + file.shard(0).dataStart);
    size_->setText(bytesText(bytes + bytes / 8));
}

TaskMaker SplitTool::taskMaker() {
    return [from = source(), bySize = limit_->chosen() == 0, size = size_->text(),
            tensors = tensors_->value(),
            alone = metadataAlone_->isChecked()](const Destination& destination) {
        package::SplitOptions options{.metadataAlone = alone, .existing = package::Existing::Replace};
        if (bySize) {
            options.maxBytes = sizeIn(size);
        } else {
            options.maxTensors = tensors;
        }
        const package::SplitPlan plan = package::planSplit(from->model->file, destination.file(), options);
        Task task{.files = plan.shards,
                  .summary = tr("%1 shards").arg(numberText(std::ssize(plan.shards))),
                  .notes = textsOf(plan.notes)};
        for (const auto& [shard, count] : std::views::zip(plan.shards, plan.tensors)) {
            task.rows << QStringList{fromPath(shard.path.filename()), numberText(static_cast<qint64>(count)),
                                     bytesText(shard.bytes)};
        }
        const Made made =
            copyOf(*from, plan.shards.front().path, package::totalBytes(plan.shards), task.summary);
        task.steps = {{tr("Split"), [plan, made](const Progress& progress) {
                           package::writeSplit(plan, progress);
                           return StepResult{{made}};
                       }}};
        return task;
    };
}

MergeTool::MergeTool()
    : PlanTool(tr("Merge shards"), tr("Writes the whole set as one GGUF file. The shards stay as they are."),
               tr("Shards to merge"), {tr("File"), tr("Size")}) {
    form()->addStretch();
}

QString MergeTool::refusal(const Source& source) const {
    if (!source.isFolder() && source.model->file->metadata().find("split.count") &&
        (source.model->file->shardPaths().size() > 1 || !source.model->file->problems().empty()))
        return {};
    return tr(
        "Merging makes one file of a set of shards, which are named like model-00001-of-00003.gguf. "
        "Choose any of them as the source.");
}

TaskMaker MergeTool::taskMaker() {
    return [from = source()](const Destination& destination) {
        const gguf::File& file = *from->model->file;
        const package::MergePlan plan = package::planMerge(from->model->file);
        const Made made = copyOf(*from, destination.file(), plan.bytes, tr("merged"));
        Task task{.files = {{made.path, made.bytes}},
                  .summary = tr("%1 shards").arg(numberText(static_cast<qint64>(plan.shards))),
                  .notes = textsOf(plan.notes)};
        for (size_t index = 0; index < plan.shards; ++index) {
            const gguf::Shard& shard = file.shard(index);
            task.rows << QStringList{fromUtf8(shard.fileName()), bytesText(shard.mapping->bytes().size())};
        }
        task.steps = {{tr("Merge"), [plan, made](const Progress& progress) {
                           package::writeMerge(plan, made.path, progress);
                           return StepResult{{made}};
                       }}};
        return task;
    };
}

}  // namespace qs::ui

#include "quantize/tools/package_tools.h"

#include <QCheckBox>
#include <QFileInfo>
#include <QLineEdit>
#include <ranges>

#include "common/texts.h"
#include "common/widgets.h"
#include "gguf/shard.h"
#include "package/pack.h"
#include "quantize/parts.h"

namespace qs::ui {

PackTool::PackTool()
    : PlanTool(tr("Pack into segments"),
               tr("For places that limit a file's size. A manifest lists each segment with its SHA-256, and "
                  "opens here like a GGUF file, without joining."),
               tr("Segments"), {tr("Segment"), tr("Part"), tr("From byte"), tr("Size")}),
      size_(new QLineEdit(u"%1 MB"_qs.arg(package::defaultSegmentBytes / 1'000'000))),
      modelId_(new QLineEdit),
      projectors_(new QCheckBox(tr("Take the model's projectors along"))),
      companionNames_(makeParagraph({}, "caption")),
      clear_(makeButton(tr("Remove them"), "small")) {
    modelId_->setPlaceholderText(tr("The model's name"));
    projectors_->setChecked(true);
    projectors_->setToolTip(
        plainToolTip(tr("A projector (mmproj) lets a model see images. Those in the model's folder are found "
                        "by themselves.")));
    QPushButton* add = makeButton(tr("Add companions…"), "small");
    add->setToolTip(
        plainToolTip(tr("Other files that go into the same package, such as a projector or an adapter.")));

    addField(form(), tr("Largest segment"), tr("Such as 240 MB or 2 GiB."), size_);
    addField(form(), tr("Model id"), tr("What the manifest calls the package."), modelId_);
    form()->addWidget(projectors_);
    QHBoxLayout* buttons = makeRow(nullptr, 0, 6);
    buttons->addWidget(add);
    buttons->addWidget(clear_);
    buttons->addStretch();
    form()->addLayout(buttons);
    form()->addWidget(companionNames_);
    form()->addStretch();

    connect(size_, &QLineEdit::textEdited, this, &Tool::changed);
    connect(modelId_, &QLineEdit::textEdited, this, &Tool::changed);
    connect(projectors_, &QCheckBox::toggled, this, &Tool::changed);
    connect(clear_, &QPushButton::clicked, this, [this] { setCompanions({}); });
    connect(add, &QPushButton::clicked, this, [this] {
        askForFiles(this, tr("Add companions"), fromPath(source()->path.parent_path()), true,
                    [this](const QStringList& paths) { setCompanions(companions_ + paths); });
    });
}

QString PackTool::refusal(const Source& source) const {
    return source.kind == Source::Kind::Checkpoint ? PlanTool::refusal(source) : QString();
}

void PackTool::setSource(const SourcePtr& source) {
    PlanTool::setSource(source);
    modelId_->clear();
    projectors_->setVisible(!source->isFolder());
    setCompanions({});
}

QString PackTool::suggestedName() const {
    return source()->fullName + u"-package"_qs;
}

void PackTool::setCompanions(const QStringList& paths) {
    companions_ = paths;
    companions_.removeDuplicates();
    QStringList names;
    for (const QString& path : companions_) names << QFileInfo(path).fileName();
    companionNames_->setText(shortened(joinFacts(names), 400));
    clear_->setVisible(!names.isEmpty());
    emit changed();
}

TaskMaker PackTool::taskMaker() {
    package::PackOptions chosen{.findCompanions = projectors_->isChecked(),
                                .modelId = modelId_->text().trimmed().toStdString(),
                                .existing = package::Existing::Replace};
    for (const QString& path : companions_) chosen.companions.push_back(toPath(path));
    return [from = source(), chosen, size = size_->text()](const Destination& destination) {
        package::PackOptions options = chosen;
        options.segmentBytes = sizeIn(size);
        const package::PackPlan plan =
            package::planPack(from->path, destination.folder / destination.name, options);
        Task task{.files = plan.outputs, .notes = textsOf(plan.notes)};
        for (const gguf::PackedFile& file : plan.manifest.files) {
            qint64 number = 0;
            for (const gguf::Segment& segment : file.segments) {
                task.rows << QStringList{
                    fromUtf8(segment.file),
                    tr("%1 of %2").arg(numberText(++number), numberText(std::ssize(file.segments))),
                    numberText(static_cast<qint64>(segment.offset)), bytesText(segment.length)};
            }
        }
        const QString segments =
            task.rows.size() == 1 ? tr("1 segment") : tr("%1 segments").arg(numberText(task.rows.size()));
        task.summary = joinFacts({fromUtf8(plan.manifest.modelId), segments});
        const Made made = copyOf(*from, plan.outputs.back().path, package::totalBytes(plan.outputs),
                                 joinFacts({segments, tr("verified")}));
        task.steps = {{tr("Pack and verify"), [plan, made](const Progress& progress) {
                           package::writePack(plan, progress);
                           return StepResult{{made}};
                       }}};
        return task;
    };
}

JoinTool::JoinTool()
    : PlanTool(
          tr("Join a package"),
          tr("Restores the original files, byte for byte, for programs that cannot open a manifest. Every "
             "segment is checked against its SHA-256 on the way."),
          tr("Packed files"), {tr("File"), tr("Segments"), tr("Size")}) {
    form()->addStretch();
}

QString JoinTool::refusal(const Source& source) const {
    if (source.kind == Source::Kind::Package) return {};
    return tr(
        "Joining restores the files that were packed into segments. Choose the package's manifest.json "
        "as the source.");
}

QString JoinTool::suggestedName() const {
    return QFileInfo(source()->name).completeBaseName();
}

TaskMaker JoinTool::taskMaker() {
    return [from = source()](const Destination& destination) {
        // One file takes the name, and several a folder of that name.
        const std::filesystem::path folder = destination.folder / destination.name;
        const bool isOneFile = from->model->file->shard(0).package->manifest.files.size() == 1;
        const package::JoinPlan plan = package::planJoin(
            from->path, isOneFile ? destination.file() : folder / "", package::Existing::Replace);
        Task task{.files = plan.outputs, .notes = textsOf(plan.notes)};
        std::vector<Made> made;
        for (const auto& [source, output] : std::views::zip(plan.sources, plan.outputs)) {
            const gguf::PackedFile& file = *source.packed;
            task.rows << QStringList{fromUtf8(file.name), numberText(std::ssize(file.segments)),
                                     bytesText(file.length)};
            if (file.kind == "shard" && !made.empty()) made.back().bytes += file.length;
            if (file.kind == "shard" || file.kind == "other") continue;
            made.push_back({output.path, file.length, tr("joined and verified"), file.kind == "model"});
        }
        task.steps = {{tr("Join and verify"), [plan, made](const Progress& progress) {
                           package::writeJoin(plan, progress);
                           return StepResult{made};
                       }}};
        return task;
    };
}

}  // namespace qs::ui

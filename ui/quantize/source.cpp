#include "quantize/source.h"

#include <QDirIterator>
#include <QRegularExpression>
#include <QTemporaryFile>
#include <algorithm>

#include "base/system.h"
#include "common/texts.h"
#include "convert/convert.h"
#include "gguf/manifest.h"
#include "gguf/shard.h"
#include "gguf/writer.h"
#include "quantize/write.h"

namespace qs::ui {
namespace {

namespace fs = std::filesystem;

/// The folder that holds `path`, unless it is read-only or the store of Ollama or Hugging Face, which tidy
/// away what they do not know.
fs::path folderBeside(const fs::path& path) {
    const fs::path folder = fs::absolute(path).lexically_normal().parent_path();
    const bool isStore = folder.filename() == "blobs" || std::ranges::contains(folder, fs::path("snapshots"));
    return !isStore && QFileInfo(fromPath(folder)).isWritable() ? folder : homeFolder();
}

void nameOutputs(Source& source, const std::string& fileName) {
    static const QRegularExpression ending(uR"((-\d{5}-of-\d{5})?\.gguf$)"_qs,
                                           QRegularExpression::CaseInsensitiveOption);
    source.fullName = fromUtf8(fileName).remove(ending);
    source.baseName = fromPath(quantize::pathFor(fileName, {}).stem()).chopped(1);
}

/// Maps, budgets and plans all go by a gguf::File. This one is a header before a hole, and has no name.
std::shared_ptr<const gguf::File> standInFor(const convert::Plan& plan) {
    gguf::Writer layout(plan.metadata);
    for (const gguf::Tensor& tensor : plan.tensors)
        layout.addTensor(tensor.name, tensor.shape, tensor.type->type, {});
    const std::string header = layout.header();
    QTemporaryFile file;
    if (!file.open() || file.write(header.data(), std::ssize(header)) < 0 ||
        !file.resize(static_cast<qint64>(layout.fileBytes()))) {
        throw Error("Cannot write a temporary file in {}: {}.", QDir::tempPath().toStdString(),
                    file.errorString().toStdString());
    }
    return gguf::File::open(toPath(file.fileName()));
}

void requireModelsIn(const fs::path& folder, const Progress& progress) {
    for (QDirIterator entry(fromPath(folder), QDir::Files, QDirIterator::Subdirectories); entry.hasNext();) {
        progress.throwIfCancelled();
        if (entry.next().endsWith(u".gguf", Qt::CaseInsensitive)) return;
    }
    throw Error(
        "{} holds no model. Choose a Hugging Face folder, which has a config.json, or one with GGUF files.",
        folder.string());
}

Source folderSource(Source::Kind kind, const fs::path& path) {
    const fs::path folder = fs::canonical(path);
    const QString name = fromPath(folder.filename());
    return {.kind = kind,
            .path = folder,
            .name = name,
            .outputFolder = folderBeside(folder),
            .baseName = name,
            .fullName = name};
}

bool isCheckpoint(const fs::path& folder) {
    std::error_code ignored;
    return fs::exists(folder / "config.json", ignored);
}

}  // namespace

SourcePtr openSource(const fs::path& path, const Progress& progress) {
    const bool isPart = path.filename() == "config.json" || path.extension() == ".safetensors";
    if (isPart && isCheckpoint(path.parent_path())) return openCheckpoint(path.parent_path(), {}, progress);
    if (!QFileInfo(fromPath(path)).isDir())
        return std::make_shared<Source>(sourceOf(modelOf(gguf::File::open(path))));
    if (isCheckpoint(path)) return openCheckpoint(path, {}, progress);
    if (fs::is_regular_file(path / gguf::manifestName))
        return openSource(path / gguf::manifestName, progress);
    requireModelsIn(path, progress);
    return std::make_shared<Source>(folderSource(Source::Kind::Folder, path));
}

SourcePtr openCheckpoint(const fs::path& folder, std::optional<quant::Type> type, const Progress& progress) {
    Source source = folderSource(Source::Kind::Checkpoint, folder);
    convert::Plan plan = convert::planFolder(folder, type.value_or(source.convertsTo), progress);
    if (!type && plan.sourceType != source.convertsTo)
        return openCheckpoint(folder, plan.sourceType, progress);
    source.convertsTo = type.value_or(source.convertsTo);
    source.model = modelOf(standInFor(plan));
    for (const std::string& note : plan.notes) source.notes << fromUtf8(note);
    // In the Hub's cache, the folder is named after a commit.
    if (source.path.parent_path().filename() == "snapshots")
        source.name = fromPath(source.path.parent_path().parent_path().filename()).section(u"--"_qs, -1);
    nameOutputs(source, toPath(source.name).string());
    return std::make_shared<Source>(std::move(source));
}

Source sourceOf(const ModelPtr& model) {
    const fs::path& path = model->file->path();
    const bool isPackage = model->file->shard(0).package != nullptr;
    Source source{.kind = isPackage ? Source::Kind::Package : Source::Kind::File,
                  .path = path,
                  .name = model->fileName,
                  .model = model,
                  .outputFolder = folderBeside(isPackage ? fs::absolute(path).parent_path() : path)};
    nameOutputs(source, model->file->fileName());
    return source;
}

}  // namespace qs::ui

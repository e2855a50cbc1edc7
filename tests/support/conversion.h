#pragma once

#include "convert/convert.h"
#include "gguf/file.h"
#include "support/support.h"
#include "support/tiny_checkpoint.h"

namespace qs::test {

/// Converts a folder with these files and opens the result, whose mapping outlives the temporary file.
inline std::shared_ptr<const gguf::File> converted(const Files& files, quant::Type type = quant::Type::F32) {
    const Scratch scratch;
    convert::convertFolder(writeFiles(scratch / "Tiny", files), scratch / "out.gguf", type);
    return gguf::File::open(scratch / "out.gguf");
}

/// Plans the conversion of a folder with these files.
inline std::vector<std::string> notesOn(const Files& files) {
    const Scratch scratch;
    return convert::planFolder(writeFiles(scratch / "Tiny", files)).notes;
}

/// Empty if there is no such tensor.
inline std::vector<float> valuesOf(const gguf::File& file, std::string_view name) {
    const gguf::Tensor* tensor = file.find(name);
    if (!tensor) return {};
    std::vector<float> values(tensor->elements());
    file.decode(*tensor, 0, values);
    return values;
}

/// `object` with the members of `json` added or replaced.
inline QJsonObject patched(QJsonObject object, const QByteArray& json) {
    const QJsonObject changes = jsonObject(json.constData());
    for (const QString& key : changes.keys()) object[key] = changes[key];
    return object;
}

}  // namespace qs::test

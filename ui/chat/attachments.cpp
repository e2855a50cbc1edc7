#include "chat/attachments.h"

#include <QFileInfo>
#include <QStringDecoder>

#include "base/error.h"
#include "base/mapped_file.h"
#include "common/texts.h"
#include "gguf/manifest.h"

namespace qs::ui {

chats::Attachment readTextFile(const QString& path) {
    const std::string name = QFileInfo(path).fileName().toStdString();
    // Reading a pipe or a device might never end.
    if (!QFileInfo(path).isFile()) throw Error("{} is not a file.", name);
    const std::string bytes = readFile(toPath(path), maxTextFileBytes);
    QStringDecoder decode(QStringConverter::encodingForData(bytes).value_or(QStringConverter::Utf8),
                          QStringConverter::Flag::Stateless);
    QString text = decode(bytes);
    if (decode.hasError() || text.contains(QChar::Null))
        throw Error("{} is not Unicode text. If it is a text in another encoding, save it as UTF-8.", name);
    return {name, text.replace(u"\r\n"_qs, u"\n"_qs).replace(u'\r', u'\n').toStdString()};
}

bool isModelFile(const QString& path) {
    QFile file(path);
    if (path.endsWith(u".gguf", Qt::CaseInsensitive)) return true;
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly)) return false;
    const QByteArray start = file.read(maxTextFileBytes);
    return start.startsWith("GGUF") || gguf::isManifest(start.toStdString());
}

}  // namespace qs::ui

#include "common/saver.h"

#include <QFileDialog>
#include <QRegularExpression>

#include "common/settings.h"
#include "common/texts.h"

namespace qs::ui {
namespace {

constexpr const char* folderKey = "exportFolder";

}  // namespace

Saver::Saver(Jobs& jobs, Settings& settings, QWidget* parent)
    : QObject(parent), jobs_(jobs), settings_(settings), owner_(parent) {}

void Saver::save(const QString& stem, const QString& suffix, const QString& kind, const Write& write) {
    static const QRegularExpression unsafe(uR"(^\.|[^\w.+-])"_qs,
                                           QRegularExpression::UseUnicodePropertiesOption);
    const QString folder = settings_.value(folderKey).toString();
    auto* dialog = new QFileDialog(owner_, tr("Export"), folder.isEmpty() ? QDir::homePath() : folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(u"%1 (*.%2)"_qs.arg(kind, suffix));
    dialog->setDefaultSuffix(suffix);
    dialog->selectFile(stem.left(80).replace(unsafe, u"_"_qs) + u'.' + suffix);
    connect(dialog, &QFileDialog::fileSelected, this,
            [this, write](const QString& path) { start(path, write); });
    dialog->open();
}

void Saver::start(const QString& path, const Write& write) {
    const QFileInfo file(path);
    settings_.setValue(folderKey, file.absolutePath());
    // A lane of its own, as a second export must not cancel the first.
    auto* lane = new JobLane(jobs_);
    lane->setParent(this);
    lane->start(
        tr("Writing %1").arg(file.fileName()),
        [write, output = toPath(path)](const Progress& progress) {
            write(output, progress);
            return true;
        },
        [this, lane, file](bool) {
            lane->deleteLater();
            emit saved(file.fileName());
        },
        [this, lane](const Failure& failure) {
            lane->deleteLater();
            if (failure.kind != Failure::Kind::Cancelled) emit failed(failure.text);
        });
}

}  // namespace qs::ui

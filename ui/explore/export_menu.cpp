#include "explore/export_menu.h"

#include <QBuffer>
#include <QFileInfo>

#include "analysis/npy_export.h"
#include "analysis/table_export.h"
#include "base/output_file.h"
#include "common/saver.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/inspector/inspector.h"
#include "explore/map/overview.h"
#include "explore/table/tensor_table.h"

namespace qs::ui {
namespace {

using Path = std::filesystem::path;

/// At twice the size, so that it stays sharp in a document.
QImage pictureOf(QWidget& widget) {
    QImage image(widget.size().grownBy({gap, gap, gap, gap}) * 2, QImage::Format_RGB32);
    image.setDevicePixelRatio(2);
    image.fill(colour(Token::Card));
    widget.render(&image, {gap, gap}, {}, QWidget::DrawChildren);
    return image;
}

}  // namespace

ExportMenu::ExportMenu(Exploration& exploration, Saver& saver, Overview& overview, TensorTable& table,
                       Inspector& inspector, QWidget* parent)
    : QMenu(tr("&Export"), parent),
      exploration_(exploration),
      saver_(saver),
      tensor_(addAction(tr("Export this &tensor as .npy…"), Qt::CTRL | Qt::Key_E, this,
                        &ExportMenu::exportTensor)),
      selection_(addAction(tr("Export the &selection as .npz…"), Qt::CTRL | Qt::SHIFT | Qt::Key_E, this,
                           &ExportMenu::exportSelection)) {
    table.addActions({tensor_, selection_});
    addAction(tr("Export the table as &CSV…"), this, [this, &table] { exportTable(table.shownTensors()); });
    addAction(tr("Export the &metadata as JSON…"), this, &ExportMenu::exportMetadata);
    addSeparator();

    pictures_.emplace_back(
        addAction(tr("Save the ma&p as PNG…"), this,
                  [this, &overview] { exportPicture(modelStem() + u"-map"_qs, overview.picture()); }),
        &overview);
    const auto addPicture = [&](const QString& caption, const QString& name, Inspector::Part part) {
        QWidget* widget = inspector.part(part);
        pictures_.emplace_back(
            addAction(caption, this, [=, this] { exportPicture(tensorStem() + name, pictureOf(*widget)); }),
            widget);
    };
    addPicture(tr("Save the &histogram as PNG…"), u"-histogram"_qs, Inspector::Part::Histogram);
    addPicture(tr("Save the h&eat map as PNG…"), u"-weights"_qs, Inspector::Part::HeatMap);
    addPicture(tr("Save the &block as PNG…"), u"-block"_qs, Inspector::Part::Block);
    addPicture(tr("Save the &importance as PNG…"), u"-importance"_qs, Inspector::Part::Importance);

    connect(this, &QMenu::aboutToShow, this, &ExportMenu::enableActions);
    connect(&exploration, &Exploration::modelChanged, this, &ExportMenu::enableActions);
    connect(&exploration, &Exploration::selectionChanged, this, &ExportMenu::enableActions);
}

void ExportMenu::enableActions() {
    const int current = exploration_.current();
    tensor_->setEnabled(current >= 0 && exploration_.model()->file->tensors()[current].problem.empty());
    selection_->setEnabled(!exploration_.selection().empty());
    for (const auto& [action, widget] : pictures_) action->setEnabled(widget->isVisible());
}

QString ExportMenu::modelStem() const {
    return QFileInfo(exploration_.model()->fileName).completeBaseName();
}

QString ExportMenu::tensorStem() const {
    return fromUtf8(exploration_.model()->file->tensors()[exploration_.current()].name);
}

void ExportMenu::exportTensor() {
    saver_.save(tensorStem(), u"npy"_qs, tr("NumPy array"),
                [model = exploration_.model(), index = exploration_.current()](const Path& output,
                                                                               const Progress& progress) {
                    analysis::exportNpy(*model->file, model->file->tensors()[index], output, progress);
                });
}

void ExportMenu::exportSelection() {
    saver_.save(modelStem(), u"npz"_qs, tr("NumPy archive"),
                [model = exploration_.model(), tensors = exploration_.selection()](const Path& output,
                                                                                   const Progress& progress) {
                    analysis::exportNpz(*model->file, tensors, output, progress);
                });
}

void ExportMenu::exportTable(const std::vector<int>& tensors) {
    saver_.save(modelStem(), u"csv"_qs, tr("CSV table"),
                [model = exploration_.model(), statistics = exploration_.statistics(), tensors](
                    const Path& output, const Progress& progress) {
                    analysis::exportTable(*model->file, statistics, tensors, output, progress);
                });
}

void ExportMenu::exportMetadata() {
    saver_.save(modelStem(), u"json"_qs, tr("JSON"),
                [model = exploration_.model()](const Path& output, const Progress& progress) {
                    analysis::exportMetadata(*model->file, output, progress);
                });
}

void ExportMenu::exportPicture(const QString& stem, const QImage& picture) {
    saver_.save(stem, u"png"_qs, tr("PNG picture"),
                [model = exploration_.model(), picture](const Path& output, const Progress&) {
                    model->file->refuseToOverwrite(output);
                    QBuffer png;
                    if (!picture.save(&png, "PNG"))
                        throw Error("Cannot make a PNG picture for {}.", output.string());
                    writeFile(output, png.data().toStdString());
                });
}

}  // namespace qs::ui

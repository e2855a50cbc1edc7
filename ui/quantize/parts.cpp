#include "quantize/parts.h"

#include <QCoreApplication>
#include <QFileDialog>

#include "base/error.h"
#include "base/units.h"
#include "common/sign.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "welcome/choice_cards.h"

namespace qs::ui {
namespace {

struct StartView {
    Q_DECLARE_TR_FUNCTIONS(StartView)
};

}  // namespace

QString typeText(quant::Type type) {
    return fromUtf8(quant::info(type).name);
}

QStringList textsOf(const std::vector<std::string>& lines) {
    QStringList texts;
    for (const std::string& line : lines) texts << fromUtf8(line);
    return texts;
}

QWidget* addField(QBoxLayout* column, const QString& caption, const QString& help, QWidget* control) {
    auto* line = new QWidget;
    line->setToolTip(plainToolTip(help));
    control->setAccessibleName(caption);
    control->setAccessibleDescription(help);
    QHBoxLayout* row = makeRow(line);
    row->addWidget(makeLabel(caption), 1);
    row->addWidget(control);
    column->addWidget(line);
    return line;
}

uint64_t sizeIn(const QString& text) {
    if (const std::optional<uint64_t> bytes = parseBytes(text.trimmed().toStdString())) return *bytes;
    throw Error("\"{}\" is not a size. Write it like 240 MB or 4.5 GiB.", shortened(text, 40).toStdString());
}

void askForFolder(QWidget* parent, const QString& title, const QString& folder,
                  const std::function<void(const QString&)>& chosen) {
    auto* dialog = new QFileDialog(parent, title, folder);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::Directory);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, chosen);
    dialog->open();
}

QWidget* makeStartView(const std::function<void()>& chooseFile, const std::function<void()>& chooseFolder) {
    auto* view = new QWidget;
    QHBoxLayout* cards = makeRow();
    const auto offer = [&](const QString& heading, const QString& text, const QString& caption,
                           const std::function<void()>& action) {
        QPushButton* button = makeButton(caption, "primary");
        QObject::connect(button, &QPushButton::clicked, view, action);
        addChoiceCard(cards, heading, makeParagraph(text, "muted"))->addWidget(button, 0, Qt::AlignLeft);
    };
    offer(
        StartView::tr("From a GGUF file"),
        StartView::tr("Quantize it, best from F16 or BF16. Or edit its metadata, split it, merge its shards, "
                      "pack it into segments or join those again."),
        StartView::tr("Choose a file…"), chooseFile);
    offer(StartView::tr("From a Hugging Face folder"),
          StartView::tr("Convert released weights, a config.json with .safetensors files, to GGUF, and "
                        "quantize them on the way. A folder of GGUF models can be packed."),
          StartView::tr("Choose a folder…"), chooseFolder);
    layOutChoices(
        view, new Sign(44, themedIcon(u"sliders"_qs, Token::Link)), StartView::tr("Make a model that fits"),
        StartView::tr("A quant stores each weight in fewer bits, so it is smaller and faster. Drop a "
                      "file or a folder here; it is never changed."),
        cards);
    return view;
}

}  // namespace qs::ui

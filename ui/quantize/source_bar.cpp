#include "quantize/source_bar.h"

#include <QMenu>

#include "base/units.h"
#include "common/sign.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "convert/convert.h"
#include "quantize/parts.h"

namespace qs::ui {

SourceBar::SourceBar(const std::function<void(QMenu*)>& fillMenu)
    : icon_(new Sign(18)), name_(makeLabel({}, "heading")), facts_(makeLine({}, "muted")) {
    setRole(this, "card");
    name_->setObjectName(u"sourceName"_qs);
    conversion_ = makeMenuButton({}, [this](QMenu* menu) {
        for (const quant::Type type : convert::outputTypes())
            addChoice(menu, typeText(type), type == source_->convertsTo,
                      [this, type] { emit conversionChosen(type); });
    });
    conversion_->setToolTip(plainToolTip(
        tr("The type of the GGUF file that the folder is converted to, which any quants are then made from. "
           "It starts at the type that loses nothing.")));
    QPushButton* change = makeMenuButton(tr("Change source"), fillMenu);
    change->setToolTip(plainToolTip(tr("You can also drop a file or a folder on this page.")));

    QHBoxLayout* row = makeRow(this, 0, 10);
    row->setContentsMargins(gap, 6, 8, 6);
    row->addWidget(icon_);
    row->addWidget(name_);
    row->addWidget(facts_, 1);
    row->addWidget(conversion_);
    row->addWidget(change);
}

void SourceBar::setSource(const SourcePtr& source) {
    source_ = source;
    icon_->setIcon(themedIcon(source->isFolder()                      ? u"folder"_qs
                              : source->kind == Source::Kind::Package ? u"box-seam"_qs
                                                                      : u"file-earmark-binary"_qs,
                              Token::Link));
    name_->setText(shortened(source->name, 48).simplified());
    name_->setToolTip(plainToolTip(fromPath(source->path)));
    facts_->setText(facts());
    conversion_->setText(tr("Convert to %1").arg(typeText(source->convertsTo)));
    conversion_->setVisible(source->kind == Source::Kind::Checkpoint);
}

QString SourceBar::facts() const {
    if (!source_->model) return tr("Folder");
    const gguf::Summary& summary = source_->model->summary;
    const gguf::File& file = *source_->model->file;
    const auto shards = std::ssize(file.shardPaths());
    QStringList facts{source_->kind == Source::Kind::Checkpoint ? tr("Hugging Face model")
                      : source_->kind == Source::Kind::Package  ? tr("Package")
                      : shards > 1                              ? tr("%1 shards").arg(numberText(shards))
                                                                : QString(),
                      fromUtf8(summary.architecture),
                      tr("%1 weights").arg(fromUtf8(formatCount(summary.weights)))};
    if (!source_->isFolder()) facts << fromUtf8(summary.recipe) << bytesText(file.fileBytes());
    facts.removeAll(QString());
    return joinFacts(facts);
}

}  // namespace qs::ui

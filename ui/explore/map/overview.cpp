#include "explore/map/overview.h"

#include <QComboBox>
#include <QPainter>
#include <QStackedWidget>

#include "common/segments.h"
#include "common/share_bar.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/importance/importance_overlay.h"
#include "explore/importance/shown_importance.h"
#include "explore/map/byte_layout.h"
#include "explore/map/colouring.h"
#include "explore/map/descriptions.h"
#include "explore/map/precision_map.h"

namespace qs::ui {
namespace {

constexpr int margin = 16;
/// In pixels. More would hold up the window while it is painted.
constexpr int largestPicture = 6'000'000;

}  // namespace

Overview::Overview(Exploration& exploration, const ImportanceOverlay& overlay, const GpuUse& gpuUse)
    : exploration_(exploration),
      overlay_(overlay),
      gpuUse_(gpuUse),
      viewChoice_(new Segments(tr("View of the tensors"), {tr("Precision map"), tr("Byte layout")})),
      summary_(makeParagraph({}, "caption")),
      colourBy_(new QComboBox),
      views_(new QStackedWidget),
      layout_(new ByteLayout),
      viewLegend_(new Legend(tr("Legend"))),
      shareChoice_(new Segments(tr("Divide the bytes"), {tr("By type"), tr("By role")})),
      bar_(new ShareBar),
      barLegend_(new Legend(tr("Bytes"))) {
    for (TensorView* each : std::initializer_list<TensorView*>{new PrecisionMap, layout_}) {
        views_->addWidget(each);
        each->setDescriber(std::bind_front(&Overview::describe, this));
        connect(each, &TensorView::selected, this, [this](int current, const std::vector<int>& selection) {
            exploration_.select(current, selection);
        });
    }
    bar_->setAccessibleName(tr("Bar of the bytes"));

    QHBoxLayout* barRow = makeRow(nullptr, 0, 8);
    barRow->addWidget(bar_, 1);
    barRow->addWidget(shareChoice_);
    QVBoxLayout* column = makeColumn(this, 0, 3);
    column->addLayout(makeTopRow());
    column->addWidget(views_, 1);
    column->addWidget(viewLegend_);
    column->addLayout(barRow);
    column->addWidget(barLegend_);

    connect(viewChoice_, &Segments::chosenChanged, this, &Overview::showView);
    connect(colourBy_, &QComboBox::currentIndexChanged, this, &Overview::showColours);
    connect(shareChoice_, &Segments::chosenChanged, this, [this] {
        showShares();
        showColours();
    });
    connect(&exploration, &Exploration::modelChanged, this, &Overview::showModel);
    connect(&exploration, &Exploration::statisticsChanged, this, &Overview::showColours);
    connect(&overlay, &ImportanceOverlay::changed, this, &Overview::followImportance);
    connect(&overlay, &ImportanceOverlay::loaded, this,
            [this] { colourBy_->setCurrentIndex(std::to_underlying(ColourBy::Importance)); });
    connect(&gpuUse, &GpuUse::tensorsChanged, this, [this] {
        const bool byDevice = colourBy_->currentIndex() == static_cast<int>(ColourBy::Device);
        if (byDevice && view()->shows(exploration_.model())) showColours();
    });
    connect(&exploration, &Exploration::selectionChanged, this, [this] {
        // A view that hears of a new model first may select in it.
        if (view()->shows(exploration_.model()))
            view()->setSelection(exploration_.current(), exploration_.selection());
    });
    showModel();
}

QLayout* Overview::makeTopRow() {
    // In the order of ColourBy.
    const std::initializer_list<std::pair<QString, QString>> choices{
        {tr("Type"),
         tr("How each tensor is stored. Darker colours spend more bits on a weight; grey is 32 or more.")},
        {tr("Size"), tr("The bytes that each tensor takes, on a logarithmic scale.")},
        {tr("Spread"), tr("The standard deviation of each tensor's values, on a logarithmic scale.")},
        {tr("Outliers"), tr("How many standard deviations (σ) the furthest value lies from the mean, on a "
                            "logarithmic scale. Far outliers make a tensor hard to quantize.")},
        {tr("Device"), tr("Whether the GPU or the CPU holds each tensor, as set on the Chat page.")},
        {tr("Importance"), ShownImportance::explanation()},
    };
    for (const auto& [caption, meaning] : choices) {
        colourBy_->addItem(caption);
        colourBy_->setItemData(colourBy_->count() - 1, plainToolTip(meaning), Qt::ToolTipRole);
    }
    colourBy_->setAccessibleName(tr("Colour by"));
    ignoreWheel(colourBy_);
    QLabel* caption = makeLabel(tr("Colour by"), "caption");
    caption->setBuddy(colourBy_);

    QHBoxLayout* row = makeRow(nullptr, 0, 8);
    row->addWidget(viewChoice_);
    row->addWidget(summary_, 1);
    row->addWidget(caption);
    row->addWidget(colourBy_);
    summary_->setAlignment(Qt::AlignCenter);
    return row;
}

QSize Overview::sizeHint() const {
    return {QWidget::sizeHint().width(), 284};
}

TensorView* Overview::view() const {
    return static_cast<TensorView*>(views_->currentWidget());
}

void Overview::showModel() {
    const ModelPtr& model = exploration_.model();
    summary_->setText(model ? Descriptions::ofModel(*model) : QString());
    summary_->setToolTip(model ? plainToolTip(Descriptions::ofTerms(model->summary)) : QString());
    showShares();
    showView();
    if (!overlay_.isLoading()) followImportance();
}

void Overview::followImportance() {
    if (!overlay_.shown() && colourBy_->currentIndex() == std::to_underlying(ColourBy::Importance))
        return colourBy_->setCurrentIndex(std::to_underlying(ColourBy::Type));
    showColours();
}

QString Overview::describe(const std::vector<int>& tensors) const {
    QString text = Descriptions::ofTensors(*exploration_.model(), exploration_.statistics(), tensors);
    const ShownImportancePtr& importance = overlay_.shown();
    const auto* profile = importance && !tensors.empty() ? importance->of(tensors.front()) : nullptr;
    const auto sharesIt = [&](int tensor) {
        return importance->of(tensor) && importance->of(tensor)->sums == profile->sums;
    };
    if (profile && std::ranges::all_of(tensors, sharesIt))
        text += u'\n' + tr("Importance: %1").arg(ShownImportance::describe(*profile));
    return text;
}

void Overview::showView() {
    view()->setModel(nullptr);
    views_->setCurrentIndex(viewChoice_->chosen());
    view()->setModel(exploration_.model());
    view()->setSelection(exploration_.current(), exploration_.selection());
    showColours();
}

void Overview::showColours() {
    colourBy_->setToolTip(colourBy_->currentData(Qt::ToolTipRole).toString());
    std::vector<Legend::Entry> entries;
    if (const ModelPtr& model = exploration_.model()) {
        const auto by = static_cast<ColourBy>(colourBy_->currentIndex());
        Colouring colouring(*model, exploration_.statistics(), by, gpuUse_.tensorsOf(model),
                            overlay_.shown().get());
        view()->setFills(std::move(colouring.fills));
        // The bar's legend may name the types already.
        if (by != ColourBy::Type || shareChoice_->chosen() != 0) entries = std::move(colouring.colours);
        for (const auto& more :
             {colouring.marks, view() == layout_ ? layout_->legend() : decltype(entries)()}) {
            entries.insert(entries.end(), more.begin(), more.end());
        }
    }
    viewLegend_->setVisible(!entries.empty());
    viewLegend_->setEntries(std::move(entries));
}

void Overview::showShares() {
    std::vector<ShareBar::Share> shares;
    std::vector<Legend::Entry> entries;
    const ModelPtr& model = exploration_.model();
    const auto add = [&](const gguf::Share& share, const Fill& fill) {
        shares.push_back(
            {share.bytes, fill.colour, Descriptions::ofShare(share, model->summary.tensorBytes)});
        entries.push_back({fromUtf8(share.name) + u' ' + bytesText(share.bytes), fill});
    };
    if (model && shareChoice_->chosen() == 0) {
        const std::vector<Fill> fills = typeFills(model->summary);
        for (size_t index = 0; index < fills.size(); ++index) add(model->summary.byType[index], fills[index]);
    } else if (model) {
        for (const gguf::PartShare& part : model->summary.byPart)
            add(part, {categoryColour(static_cast<size_t>(part.part))});
    }
    bar_->setShares(std::move(shares));
    barLegend_->setEntries(std::move(entries));
}

QImage Overview::picture() {
    const ModelPtr& model = exploration_.model();
    if (!model) return {};
    const QSize whole = view()->wholeSize();
    const int width = whole.width() + 2 * margin;
    const int shown = std::min(whole.height(), largestPicture / width);
    QStringList title{shortened(fromUtf8(model->summary.name), 60).simplified(), view()->accessibleName(),
                      colourBy_->currentText()};
    if (shown < whole.height()) title << tr("only the top fits in a picture");
    const int titleHeight = fontMetrics().height() + 8;
    std::vector<const Legend*> legends{viewLegend_};
    if (colourBy_->currentIndex() == static_cast<int>(ColourBy::Type) && shareChoice_->chosen() == 0) {
        legends.push_back(barLegend_);
    }
    int height = titleHeight + shown + 2 * margin + 6;
    for (const Legend* legend : legends) height += legend->wholeHeight(whole.width());

    const int ratio = 4 * width * height <= largestPicture ? 2 : 1;
    QImage image(QSize(width, height) * ratio, QImage::Format_RGB32);
    image.setDevicePixelRatio(ratio);
    image.fill(colour(Token::Card));
    QPainter painter(&image);
    painter.translate(margin, margin);
    painter.setFont(font());
    painter.setPen(colour(Token::Text));
    painter.drawText(QRect(0, 0, whole.width(), titleHeight), Qt::AlignTop,
                     fontMetrics().elidedText(joinFacts(title), Qt::ElideLeft, whole.width()));
    painter.translate(0, titleHeight);
    view()->paintPlain(painter, {0, 0, whole.width(), shown});
    painter.translate(0, shown + 6);
    for (const Legend* legend : legends) {
        legend->paintWhole(painter, whole.width());
        painter.translate(0, legend->wholeHeight(whole.width()));
    }
    painter.end();
    return image;
}

}  // namespace qs::ui

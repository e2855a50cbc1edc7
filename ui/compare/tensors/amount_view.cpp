#include "compare/tensors/amount_view.h"

#include "common/filter_table.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "explore/map/legend.h"
#include "explore/map/precision_map.h"

namespace qs::ui {
namespace {

/// The least amounts share the darkest colour, so that a few tiny ones do not flatten the rest.
constexpr double widestRatio = 100;
constexpr double darkestShare = 0.05;
constexpr size_t mostDescribed = 8;

}  // namespace

AmountView::AmountView(Jobs& jobs, const QString& accessibleName, const QList<TableColumn>& columns)
    : switcher_(new Segments(tr("View of: %1").arg(accessibleName), {tr("Map"), tr("Table")})),
      map_(new PrecisionMap),
      legend_(new Legend(tr("Legend: %1").arg(accessibleName))),
      table_(new FilterTable(jobs, accessibleName, columns)) {
    map_->setAccessibleName(tr("Map: %1").arg(accessibleName));
    map_->setDescriber([this](const std::vector<int>& tensors) { return describe(tensors); });
    table_->setPlaceholders(tr("Filter the tensors"), tr("No tensor differs."));
    auto* picture = new QWidget;
    QVBoxLayout* column = makeColumn(picture, 0, 4);
    column->addWidget(map_, 1);
    column->addWidget(legend_);
    addWidget(picture);
    addWidget(table_);

    connect(switcher_, &Segments::chosenChanged, this, &QStackedWidget::setCurrentIndex);
    connect(map_, &TensorView::selected, this, [this](int tensor) {
        chosenByUser_ = true;
        select(fromUtf8(content_.model->file->tensors()[tensor].name));
    });
    connect(table_, &FilterTable::selectionChanged, this, [this] {
        chosenByUser_ = true;
        if (table_->currentRow() >= 0) select(content_.rows->text(table_->currentRow(), 0));
    });
}

void AmountView::setContent(Content content) {
    const TableRowsPtr earlier = std::exchange(content_, std::move(content)).rows;
    if (!map_->shows(content_.model)) {
        map_->setModel(content_.model);
        chosenByUser_ = false;
    }
    const bool sameLength = earlier && earlier->count() == content_.rows->count();
    sameLength ? table_->updateRows(content_.rows) : table_->setRows(content_.rows);
    colourMap();

    QString name = selected_;
    double largest = -INFINITY;
    for (size_t index = 0; !chosenByUser_ && index < content_.amounts.size(); ++index) {
        if (!(content_.amounts[index].value > largest)) continue;
        largest = content_.amounts[index].value;
        name = fromUtf8(content_.model->file->tensors()[index].name);
    }
    select(name);
}

void AmountView::colourMap() {
    std::vector<double> sorted;
    for (const Amount& amount : content_.amounts) {
        if (amount.value > 0 && std::isfinite(amount.value)) sorted.push_back(amount.value);
    }
    std::ranges::sort(sorted);
    const double high = sorted.empty() ? 0 : sorted.back();
    const auto darkest = static_cast<size_t>(darkestShare * static_cast<double>(sorted.size()));
    const double low = sorted.empty() ? 0 : std::max(sorted[darkest], high / widestRatio);
    std::vector<Fill> fills;
    for (const Amount& amount : content_.amounts) {
        const double share =
            high > low ? std::log(amount.value / low) / std::log(high / low) : amount.value >= high;
        fills.push_back(
            {amount.value > 0 ? amountColour(std::clamp(share, 0.0, 1.0)) : QColor(), amount.mark});
    }

    std::vector<Legend::Entry> entries;
    if (high > 0) entries.push_back({content_.quantity, {}, u"≤ "_qs + valueText(low), valueText(high)});
    for (const auto& meaning : content_.marks) {
        const auto isUsed = [&](const Fill& fill) {
            return fill.mark == meaning.first && (fill.mark != Mark::None || !fill.colour.isValid());
        };
        if (std::any_of(fills.begin(), fills.end(), isUsed))
            entries.push_back({meaning.second, {{}, meaning.first}});
    }
    map_->setFills(std::move(fills));
    legend_->setEntries(std::move(entries));
}

void AmountView::select(const QString& name) {
    selected_ = name;
    selectByName(*map_, *content_.model, name.toStdString());
    for (int row = 0; row < content_.rows->count(); ++row) {
        if (row != table_->currentRow() && content_.rows->text(row, 0) == name) table_->select(row, {row});
    }
    emit selectionChanged();
}

QString AmountView::describe(const std::vector<int>& tensors) const {
    QStringList lines;
    for (const int tensor : std::span(tensors).first(std::min(tensors.size(), mostDescribed))) {
        lines << shortened(fromUtf8(content_.model->file->tensors()[tensor].name), 100) +
                     (tensors.size() == 1 ? u'\n' + content_.amounts[tensor].description
                                          : u": "_qs + valueText(content_.amounts[tensor].value));
    }
    if (tensors.size() > mostDescribed) lines << u"…"_qs;
    return lines.join(u'\n');
}

}  // namespace qs::ui

#include "explore/table/tensor_table.h"

#include <QMenu>
#include <utility>

#include "common/filter_table.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/importance/importance_overlay.h"
#include "explore/table/tensor_rows.h"

namespace qs::ui {
namespace {

TableRowsPtr rowsOf(const Exploration& exploration, const ImportanceOverlay& overlay) {
    if (!exploration.model()) return nullptr;
    return std::make_shared<TensorRows>(exploration.model(), exploration.statistics(), overlay.shown());
}

}  // namespace

TensorTable::TensorTable(Exploration& exploration, const ImportanceOverlay& overlay)
    : table_(new FilterTable(exploration.jobs(), tr("Tensors"), TensorRows::columns())) {
    QPushButton* resume = makeButton(tr("Resume statistics"));
    resume->setToolTip(tr("Measures the tensors that were left when the pass stopped."));
    resume->hide();
    connect(resume, &QPushButton::clicked, &exploration, &Exploration::resume);
    QPushButton* group = makeButton(tr("Group by layer"));
    group->setCheckable(true);
    connect(group, &QPushButton::toggled, table_, &FilterTable::setGrouped);
    table_->addControl(resume);
    table_->addControl(group);
    makeColumn(this)->addWidget(table_);
    setFocusProxy(table_);

    connect(&exploration, &Exploration::modelChanged, this, [this, &exploration, &overlay, resume] {
        table_->setRows(rowsOf(exploration, overlay));
        if (!overlay.isLoading()) showImportance(false);
        const int count = static_cast<int>(exploration.statistics().size());
        table_->setPlaceholders(count == 1 ? tr("Filter 1 tensor") : tr("Filter %Ln tensors", nullptr, count),
                                tr("This file holds no tensors. The other tabs show what it does hold."));
        resume->hide();
    });
    connect(&exploration, &Exploration::statisticsChanged, this, [this, &exploration, &overlay, resume] {
        table_->updateRows(rowsOf(exploration, overlay));
        resume->setVisible(exploration.pass() == Exploration::Pass::Stopped);
    });
    connect(&overlay, &ImportanceOverlay::changed, this, [this, &exploration, &overlay] {
        table_->updateRows(rowsOf(exploration, overlay));
        showImportance(overlay.shown() != nullptr);
    });
    connect(&exploration, &Exploration::selectionChanged, this, [this, &exploration] {
        if (exploration.current() != table_->currentRow() ||
            exploration.selection() != table_->selectedRows())
            table_->select(exploration.current(), exploration.selection());
    });
    connect(table_, &FilterTable::selectionChanged, this,
            [this, &exploration] { exploration.select(table_->currentRow(), table_->selectedRows()); });
    connect(table_, &FilterTable::menuOpening, this, [this](QMenu* menu) { menu->addActions(actions()); });
}

void TensorTable::showImportance(bool shown) {
    if (std::exchange(showsImportance_, shown) == shown) return;
    table_->setColumnShown(TensorRows::Importance, shown);
    // A small window has no room for both, and the inspector gives the shape too.
    table_->setColumnShown(TensorRows::Shape, !shown);
}

std::vector<int> TensorTable::shownTensors() const {
    return table_->shownRows();
}

}  // namespace qs::ui

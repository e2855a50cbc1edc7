#include "explore/metadata/metadata_tab.h"

#include "common/filter_table.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "explore/exploration.h"
#include "explore/metadata/metadata_rows.h"
#include "explore/metadata/value_pane.h"

namespace qs::ui {

MetadataTab::MetadataTab(Exploration& exploration) {
    auto* keys = new FilterTable(exploration.jobs(), tr("Metadata"), KeyRows::columns());
    auto* pane = new ValuePane(exploration.jobs());
    pane->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QHBoxLayout* row = makeRow(this);
    addCard(row, 5)->addWidget(keys);
    addCard(row, 3)->addWidget(pane);

    const auto showCurrent = [&exploration, keys, pane] {
        if (keys->currentRow() < 0) return pane->clear();
        const auto& [key, value] = exploration.model()->file->metadata().entries()[keys->currentRow()];
        pane->setValue(fromUtf8(key), value);
    };
    connect(keys, &FilterTable::selectionChanged, this, showCurrent);
    connect(&exploration, &Exploration::modelChanged, this, [&exploration, keys, showCurrent] {
        const TableRowsPtr rows =
            exploration.model() ? std::make_shared<KeyRows>(exploration.model()) : nullptr;
        const int count = rows ? rows->count() : 0;
        keys->setRows(rows);
        keys->setPlaceholders(count == 1 ? tr("Search 1 key and its value")
                                         : tr("Search %Ln keys and their values", nullptr, count),
                              tr("This file holds no metadata."));
        if (count > 0) keys->select(0, {0});
        showCurrent();
    });
}

}  // namespace qs::ui

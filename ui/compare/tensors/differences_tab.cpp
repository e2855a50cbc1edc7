#include "compare/tensors/differences_tab.h"

#include "common/filter_table.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/tensors/text_rows.h"

namespace qs::ui {
namespace {

TableRowsPtr rowsOf(const QList<TableColumn>& columns, const std::vector<compare::Difference>& differences) {
    std::vector<TextRows::Row> rows;
    for (const auto& [name, values] : differences) {
        TextRows::Row& row = rows.emplace_back(TextRows::Row{{fromUtf8(name)}});
        for (const std::optional<std::string>& value : values) {
            const bool likeReference = row.size() > 1 && value == values.front();
            row.push_back(
                {.text = value ? fromUtf8(*value) : DifferencesTab::tr("(absent)"), .muted = likeReference});
        }
    }
    return std::make_shared<TextRows>(columns, std::move(rows));
}

}  // namespace

DifferencesTab::DifferencesTab(Jobs& jobs, const Lineup& lineup)
    : jobs_(jobs), lineup_(lineup), card_(addCard(makeRow(this))), lane_(jobs) {
    connect(&lineup, &Lineup::variantsChanged, this, &DifferencesTab::rebuild);
}

void DifferencesTab::rebuild() {
    const int chosen = kind_ ? kind_->chosen() : 0;
    delete table_;
    columns_ = {{.title = tr("Name"), .digits = 36, .fixedFont = true}};
    for (size_t index = 0; index < lineup_.size(); ++index)
        columns_ << TableColumn{.title = lineup_.label(index), .digits = 14, .stretches = true};
    table_ = new FilterTable(jobs_, tr("Differences"), columns_);
    kind_ = new Segments(tr("Kind of difference"), {tr("Metadata"), tr("Tensor types")});
    kind_->choose(chosen);
    table_->addControl(kind_);
    card_->addWidget(table_);
    connect(kind_, &Segments::chosenChanged, this, &DifferencesTab::fill);
    fill();
}

void DifferencesTab::fill() {
    const bool ofMetadata = kind_->chosen() == 0;
    lane_.start(
        {},
        [columns = columns_, headers = lineup_.sharedHeaders(), ofMetadata](const Progress&) {
            return rowsOf(columns, ofMetadata ? headers->metadata : headers->types);
        },
        [this, ofMetadata](const TableRowsPtr& rows) {
            table_->setRows(rows);
            table_->setPlaceholders(tr("Filter the differences"),
                                    ofMetadata ? tr("The metadata is the same in all variants.")
                                               : tr("Each tensor has the same type in all variants."));
        });
}

}  // namespace qs::ui

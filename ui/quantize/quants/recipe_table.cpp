#include "quantize/quants/recipe_table.h"

#include <QEvent>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "quantize/quants/workbench.h"

namespace qs::ui {
namespace {

void setInk(QTableWidgetItem* item, std::optional<Token> token) {
    item->setData(Qt::ForegroundRole, token ? QVariant(colour(*token)) : QVariant());
}

}  // namespace

RecipeTable::RecipeTable(Workbench& bench) : bench_(bench), table_(makeSmallTable(tr("Recipes"))) {
    makeColumn(this)->addWidget(table_);
    setFocusProxy(table_);
    table_->setAccessibleDescription(tr("Space ticks a recipe, and all that are ticked are written."));
    table_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    connect(table_, &QTableWidget::currentCellChanged, this, [this](int row) {
        if (row >= 0) bench_.select(bench_.previews().outputs[row]);
    });
    connect(table_, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
        bench_.tick(bench_.previews().outputs[item->row()].name, item->checkState() == Qt::Checked);
    });
    connect(&bench, &Workbench::previewsChanged, this, &RecipeTable::refresh);
    connect(&bench, &Workbench::budgetsChanged, this, &RecipeTable::refresh);
}

QString RecipeTable::character(const Preview& preview) {
    if (preview.kind == Preview::Kind::Source) return tr("What the quants are made from.");
    if (preview.kind == Preview::Kind::Fit) return tr("Types chosen by their measured effect.");
    const quantize::Recipe& recipe = *quantize::findRecipe(preview.plan.name);
    const double bits = quant::info(recipe.type).bitsPerWeight();
    if (recipe.name == "Q4_K_M") return tr("The usual choice: a good balance of size and quality.");
    if (bits >= 16) return tr("Not quantized: each weight is a 16-bit number.");
    if (bits >= 6.5) return tr("Hardly to be told from the original.");
    if (bits >= 5.5) return tr("Very little loss.");
    if (bits >= 4) return tr("A small loss, at under a third of the 16-bit size.");
    if (bits >= 3) return tr("A loss that shows, for when memory is short.");
    return tr("A heavy loss, which only large models bear well.");
}

void RecipeTable::refresh() {
    const QSignalBlocker quiet(table_);
    const std::vector<Preview>& outputs = bench_.previews().outputs;
    setHeadings(
        table_,
        {{tr("Recipe"), tr("A recipe gives each tensor a type. The number is about its bits per weight. "
                           "K and IQ types lose less than the older _0 and _1, and S, M and L keep more "
                           "and more tensors at a finer type.")},
         {tr("Size"), tr("Of the file.")},
         {tr("Bits"), tr("Bits per weight, over the whole model.")},
         {tr("At %1").arg(contextText(bench_.order().context.length)),
          tr("The RAM that it takes with this context, or how many of its layers fit on the GPU.")}});
    const bool isNew = table_->rowCount() != std::ssize(outputs);
    table_->setRowCount(static_cast<int>(outputs.size()));
    if (outputs.empty()) return;
    for (int row = 0; row < table_->rowCount(); ++row) showRow(row, outputs[row]);
    for (const Column column : {Size, Bits, Fit}) table_->setColumnWidth(column, widthNeeded(table_, column));
    // The name's cell is the one that Space ticks.
    const auto selected = static_cast<int>(bench_.selected() - outputs.data());
    if (table_->currentRow() != selected || table_->currentColumn() != Name)
        table_->setCurrentCell(selected, Name);
    if (isNew) table_->scrollToItem(table_->currentItem());
}

void RecipeTable::showRow(int row, const Preview& preview) {
    const bool isSource = preview.kind == Preview::Kind::Source;
    const QString tip = preview.problem.isEmpty() ? character(preview) : preview.problem;
    QTableWidgetItem* name =
        setCell(table_, row, Name, isSource ? tr("%1 source").arg(preview.name) : preview.name, tip);
    name->setFlags(name->flags().setFlag(Qt::ItemIsUserCheckable, !isSource));
    if (!isSource)
        name->setCheckState(bench_.order().recipes.contains(preview.name) ? Qt::Checked : Qt::Unchecked);
    const std::optional<Token> ink =
        isSource || !preview.problem.isEmpty() ? std::optional(Token::Muted) : std::nullopt;
    setInk(name, ink);
    setInk(setCell(table_, row, Size, bytesText(preview.bytes), tip), ink);
    setInk(setCell(table_, row, Bits, decimalText(preview.bitsPerWeight, 2), tip), ink);
    const runtime::Budget* budget = bench_.budgetOf(preview);
    setInk(setCell(table_, row, Fit, budget ? fitText(*budget) : valueText(NAN),
                   budget ? fromUtf8(budget->explanation()) : QString()),
           budget && budget->fit != runtime::Fit::Fits ? Token::Warning : ink);
}

void RecipeTable::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) refresh();
}

}  // namespace qs::ui

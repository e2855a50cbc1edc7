#include "compare/variants/variant_table.h"

#include <QEvent>
#include <QHeaderView>
#include <QMenu>
#include <QScrollBar>

#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/numbers.h"
#include "compare/parts.h"
#include "compare/variants/measurement.h"

namespace qs::ui {
namespace {

constexpr int widestName = 150;

void setProblem(QTableWidgetItem* item, bool isProblem) {
    item->setData(Qt::ForegroundRole, isProblem ? QVariant(colour(Token::Warning)) : QVariant());
}

}  // namespace

VariantTable::VariantTable(Lineup& lineup, const Measurement& measurement)
    : lineup_(lineup), measurement_(measurement), table_(makeSmallTable(tr("Variants"))) {
    makeColumn(this)->addWidget(table_);
    setFocusProxy(table_);
    table_->setMinimumHeight(3 * table_->verticalHeader()->defaultSectionSize());
    table_->setAccessibleDescription(tr("The menu key changes a variant, and Delete removes it."));
    table_->setContextMenuPolicy(Qt::CustomContextMenu);
    connect(table_, &QWidget::customContextMenuRequested, this, [this](const QPoint& place) {
        if (lineup_.size() == 0) return;
        auto* menu = new QMenu(this);
        menu->setAttribute(Qt::WA_DeleteOnClose);
        fillRowMenu(menu, lineup_.selected());
        menu->popup(table_->viewport()->mapToGlobal(place));
    });
    QAction* remove = table_->addAction(tr("Remove"), QKeySequence::Delete, this, [this] {
        if (lineup_.size() > 1) lineup_.remove(lineup_.entries()[lineup_.selected()]);
    });
    remove->setShortcutContext(Qt::WidgetShortcut);

    connect(table_, &QTableWidget::currentCellChanged, this, [this](int row) {
        if (row >= 0) lineup_.select(row);
    });
    connect(&lineup, &Lineup::variantsChanged, this, &VariantTable::rebuild);
    connect(&lineup, &Lineup::factsChanged, this, &VariantTable::showFigures);
    connect(&measurement, &Measurement::changed, this, &VariantTable::showFigures);
    connect(&lineup, &Lineup::selectionChanged, this,
            [this] { table_->setCurrentCell(static_cast<int>(lineup_.selected()), Name); });
}

QSize VariantTable::sizeHint() const {
    return {600, table_->horizontalHeader()->sizeHint().height() + table_->verticalHeader()->length() + 2};
}

void VariantTable::rebuild() {
    const QSignalBlocker quiet(table_);
    table_->setRowCount(0);
    table_->setRowCount(static_cast<int>(lineup_.size()));
    table_->setColumnCount(More + 1);
    for (int row = 0; row < table_->rowCount(); ++row) {
        const QString type = fromUtf8(compare::cacheText(lineup_.entries()[row].cache));
        QPushButton* cache =
            makeMenuButton(type, [this, row](QMenu* menu) { fillCacheMenu(menu, row, false); }, "menu");
        cache->setAccessibleName(tr("Cache type of %1").arg(lineup_.label(row)));
        QPushButton* more = makeMenuButton({}, [this, row](QMenu* menu) { fillRowMenu(menu, row); }, "more");
        more->setIcon(themedIcon(u"three-dots"_qs));
        more->setAccessibleName(tr("Change %1").arg(lineup_.label(row)));
        for (QPushButton* button : {cache, more}) button->setFocusPolicy(Qt::NoFocus);
        table_->setCellWidget(row, Cache, cache);
        table_->setCellWidget(row, More, more);
    }
    updateGeometry();
}

void VariantTable::showFigures() {
    if (table_->rowCount() != static_cast<int>(lineup_.size())) return;
    setHeadings(
        table_,
        {{tr("Variant"), tr("The first is the reference, which the others are measured against.")},
         {tr("Cache"), tr("The type of the KV cache. The same file may take part with several.")},
         {tr("Size"), {}},
         {tr("Bits"), tr("Bits per weight.")},
         {tr("At %1").arg(contextText(lineup_.contextLength())),
          tr("The RAM that it takes with this context, or how many of its layers fit on the GPU.")},
         {tr("Perplexity"), tr("How surprised it is by the text. Lower is better.")},
         {tr("KL divergence"),
          tr("How far its predictions are from the reference's, in nats: the mean for a token, with its "
             "standard error. Lower is better.")},
         {tr("Median"), tr("Half of the tokens diverge less than this.")},
         {tr("99 %"), tr("One token in a hundred diverges more than this.")},
         {tr("Same top"), tr("How often its likeliest token is the reference's.")},
         {tr("tok/s"), tr("Tokens per second while it writes a reply on this machine.")},
         {}});
    for (int row = 0; row < table_->rowCount(); ++row) {
        showFacts(row);
        showQuality(row);
    }
    fitColumns();
}

void VariantTable::showFacts(int row) {
    const compare::Facts& facts = lineup_.headers().facts[row];
    const Entry& entry = lineup_.entries()[row];
    const QString origin =
        entry.isMix() ? tr("A mix, which is only in memory until it is saved.") : entry.model->path;
    setCell(table_, row, Name, lineup_.label(row), lineup_.label(row) + u'\n' + origin)
        ->setIcon(swatchIcon(lineup_.colourOf(row)));
    setCell(table_, row, Size, bytesText(facts.bytes));
    setCell(table_, row, Bits, decimalText(facts.summary.bitsPerWeight, 2));
    const auto& budget = facts.budget;
    setProblem(setCell(table_, row, Fit, budget ? fitText(*budget) : valueText(NAN),
                       fromUtf8(budget ? budget->explanation() : facts.whyNoBudget)),
               budget && budget->fit != runtime::Fit::Fits);
}

void VariantTable::showQuality(int row) {
    for (int column = Perplexity; column <= Speed; ++column) setCell(table_, row, column, valueText(NAN));
    const compare::Measured* measured = measurement_.of(row);
    if (measured && measured->speed) setCell(table_, row, Speed, valueText(measured->speed->tokensPerSecond));
    if (measured && measured->quality) {
        const compare::Quality& quality = *measured->quality;
        setCell(table_, row, Perplexity, valueText(quality.perplexity.mean, 4),
                estimateText(quality.perplexity));
        if (row > 0) {
            setCell(table_, row, Divergence, estimateText(quality.divergence),
                    tr("Median %1, 99th percentile %2, most for one token %3.")
                        .arg(valueText(quality.medianDivergence), valueText(quality.p99Divergence),
                             valueText(quality.maxDivergence)));
            setCell(table_, row, Median, valueText(quality.medianDivergence, 2));
            setCell(table_, row, Tail, valueText(quality.p99Divergence, 2));
            setCell(table_, row, SameTop, shareText(quality.sameTop));
        }
    }
    const std::string& problem =
        measured ? measured->problem : lineup_.headers().facts[row].obstacles.quality;
    const bool refused = !problem.empty() && !(measured && measured->quality);
    if (refused) setCell(table_, row, Divergence, tr("Cannot be scored"), fromUtf8(problem));
    if (row == 0 && !refused) setCell(table_, row, Divergence, tr("reference"));
    setProblem(table_->item(row, Divergence), refused);
}

/// Where room is short, the lesser figures give way to the names.
void VariantTable::fitColumns() {
    if (!table_->horizontalHeaderItem(Name)) return;
    int spare = width() - table_->verticalScrollBar()->sizeHint().width();
    for (int column = Cache; column <= More; ++column) {
        table_->showColumn(column);
        table_->setColumnWidth(column, widthNeeded(table_, column));
        spare -= table_->columnWidth(column);
    }
    const int nameWidth = std::min(widthNeeded(table_, Name) + swatchWidth, widestName);
    for (const Column column : {Median, Tail, Bits, Perplexity}) {
        if (spare >= nameWidth) break;
        spare += table_->columnWidth(column);
        table_->hideColumn(column);
    }
}

void VariantTable::fillRowMenu(QMenu* menu, size_t row) {
    const Entry entry = lineup_.entries()[row];
    menu->addAction(tr("Make it the &reference"), this, [this, entry] { lineup_.makeReference(entry); })
        ->setEnabled(row > 0);
    fillCacheMenu(menu->addMenu(tr("&Cache type")), row, false);
    fillCacheMenu(menu->addMenu(tr("&Add it again with cache")), row, true);
    menu->addSeparator();
    menu->addAction(tr("Re&move"), this, [this, entry] { lineup_.remove(entry); })
        ->setEnabled(lineup_.size() > 1);
}

void VariantTable::fillCacheMenu(QMenu* menu, size_t row, bool asCopy) {
    using enum graph::CacheType;
    const Entry entry = lineup_.entries()[row];
    for (const graph::CacheTypes cache :
         {graph::CacheTypes{F16, F16}, {Q8_0, Q8_0}, {Q8_0, Q4_0}, {Q4_0, Q4_0}}) {
        const Entry changed{entry.model, cache};
        const bool chosen = !asCopy && changed == entry;
        QAction* choice = addChoice(menu, fromUtf8(compare::cacheText(cache)), chosen, [=, this] {
            asCopy ? lineup_.add(changed) : lineup_.setCache(entry, cache);
        });
        choice->setEnabled(chosen || !lineup_.indexOf(changed));
    }
}

void VariantTable::changeEvent(QEvent* event) {
    if (event->type() == QEvent::StyleChange) showFigures();
}

void VariantTable::resizeEvent(QResizeEvent*) {
    fitColumns();
}

}  // namespace qs::ui

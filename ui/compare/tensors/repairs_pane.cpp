#include "compare/tensors/repairs_pane.h"

#include <QFileInfo>

#include "common/saver.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/mix.h"
#include "compare/numbers.h"
#include "compare/parts.h"

namespace qs::ui {
namespace {

/// At first, the repairs are ticked that add up to a twentieth of the variant's size.
constexpr uint64_t usualGrowth = 20;

bool isSame(const compare::Repair& a, const compare::Repair& b) {
    return a.tensors == b.tensors && a.addedBytes == b.addedBytes && a.gain.mean == b.gain.mean;
}

}  // namespace

RepairsPane::RepairsPane(Lineup& lineup, Saver& saver)
    : lineup_(lineup),
      title_(makeLine({}, "heading")),
      table_(makeSmallTable(tr("Repairs"))),
      body_(new NoteOr(table_)),
      total_(makeParagraph({}, "caption")),
      try_(makeButton(tr("Try this mix"))),
      save_(makeButton(tr("Save as GGUF…"))) {
    try_->setToolTip(
        plainToolTip(tr("Adds the mix to the variants and opens a chat with it. Nothing is written.")));
    total_->setToolTip(
        plainToolTip(tr("The sum of gains that were measured one at a time. Measure the mix to be sure.")));
    connect(table_, &QTableWidget::itemChanged, this, &RepairsPane::showTotal);
    connect(try_, &QPushButton::clicked, this, [this] { lineup_.addMix(mixMaker()); });
    connect(save_, &QPushButton::clicked, this, [this, &saver] {
        saver.save(QFileInfo(case_.variant.model->fileName).completeBaseName() + u"-mix"_qs, u"gguf"_qs,
                   tr("GGUF model"),
                   [make = mixMaker()](const std::filesystem::path& path, const Progress& progress) {
                       compare::saveMix(*make().file, path, progress);
                   });
    });
    QHBoxLayout* buttons = makeRow(nullptr, 0, 8);
    buttons->addWidget(try_);
    buttons->addWidget(save_);
    buttons->addStretch();
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addWidget(title_);
    column->addWidget(body_, 1);
    column->addWidget(total_);
    column->addLayout(buttons);
    setCase(nullptr, false);
}

void RepairsPane::setCase(const BlameCase* shown, bool isRunning) {
    const BlameCase earlier = std::exchange(case_, shown ? *shown : BlameCase());
    const std::optional<size_t> donor = lineup_.indexOf(case_.donor);
    title_->setText(donor ? tr("Best repairs, taken from %1").arg(lineup_.label(*donor))
                          : tr("Best repairs"));
    if (earlier.variant != case_.variant ||
        !std::ranges::equal(earlier.blame.repairs, case_.blame.repairs, isSame))
        fillTable();
    body_->setNote(!case_.blame.repairs.empty() ? QString()
                   : case_.blame.finished       ? tr("No tensors of the donor make this variant better.")
                   : shown && isRunning
                       ? tr("Repairs are tried once the blame is known.")
                       : tr("The tensors that win back most for each megabyte appear here."));
    showTotal();
}

QString RepairsPane::gainText(double gain) const {
    if (case_.blame.forParting || !(case_.blame.loss.mean > 0)) return u"− "_qs + valueText(gain, 2);
    return u"− "_qs + shareText(gain / case_.blame.loss.mean);
}

void RepairsPane::fillTable() {
    const QSignalBlocker quiet(table_);
    const std::vector<compare::Repair>& repairs = case_.blame.repairs;
    setHeadings(table_, {{tr("Tensors"), tr("Most gain for each megabyte first.")},
                         {tr("Cost"), tr("What it adds to the file.")},
                         {case_.blame.forParting ? tr("Lost odds") : tr("Divergence"),
                          tr("Measured with just this repair.")}});
    table_->setRowCount(static_cast<int>(repairs.size()));
    if (repairs.empty()) return;
    std::vector<compare::Repair> usual =
        compare::repairsWithin(repairs, case_.variant.model->file->fileBytes() / usualGrowth);
    if (usual.empty()) usual.push_back(repairs.front());
    for (int row = 0; row < table_->rowCount(); ++row) {
        const compare::Repair& repair = repairs[row];
        QTableWidgetItem* name = setCell(table_, row, 0, fromUtf8(repair.label), fromUtf8(repair.label));
        name->setFont(fixedFont());
        const bool isUsual = std::ranges::count(usual, repair.tensors, &compare::Repair::tensors) > 0;
        name->setCheckState(isUsual ? Qt::Checked : Qt::Unchecked);
        setCell(table_, row, 1, addedBytesText(repair.addedBytes));
        const bool unsure = repair.gain.error > 0 && repair.gain.withinError();
        const QString tip =
            unsure ? tr("It gains %1 nats, which is within the error.") : tr("It gains %1 nats.");
        setCell(table_, row, 2, unsure ? tr("within error") : gainText(repair.gain.mean),
                tip.arg(estimateText(repair.gain)));
    }
    for (const int column : {1, 2}) table_->setColumnWidth(column, widthNeeded(table_, column));
}

std::vector<compare::Repair> RepairsPane::ticked() const {
    std::vector<compare::Repair> repairs;
    for (int row = 0; row < table_->rowCount(); ++row) {
        if (table_->item(row, 0)->checkState() == Qt::Checked) repairs.push_back(case_.blame.repairs[row]);
    }
    return repairs;
}

std::function<compare::Variant()> RepairsPane::mixMaker() const {
    return [variant = case_.variant.variant(), donor = case_.donor.model, repairs = ticked()] {
        return compare::mixOf(variant, *donor->file, repairs);
    };
}

void RepairsPane::showTotal() {
    int64_t bytes = 0;
    double gain = 0;
    const std::vector<compare::Repair> repairs = ticked();
    for (const compare::Repair& repair : repairs) {
        bytes += repair.addedBytes;
        gain += repair.gain.mean;
    }
    // Gains overlap, so their sum can pass what there is to win.
    const QString won = gainText(std::min(gain, case_.blame.loss.mean));
    total_->setText(case_.blame.forParting
                        ? tr("Ticked: %1.").arg(addedBytesText(bytes))
                        : tr("Ticked: %1, for roughly %2.").arg(addedBytesText(bytes), won));
    total_->setVisible(!repairs.empty());
    for (QPushButton* button : {try_, save_}) button->setEnabled(!repairs.empty());
}

}  // namespace qs::ui

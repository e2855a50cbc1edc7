#include "quantize/tools/plan_tool.h"

#include "common/texts.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "quantize/parts.h"

namespace qs::ui {
namespace {

/// More would hold up typing in the form.
constexpr int mostRows = 500;
constexpr int longestCell = 16;

}  // namespace

PlanTool::PlanTool(const QString& heading, const QString& about, const QString& planName,
                   const QStringList& columns)
    : planColumn_(makeColumn()),
      summary_(makeLine({}, "muted")),
      table_(makeSmallTable(planName)),
      body_(new NoteOr(table_)),
      notes_(makeParagraph({}, "caption")) {
    QList<std::pair<QString, QString>> headings;
    for (const QString& column : columns) headings.emplace_back(column, QString());
    setHeadings(table_, headings);
    summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

    QHBoxLayout* row = makeRow(this);
    form_ = addCard(row);
    form_->parentWidget()->setFixedWidth(fontMetrics().height() * formWidth);
    form_->addWidget(makeLabel(heading, "heading"));
    form_->addWidget(makeParagraph(about, "muted"));
    form_->addSpacing(4);
    row->addLayout(planColumn_, 1);
    QHBoxLayout* top = makeRow();
    top->addWidget(makeLabel(planName, "heading"));
    top->addWidget(summary_, 1);
    QVBoxLayout* plan = addCard(planColumn_, 2);
    plan->addLayout(top);
    plan->addWidget(body_, 1);
    plan->addWidget(notes_);
}

QString PlanTool::refusal(const Source& source) const {
    if (source.kind == Source::Kind::Checkpoint)
        return tr("This is for GGUF files. Convert the folder first, under Quantize.");
    return source.isFolder() ? tr("This is for GGUF files. Choose one as the source.") : QString();
}

void PlanTool::showTask(const Task& task) {
    const auto count = static_cast<int>(task.rows.size());
    table_->setRowCount(std::min(count, mostRows));
    for (int row = 0; row < table_->rowCount(); ++row) {
        for (int column = 0; column < table_->columnCount(); ++column) {
            const QString& text = task.rows[row][column];
            setCell(table_, row, column, column == 0 ? text : shortened(text, longestCell), text);
        }
    }
    for (int column = 1; column < table_->columnCount(); ++column)
        table_->setColumnWidth(column, widthNeeded(table_, column));
    summary_->setText(task.summary);
    body_->setNote(count > 0 ? QString() : task.hint.isEmpty() ? tr("The plan appears here.") : task.hint);
    QStringList notes = task.notes;
    if (count > mostRows)
        notes << tr("The first %1 of %2 are listed.").arg(numberText(mostRows), numberText(count));
    notes_->setText(shortened(notes.join(u'\n'), 600));
    notes_->setVisible(!notes.isEmpty());
}

Made PlanTool::copyOf(const Source& source, const std::filesystem::path& path, uint64_t bytes,
                      const QString& detail) {
    if (source.isFolder()) return {path, bytes, detail};
    return {path, bytes, detail, source.model->file->kind() == gguf::Kind::Model, source.path};
}

}  // namespace qs::ui

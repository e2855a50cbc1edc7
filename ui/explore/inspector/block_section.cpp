#include "explore/inspector/block_section.h"

#include <QPlainTextEdit>
#include <QStackedWidget>

#include "common/segments.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/inspector/block_chart.h"

namespace qs::ui {
namespace {

using analysis::Block;

size_t groupOf(const Block& block, size_t index) {
    return index * block.scales.size() / block.values.size();
}

QString groupText(const Block& block, size_t group, int digits) {
    QStringList facts{BlockSection::tr("scale %1").arg(weightText(block.scales[group], digits))};
    if (!block.offsets.empty())
        facts << BlockSection::tr("offset %1").arg(weightText(block.offsets[group], digits));
    return joinFacts(facts);
}

QString scalesText(const Block& block) {
    if (block.scales.empty()) return BlockSection::tr("Plain numbers, with no codes or scales");
    if (block.scales.size() == 1) return groupText(block, 0, 4);
    QStringList scales;
    for (const float scale : block.scales) scales << weightText(scale);
    return BlockSection::tr("scales %1").arg(scales.join(u' '));
}

QString listing(const Block& block) {
    constexpr int floatDigits = 9;
    const bool coded = !block.codes.empty();
    const auto line = [coded](const QString& column, const QString& code, const QString& value) {
        return column.rightJustified(8) + (coded ? code.rightJustified(7) : QString()) +
               value.rightJustified(18);
    };
    QStringList lines{line(BlockSection::tr("Column"), BlockSection::tr("Code"), BlockSection::tr("Value"))};
    for (size_t index = 0; index < block.values.size(); ++index) {
        if (coded && (index == 0 || groupOf(block, index) != groupOf(block, index - 1))) {
            lines << groupText(block, groupOf(block, index), 7);
        }
        lines << line(QString::number(block.start.column + index),
                      coded ? valueText(block.codes[index]) : QString(),
                      weightText(block.values[index], floatDigits));
    }
    const QByteArray bytes(reinterpret_cast<const char*>(block.bytes.data()), std::ssize(block.bytes));
    lines << QString() << BlockSection::tr("Bytes") << QString::fromLatin1(bytes.toHex(' '));
    return lines.join(u'\n');
}

}  // namespace

BlockSection::BlockSection(Jobs& jobs)
    : Section(tr("Block")),
      scales_(makeLine({}, "caption")),
      chart_(new BlockChart),
      numbers_(new QPlainTextEdit),
      caption_(makeLine({}, "caption")),
      lane_(jobs) {
    auto* form = new Segments(tr("How the block is shown"), {tr("Bars"), tr("Numbers")});
    auto* forms = new QStackedWidget;
    forms->addWidget(chart_);
    forms->addWidget(numbers_);
    forms->setMinimumHeight(44);
    forms->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    numbers_->setAccessibleName(tr("Numbers of the block"));
    numbers_->setReadOnly(true);
    numbers_->setFont(fixedFont());
    setRole(numbers_, "bare");
    caption_->setObjectName("blockCaption");
    controls()->addWidget(form);
    body()->addWidget(scales_);
    body()->addWidget(forms, 1);
    body()->addWidget(caption_);

    connect(form, &Segments::chosenChanged, this, [this, forms](int index) {
        forms->setCurrentIndex(index);
        scales_->setVisible(index == 0);
        caption_->setVisible(index == 0);
    });
    connect(chart_, &BlockChart::hovered, this,
            [this](std::optional<size_t> index) { describe(index.value_or(marked_)); });
    connect(chart_, &BlockChart::chosen, this,
            [this](size_t index) { emit weightChosen({block_.start.row, block_.start.column + index}); });
}

void BlockSection::setSubject(const Subject& subject) {
    subject_ = subject;
    lane_.abandon();
    block_ = {};
    setHeading(tr("Block"));
    chart_->setBlock(block_, 0);
    scales_->clear();
    numbers_->clear();
    caption_->clear();
}

void BlockSection::showWeight(const analysis::Position& weight) {
    // Even one block may have to come from a slow disk.
    lane_.start(
        {},
        [subject = subject_, weight](const Progress&) {
            return analysis::blockAt(subject.file(), subject.tensor(), weight);
        },
        [this, weight](const Block& block) { adopt(block, weight.column - block.start.column); },
        [this](const Failure& failure) {
            setSubject(subject_);
            caption_->setText(failure.text);
        });
}

void BlockSection::adopt(const Block& block, size_t marked) {
    if (block_.values.empty() || block.start != block_.start) numbers_->setPlainText(listing(block));
    block_ = block;
    marked_ = marked;
    const QString row = numberText(static_cast<qint64>(block.start.row));
    setHeading(block.codes.empty()
                   ? tr("Part of row %1").arg(row)
                   : tr("Block %1 of row %2").arg(numberText(static_cast<qint64>(block.index)), row));
    scales_->setText(scalesText(block));
    chart_->setBlock(block, marked);
    describe(marked);
}

void BlockSection::describe(size_t index) {
    const uint64_t column = block_.start.column + index;
    QStringList facts{tr("Column %1: %2")
                          .arg(numberText(static_cast<qint64>(column)), weightText(block_.values[index], 4))};
    if (!block_.codes.empty()) {
        facts << tr("code %1").arg(valueText(block_.codes[index]))
              << groupText(block_, groupOf(block_, index), 3);
    }
    caption_->setText(joinFacts(facts));
}

}  // namespace qs::ui

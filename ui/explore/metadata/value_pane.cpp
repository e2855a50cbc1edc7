#include "explore/metadata/value_pane.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QPlainTextEdit>

#include "base/arithmetic.h"
#include "base/utf8.h"
#include "common/filter_table.h"
#include "common/pager.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/metadata/metadata_rows.h"

namespace qs::ui {
namespace {

using gguf::ValueType;

/// As much as an editor lays out in a moment.
constexpr size_t partBytes = 16 << 10;

/// Where a part begins: never inside a character.
size_t startOfPart(std::string_view text, size_t part) {
    size_t start = std::min(part * partBytes, text.size());
    for (int step = 0; step < 3 && part > 0 && start < text.size() && continuesCharacter(text[start]); ++step)
        ++start;
    return start;
}

}  // namespace

ValuePane::ValuePane(Jobs& jobs)
    : name_(makeParagraph({}, "heading")),
      facts_(makeParagraph({}, "muted")),
      back_(makeButton(tr("Back"), "link")),
      copy_(makeButton(tr("Copy"), "link")),
      text_(new QPlainTextEdit),
      pager_(new Pager(tr("Part of the value"))),
      elements_(new FilterTable(jobs, tr("Elements"), ElementRows::columns())),
      copying_(jobs) {
    name_->setFont(fixedFont());
    name_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    text_->setAccessibleName(tr("Value of the selected key"));
    text_->setReadOnly(true);
    text_->setTextInteractionFlags(Qt::TextSelectableByMouse | Qt::TextSelectableByKeyboard);
    text_->setFont(fixedFont());
    setRole(text_, "code");
    elements_->setPlaceholders(tr("Search by text or index"), tr("This array is empty."));
    connect(back_, &QPushButton::clicked, this, &ValuePane::goBack);
    connect(copy_, &QPushButton::clicked, this, &ValuePane::copy);
    connect(pager_, &Pager::partChanged, this, &ValuePane::showPart);
    connect(elements_, &FilterTable::rowActivated, this, &ValuePane::openElement);

    QHBoxLayout* facts = makeRow();
    facts->addWidget(facts_, 1);
    facts->addWidget(back_);
    facts->addWidget(copy_);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addWidget(name_);
    column->addLayout(facts);
    column->addWidget(text_, 1);
    column->addWidget(pager_);
    column->addWidget(elements_, 1);
    clear();
}

void ValuePane::setValue(const QString& key, const gguf::Value& value) {
    path_ = {{.name = shortened(key, 200), .value = value, .isTable = value.isArray()}};
    elements_->clearQuery();
    showLevel();
}

void ValuePane::clear() {
    path_.clear();
    name_->setText(tr("No key selected"));
    facts_->setText(tr("Select a row to see its whole value."));
    elements_->setRows(nullptr);
    for (QWidget* unused : std::initializer_list<QWidget*>{back_, copy_, pager_, elements_}) unused->hide();
    text_->clear();
    text_->show();
}

void ValuePane::showLevel() {
    const Level& level = path_.back();
    const gguf::Value& value = level.value;
    const bool holdsStrings = value.elementType() == ValueType::String;
    const size_t bytes = holdsStrings && !level.isTable ? value.string(level.element).size() : 0;
    QStringList facts{fromUtf8(level.isTable ? value.typeText() : gguf::typeName(value.elementType()))};
    if (level.isTable) {
        if (value.size() > mostTableRows)
            facts << tr("the first %1 are listed").arg(numberText(mostTableRows));
        if (value.size() > 0 && (holdsStrings || value.elementType() == ValueType::Array))
            facts << tr("double-click to open an element");
        elements_->setRows(std::make_shared<ElementRows>(value));
    } else if (holdsStrings) {
        facts << bytesText(bytes);
    }
    name_->setText(level.name);
    facts_->setText(joinFacts(facts));
    back_->setVisible(path_.size() > 1);
    copy_->show();
    (level.isTable ? static_cast<QWidget*>(text_) : elements_)->hide();
    (level.isTable ? static_cast<QWidget*>(elements_) : text_)->show();
    pager_->setParts(divideUp(bytes, partBytes));
    if (!level.isTable) showPart();
}

void ValuePane::showPart() {
    const Level& level = path_.back();
    if (level.value.elementType() != ValueType::String)
        return text_->setPlainText(fromUtf8(level.value.elementText(level.element)));
    const std::string_view whole = level.value.string(level.element);
    const size_t start = startOfPart(whole, pager_->part());
    const std::string part(whole.substr(start, startOfPart(whole, pager_->part() + 1) - start));
    text_->setPlainText(fromUtf8(gguf::Value::scalar(part).elementText(0)));
}

void ValuePane::openElement(int index) {
    path_.back().element = index;
    const gguf::Value array = path_.back().value;
    const QString name = path_.back().name + u"[%1]"_qs.arg(index);
    if (array.elementType() == ValueType::Array) {
        path_.push_back({.name = name, .value = array.nested(index), .isTable = true});
        elements_->clearQuery();
    } else {
        path_.push_back({.name = name, .value = array, .element = index});
    }
    showLevel();
    if (!path_.back().isTable) text_->setFocus();
}

void ValuePane::goBack() {
    const bool leavesTable = path_.back().isTable;
    path_.pop_back();
    if (leavesTable) elements_->clearQuery();
    showLevel();
    elements_->select(path_.back().element, {path_.back().element});
    elements_->setFocus();
}

void ValuePane::copy() {
    if (path_.back().isTable) return elements_->copyShownRows();
    copying_.start(
        {}, [level = path_.back()](const Progress&) { return wholeElement(level.value, level.element); },
        [](const QString& text) { QGuiApplication::clipboard()->setText(text); },
        [this](const Failure& failure) { facts_->setText(failure.text); });
}

}  // namespace qs::ui

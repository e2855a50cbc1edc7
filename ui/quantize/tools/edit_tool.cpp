#include "quantize/tools/edit_tool.h"

#include <QComboBox>
#include <QDir>
#include <QFileInfo>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <ranges>

#include "base/mapped_file.h"
#include "common/filter_table.h"
#include "common/segments.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "explore/metadata/metadata_rows.h"
#include "quantize/parts.h"

namespace qs::ui {
namespace {

using gguf::ValueType;

/// A longer text would hold up the window.
constexpr size_t longestValue = 256 << 10;

/// In the order of their captions.
QStringList usualKeys() {
    return {u"general.name"_qs, u"tokenizer.chat_template"_qs, u"tokenizer.ggml.bos_token_id"_qs,
            u"tokenizer.ggml.eos_token_id"_qs};
}

bool isTooLong(const gguf::Value& value) {
    return value.elementType() == ValueType::String && value.string().size() > longestValue;
}

QString previewOf(const std::optional<gguf::Value>& value) {
    return value ? fromUtf8(value->preview(200)) : valueText(NAN);
}

}  // namespace

EditTool::EditTool(Jobs& jobs)
    : PlanTool(tr("Edit metadata"), tr("The changes go into a new file, with the same tensors."),
               tr("Changes"), {tr("Key"), tr("Before"), tr("After")}),
      keys_(new FilterTable(jobs, tr("Keys to edit"), KeyRows::columns())),
      usual_(
          new Segments(tr("Common keys"), {tr("Name"), tr("Template"), tr("Start token"), tr("End token")})),
      key_(new QLineEdit),
      type_(new QComboBox),
      value_(new QPlainTextEdit),
      state_(makeParagraph({}, "caption")),
      fromFile_(makeButton(tr("From a file…"), "small")),
      remove_(makeButton(tr("Remove key"), "small")),
      revert_(makeButton(tr("Revert"), "small")),
      reading_(jobs) {
    makeForm();
    keys_->setPlaceholders(tr("Search the keys and their values"), tr("This file holds no metadata."));
    keys_->setColumnShown(KeyRows::Type, false);
    QVBoxLayout* above = makeColumn();
    addCard(above)->addWidget(keys_);
    planColumn()->insertLayout(0, above, 3);

    connect(keys_, &FilterTable::selectionChanged, this, [this] {
        if (const int row = keys_->currentRow(); row >= 0)
            chooseKey(fromUtf8(source()->model->file->metadata().entries()[row].first));
    });
    connect(usual_, &Segments::chosenChanged, this, [this](int index) { chooseKey(usualKeys()[index]); });
    connect(key_, &QLineEdit::textEdited, this, &EditTool::showValue);
    connect(value_, &QPlainTextEdit::textChanged, this, &EditTool::takeValue);
    connect(type_, &QComboBox::activated, this, &EditTool::takeValue);
    connect(remove_, &QPushButton::clicked, this, [this] {
        setEdit(package::Edit{key()});
        showValue();
    });
    connect(revert_, &QPushButton::clicked, this, [this] {
        setEdit(std::nullopt);
        showValue();
    });
    connect(fromFile_, &QPushButton::clicked, this, [this] {
        askForFiles(this, tr("Choose a text file"), QDir::homePath(), false,
                    [this](const QStringList& paths) { readValue(paths.value(0)); });
    });
}

void EditTool::makeForm() {
    key_->setAccessibleName(tr("Key"));
    key_->setPlaceholderText(tr("A key, or a new one"));
    key_->setToolTip(plainToolTip(tr("Pick a key from the list, or type the name of a new one.")));
    type_->setAccessibleName(tr("Type of the value"));
    type_->setToolTip(
        plainToolTip(tr("Automatic keeps the key's type, or gives a new key its usual one. u32 is "
                        "an unsigned integer, i32 a signed one and f32 a floating-point number.")));
    type_->addItem(tr("Automatic"));
    for (uint32_t id = 0; id <= std::to_underlying(ValueType::F64); ++id) {
        if (ValueType{id} != ValueType::Array) type_->addItem(fromUtf8(gguf::typeName(ValueType{id})));
    }
    ignoreWheel(type_);
    value_->setAccessibleName(tr("Value"));
    value_->setTabChangesFocus(true);
    value_->setFont(fixedFont());
    setRole(value_, "code");
    fromFile_->setToolTip(
        plainToolTip(tr("Takes the value from a text file, or a template from a .jinja file or a "
                        "tokenizer_config.json.")));
    revert_->setToolTip(plainToolTip(tr("Goes back to what the source has for this key.")));

    QHBoxLayout* typeRow = makeRow(nullptr, 0, 8);
    typeRow->addWidget(state_, 1);
    typeRow->addWidget(type_);
    QHBoxLayout* buttons = makeRow(nullptr, 0, 6);
    for (QPushButton* button : {fromFile_, remove_, revert_}) buttons->addWidget(button);
    buttons->addStretch();
    form()->addWidget(usual_);
    form()->addWidget(key_);
    form()->addWidget(value_, 1);
    form()->addLayout(typeRow);
    form()->addLayout(buttons);
}

void EditTool::setSource(const SourcePtr& source) {
    PlanTool::setSource(source);
    reading_.abandon();
    edits_.clear();
    keys_->setRows(std::make_shared<KeyRows>(source->model));
    chooseKey(usualKeys().front());
}

QString EditTool::suggestedName() const {
    return source()->fullName + u"-edited"_qs;
}

std::string EditTool::key() const {
    return key_->text().trimmed().toStdString();
}

const gguf::Value* EditTool::original() const {
    return source()->model->file->metadata().find(key());
}

void EditTool::chooseKey(const QString& key) {
    key_->setText(key);
    showValue();
}

void EditTool::showValue() {
    const QSignalBlocker quietValue(value_);
    const QSignalBlocker quietKeys(usual_);
    usual_->choose(static_cast<int>(usualKeys().indexOf(key_->text())));
    const auto edit = edits_.find(key());
    const bool isEdited = edit != edits_.end();
    const gguf::Value* value = original();
    const bool isShown = value && !value->isArray() && !isTooLong(*value);
    value_->setPlainText(isEdited  ? fromUtf8(edit->second.text.value_or(std::string()))
                         : isShown ? wholeElement(*value, 0)
                                   : QString());
    const std::optional<ValueType> type = isEdited ? edit->second.type : std::nullopt;
    type_->setCurrentIndex(type ? type_->findText(fromUtf8(gguf::typeName(*type))) : 0);
    showState();
}

void EditTool::showState() {
    const auto edit = edits_.find(key());
    const bool isRemoved = edit != edits_.end() && !edit->second.text;
    const gguf::Value* value = original();
    const bool isList = value && value->isArray();
    const bool takesValue = !key().empty() && !isList;
    for (QWidget* control : std::initializer_list<QWidget*>{value_, type_, fromFile_})
        control->setEnabled(takesValue);
    remove_->setEnabled(value && !isRemoved);
    revert_->setEnabled(edit != edits_.end());
    state_->setText(isRemoved                      ? tr("It will be removed.")
                    : isList                       ? tr("A list can only be removed.")
                    : value && isTooLong(*value)   ? tr("Too long to show. Typing replaces it.")
                    : key().ends_with("_token_id") ? tr("A token's number, or its text.")
                    : value ? tr("Type in the source: %1").arg(fromUtf8(value->typeText()))
                            : tr("The source has no such key."));
}

void EditTool::takeValue() {
    // toPlainText() would turn no-break spaces into plain ones.
    const QString text = value_->document()->toRawText().replace(QChar::ParagraphSeparator, u'\n');
    setEdit(package::Edit{key(), text.toStdString(),
                          package::scalarTypeNamed(type_->currentText().toStdString())});
}

void EditTool::readValue(const QString& path) {
    reading_.start(
        tr("Reading %1…").arg(QFileInfo(path).fileName()),
        [file = toPath(path), isTemplate = key().starts_with("tokenizer.chat_template")](const Progress&) {
            std::string text = isTemplate ? package::readChatTemplate(file) : readText(file, longestValue);
            if (text.size() > longestValue)
                throw Error("{} is too long to show here. Use the edit command for it.", file.string());
            return text;
        },
        [this, name = key_->text()](const std::string& text) {
            key_->setText(name);
            setEdit(package::Edit{key(), text});
            showValue();
        },
        [this](const Failure& failure) { emit failed(failure.text); });
}

void EditTool::setEdit(const std::optional<package::Edit>& edit) {
    edits_.erase(key());
    if (edit) edits_.emplace(edit->key, *edit);
    showState();
    emit changed();
}

TaskMaker EditTool::taskMaker() {
    const auto edits = std::ranges::to<std::vector>(std::views::values(edits_));
    return [from = source(), edits](const Destination& destination) {
        const Task nothing{.action = tr("Write the edited file"), .hint = tr("Nothing is changed yet.")};
        if (edits.empty()) return Task(nothing);
        const package::EditPlan plan = package::planEdit(from->model->file, edits);
        if (plan.changes.empty()) return Task(nothing);
        const Made made = copyOf(*from, destination.file(), plan.bytes, tr("edited"));
        Task task{.action = nothing.action,
                  .files = {{made.path, made.bytes}},
                  .obstacle = textsOf(plan.breaks).join(u'\n'),
                  .notes = textsOf(plan.notes)};
        for (const auto& [name, before, after] : plan.changes)
            task.rows << QStringList{fromUtf8(name), previewOf(before), previewOf(after)};
        task.steps = {{tr("Write the edited file"), [plan, made](const Progress& progress) {
                           package::writeEdit(plan, made.path, progress);
                           return StepResult{{made}};
                       }}};
        return task;
    };
}

}  // namespace qs::ui

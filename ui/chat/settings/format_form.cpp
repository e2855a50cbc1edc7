#include "chat/settings/format_form.h"

#include <QCheckBox>
#include <QComboBox>

#include "chat/attachments.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "text/chat_template.h"

namespace qs::ui {

FormatForm::FormatForm(Jobs& jobs)
    : template_(new QComboBox),
      preTokenizer_(new QComboBox),
      foldsSystem_(new QCheckBox(tr("System prompt in the first message"))),
      lane_(jobs) {
    QVBoxLayout* column = makeColumn(this, 0, 5);
    const auto addChoice = [&](QComboBox* box, const QString& caption,
                               const std::vector<std::string>& names) {
        box->setAccessibleName(caption);
        box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        ignoreWheel(box);
        box->addItem(tr("The model's own"), QString());
        for (const std::string& name : names)
            box->addItem(tr("Built-in: %1").arg(fromUtf8(name)), fromUtf8(name));
        column->addWidget(makeLabel(caption));
        column->addWidget(box);
    };
    addChoice(template_, tr("Chat template"), text::builtinTemplateNames());
    template_->addItem({});
    addChoice(preTokenizer_, tr("Pre-tokenizer"), text::preTokenizerNames());
    foldsSystem_->setToolTip(tr("For a template that has no place for a system prompt."));
    column->addWidget(foldsSystem_);

    connect(template_, &QComboBox::activated, this, &FormatForm::chooseTemplate);
    connect(preTokenizer_, &QComboBox::activated, this, [this] {
        format_.preTokenizer = preTokenizer_->currentData().toString().toStdString();
        emit edited(chats::Format(format_));
    });
    connect(foldsSystem_, &QCheckBox::clicked, this, [this](bool folds) {
        format_.foldsSystem = folds;
        emit edited(chats::Format(format_));
    });
    showFormat({});
}

void FormatForm::showFormat(const chats::Format& format) {
    format_ = format;
    const int last = template_->count() - 1;
    const bool isOwn = !format.templateSource.empty();
    template_->setItemText(last, isOwn
                                     ? tr("Jinja file: %1").arg(shortened(fromUtf8(format.templateName), 60))
                                     : tr("A Jinja file…"));
    const auto select = [](QComboBox* box, const std::string& name) {
        box->setCurrentIndex(name.empty() ? 0 : box->findData(fromUtf8(name)));
    };
    select(template_, format.templateName);
    if (isOwn) template_->setCurrentIndex(last);
    select(preTokenizer_, format.preTokenizer);
    foldsSystem_->setChecked(format.foldsSystem);
}

void FormatForm::chooseTemplate(int index) {
    if (index == template_->count() - 1) {
        showFormat(chats::Format(format_));
        return chooseTemplateFile();
    }
    format_.templateName = template_->currentData().toString().toStdString();
    format_.templateSource.clear();
    emit edited(chats::Format(format_));
}

void FormatForm::chooseTemplateFile() {
    askForFiles(this, tr("Choose a chat template"), {}, false, [this](const QStringList& paths) {
        const QString& path = paths.front();
        lane_.start(
            tr("Reading the template…"),
            [path](const Progress&) {
                chats::Attachment file = readTextFile(path);
                if (file.text.empty()) throw Error("{} is empty.", file.name);
                const text::ChatTemplate parsed(file.text, {}, {});
                return file;
            },
            [this](const chats::Attachment& file) {
                format_.templateName = file.name;
                format_.templateSource = file.text;
                emit edited(chats::Format(format_));
            },
            [this](const Failure& failure) { emit failed(failure.text); });
    });
}

}  // namespace qs::ui

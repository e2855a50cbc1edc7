#include "chat/composer.h"

#include <QGuiApplication>
#include <QProgressBar>

#include "chat/attachments.h"
#include "chat/message_box.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"

namespace qs::ui {
namespace {

constexpr QLatin1String separator("\n\n");
constexpr int chipsInRow = 3;

}  // namespace

struct Composer::Files {
    std::vector<chats::Attachment> texts;
    QStringList models;
    QStringList failures;
};

Composer::Composer(Jobs& jobs)
    : chips_(makeColumn(nullptr, 0, 4)),
      editor_(new MessageBox(8)),
      think_(makeToggle(tr("Think"))),
      meter_(makeProgressBar(tr("Context in use"))),
      context_(makeLabel({}, "muted")),
      button_(makeButton({}, "primary")),
      lane_(jobs) {
    setRole(this, "card");
    setFocusProxy(editor_);
    editor_->setObjectName("message");
    editor_->setAccessibleName(tr("Message"));
    editor_->setPlaceholderText(tr("Write a message"));
    think_->setObjectName("think");
    think_->setToolTip(
        tr("Let the model think before it answers. Off, a model that always thinks keeps it short."));
    context_->setObjectName("contextMeter");
    meter_->setFixedWidth(56);
    button_->setObjectName("send");
    button_->setMinimumWidth(68);
    QPushButton* choose = makeButton(tr("Attach"));
    choose->setToolTip(tr("Attach text files. You can also drop them here."));

    connect(editor_, &MessageBox::textChanged, this, &Composer::draftChanged);
    connect(this, &Composer::draftChanged, this, &Composer::refresh);
    connect(editor_, &MessageBox::submitted, this, &Composer::submit);
    connect(editor_, &MessageBox::filesPasted, this, &Composer::attach);
    connect(choose, &QPushButton::clicked, this, &Composer::chooseFiles);
    connect(think_, &QPushButton::clicked, this, &Composer::thinkingSwitched);
    connect(button_, &QPushButton::clicked, this, [this] {
        if (mode_ == Mode::CanStop) return emit stopRequested();
        QGuiApplication::inputMethod()->commit();
        submit();
    });

    QHBoxLayout* row = makeRow(nullptr, 0, 10);
    for (QWidget* part : std::initializer_list<QWidget*>{choose, think_, meter_, context_})
        row->addWidget(part);
    row->addStretch();
    row->addWidget(button_);
    QVBoxLayout* column = makeColumn(this, 0, 2);
    column->setContentsMargins(10, 8, gap, gap);
    column->addLayout(chips_);
    column->addWidget(editor_);
    column->addLayout(row);
    showContext(0, 0);
    showThinking({});
    refresh();
}

void Composer::setMode(Mode mode) {
    mode_ = mode;
    refresh();
}

void Composer::showContext(int used, int length) {
    context_->setVisible(length > 0);
    meter_->setVisible(length > 0);
    const auto caption = [&](int count) {
        return tr("Context %1 / %2").arg(numberText(count), numberText(length));
    };
    // A size of its own, or each new count would lay the page out again.
    context_->setFixedSize(context_->fontMetrics().horizontalAdvance(caption(length)) + 2,
                           context_->fontMetrics().height());
    context_->setText(caption(std::min(used, length)));
    meter_->setMaximum(std::max(length, 1));
    meter_->setValue(std::min(used, length));
}

void Composer::showThinking(std::optional<bool> thinking) {
    think_->setVisible(thinking.has_value());
    think_->setChecked(thinking.value_or(false));
}

chats::Draft Composer::draft() const {
    return {editor_->text().toStdString(), attachments_};
}

void Composer::submit() {
    if (mode_ == Mode::CanSend && button_->isEnabled()) emit submitted(draft());
}

bool Composer::holds(const chats::Draft& message) const {
    const QString text = fromUtf8(message.text);
    const bool hasFiles = std::mismatch(message.attachments.begin(), message.attachments.end(),
                                        attachments_.begin(), attachments_.end())
                              .first == message.attachments.end();
    return hasFiles &&
           (text.isEmpty() || editor_->text() == text || editor_->text().startsWith(text + separator));
}

void Composer::remove(const chats::Draft& sent) {
    for (const chats::Attachment& file : sent.attachments) std::erase(attachments_, file);
    showAttachments();
    const QString text = fromUtf8(sent.text);
    if (!editor_->text().startsWith(text)) return;
    const QString rest = editor_->text().mid(text.size());
    editor_->setText(rest.startsWith(separator) ? rest.mid(separator.size()) : rest);
}

void Composer::restore(const chats::Draft& message) {
    attachments_.insert(attachments_.begin(), message.attachments.begin(), message.attachments.end());
    showAttachments();
    if (message.text.empty()) return;
    const QString typed = editor_->text();
    editor_->setText(typed.isEmpty() ? fromUtf8(message.text) : fromUtf8(message.text) + separator + typed);
}

void Composer::chooseFiles() {
    askForFiles(this, tr("Attach text files"), {}, true, [this](const QStringList& paths) { attach(paths); });
}

void Composer::attach(const QStringList& paths) {
    // This job replaces any that is still reading, so it takes those files on as well.
    reading_ += paths;
    const auto read = [all = reading_,
                       room = mostAttachments -
                              std::min(attachments_.size(), mostAttachments)](const Progress& progress) {
        Files files;
        for (const QString& path : all) {
            progress.throwIfCancelled();
            if (isModelFile(path)) {
                files.models << path;
                continue;
            }
            try {
                if (files.texts.size() == room)
                    throw Error("A message takes at most {} files.", mostAttachments);
                files.texts.push_back(readTextFile(path));
            } catch (const Error& error) {
                files.failures << fromUtf8(error.what());
            }
        }
        files.failures.removeDuplicates();
        return files;
    };
    lane_.start(
        tr("Reading files…"), read, [this](const Files& files) { adopt(files); },
        [this](const Failure&) { adopt({}); });
    refresh();
}

void Composer::adopt(const Files& files) {
    reading_.clear();
    for (const chats::Attachment& file : files.texts) {
        if (std::find(attachments_.begin(), attachments_.end(), file) == attachments_.end())
            attachments_.push_back(file);
    }
    showAttachments();
    if (!files.models.isEmpty()) emit modelsGiven(files.models);
    if (!files.failures.isEmpty()) emit attachFailed(files.failures.join(u'\n'));
}

void Composer::showAttachments() {
    while (const std::unique_ptr<QLayoutItem> line{chips_->takeAt(0)}) {
        line->widget()->hide();
        line->widget()->deleteLater();
    }
    QHBoxLayout* row = nullptr;
    for (size_t index = 0; index < attachments_.size(); ++index) {
        if (index % chipsInRow == 0) {
            auto* line = new QWidget;
            row = makeRow(line, 0, 6);
            row->addStretch();
            chips_->addWidget(line);
        }
        const QString name = fromUtf8(attachments_[index].name);
        QPushButton* chip =
            makeButton(plainCaption(fontMetrics().elidedText(name, Qt::ElideMiddle, 110)), "small");
        chip->setIcon(themedIcon(u"x-lg"_qs));
        chip->setIconSize({10, 10});
        chip->setAccessibleName(tr("Remove %1").arg(name));
        chip->setToolTip(
            plainToolTip(tr("Remove %1 (%2)").arg(name, bytesText(attachments_[index].text.size()))));
        connect(chip, &QPushButton::clicked, this, [this, index] {
            attachments_.erase(attachments_.begin() + static_cast<ptrdiff_t>(index));
            showAttachments();
        });
        row->insertWidget(row->count() - 1, chip);
        row->parentWidget()->show();
        chip->show();
    }
    emit draftChanged();
}

void Composer::refresh() {
    const bool stops = mode_ == Mode::CanStop;
    button_->setText(stops ? tr("Stop") : tr("Send"));
    button_->setToolTip(stops ? tr("Stop the reply (Esc)")
                              : tr("Enter sends. Shift+Enter starts a new line."));
    button_->setEnabled(stops || (mode_ == Mode::CanSend && reading_.isEmpty() &&
                                  (!attachments_.empty() || !editor_->isBlank())));
}

}  // namespace qs::ui

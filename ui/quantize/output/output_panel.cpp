#include "quantize/output/output_panel.h"

#include <QDir>
#include <QHeaderView>
#include <QLineEdit>
#include <QMenu>

#include "common/notice.h"
#include "common/settings.h"
#include "common/texts.h"
#include "common/theme.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "quantize/output/task_runner.h"
#include "quantize/parts.h"

namespace qs::ui {
namespace {

namespace fs = std::filesystem;

constexpr const char* folderKey = "quantizeFolder";
constexpr int rowsShown = 4;
constexpr size_t mostFilesListed = 100;

Destination destinationOf(const fs::path& folder, QString name) {
    name = name.trimmed();
    if (name.endsWith(u".gguf", Qt::CaseInsensitive)) name.chop(5);
    if (name.isEmpty()) throw Error("Give the output a name.");
    if (name.contains(u'/') || name == u"." || name == u"..")
        throw Error("A name cannot lead to another folder. Choose the folder above it.");
    return {folder, toPath(name).string()};
}

void requireWritable(const fs::path& folder) {
    const QFileInfo place(fromPath(folder));
    if (!place.isDir()) throw Error("The folder {} is gone. Choose another.", folder.string());
    if (!place.isWritable()) throw Error("You cannot write in {}. Choose another folder.", folder.string());
}

}  // namespace

/// A task, and what the disk has to say about it.
struct OutputPanel::Checked {
    Task task = {};
    std::optional<uint64_t> freeBytes = {};
    std::vector<fs::path> existing = {};
};

OutputPanel::OutputPanel(Jobs& jobs, Settings& settings)
    : settings_(settings),
      chosenFolder_(settings.value(folderKey).toString()),
      form_(new QWidget),
      folder_(makeMenuButton({}, [this](QMenu* menu) { fillFolderMenu(menu); })),
      name_(new QLineEdit),
      files_(makeSmallTable(tr("Files to write"))),
      space_(makeParagraph({}, "caption")),
      message_(makeParagraph()),
      question_(new Notice(u"replaceQuestion"_qs, Notice::Dismissal::Never)),
      button_(makeButton({}, "primary")),
      start_(new QAction(this)),
      runner_(new TaskRunner(jobs)),
      planning_(jobs),
      starting_(jobs) {
    button_->setObjectName(u"startTask"_qs);
    message_->setObjectName(u"taskMessage"_qs);
    message_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    start_->setShortcut(Qt::CTRL | Qt::Key_Return);
    button_->setToolTip(plainToolTip(start_->shortcut().toString(QKeySequence::NativeText)));
    files_->horizontalHeader()->hide();
    files_->setTextElideMode(Qt::ElideLeft);  // The names differ at their ends.
    files_->setSelectionMode(QAbstractItemView::NoSelection);
    setHeadings(files_, {{tr("File"), {}}, {tr("Size"), {}}});

    QVBoxLayout* fields = makeColumn(form_, 0, 6);
    addField(fields, tr("Folder"), tr("Where the new files go."), folder_);
    addField(fields, tr("Name"), tr("What the new files' names begin with."), name_);
    for (QWidget* control : std::initializer_list<QWidget*>{folder_, name_})
        control->setFixedWidth(fontMetrics().height() * 14);
    for (QWidget* part : std::initializer_list<QWidget*>{files_, space_, message_, question_, button_})
        fields->addWidget(part);
    QVBoxLayout* column = makeColumn(this, 0, 8);
    column->addWidget(makeLabel(tr("Output"), "heading"));
    column->addWidget(form_);
    column->addWidget(runner_);

    connect(name_, &QLineEdit::textEdited, this, [this](const QString& name) {
        typedNames_[tool_] = name;
        refresh();
    });
    connect(button_, &QPushButton::clicked, start_, &QAction::trigger);
    connect(start_, &QAction::triggered, this, &OutputPanel::start);
    connect(runner_, &TaskRunner::ended, this, [this] {
        form_->show();
        refresh();
    });
    setTool(nullptr, nullptr);
}

void OutputPanel::setTool(Tool* tool, const SourcePtr& source) {
    const bool isSame =
        source && source_ && (source->path == source_->path || source->convertedFrom == source_->path);
    if (!isSame) typedNames_.clear();
    tool_ = tool;
    source_ = source;
    const auto typed = typedNames_.find(tool);
    name_->setText(typed != typedNames_.end() ? typed->second : tool ? tool->suggestedName() : QString());
    form_->setEnabled(tool != nullptr);
    starting_.abandon();
    showChecked({});
    refresh();
}

fs::path OutputPanel::folder() const {
    return !chosenFolder_.isEmpty() ? toPath(chosenFolder_) : source_ ? source_->outputFolder : fs::path();
}

void OutputPanel::fillFolderMenu(QMenu* menu) {
    addChoice(menu, tr("Beside the source"), chosenFolder_.isEmpty(), [this] {
        chooseFolder({});
    })->setToolTip(plainToolTip(fromPath(source_->outputFolder)));
    if (!chosenFolder_.isEmpty()) addChoice(menu, chosenFolder_, true, [] {});
    menu->addAction(tr("Another &folder…"), this, [this] {
        askForFolder(this, tr("Choose the output folder"), fromPath(folder()),
                     [this](const QString& path) { chooseFolder(path); });
    });
}

void OutputPanel::chooseFolder(const QString& folder) {
    chosenFolder_ = folder;
    settings_.setValue(folderKey, folder);
    refresh();
}

OutputPanel::Check OutputPanel::check() const {
    return [make = tool_->taskMaker(), source = source_, place = folder(),
            name = name_->text()](const Progress&) {
        Checked checked;
        try {
            checked.task = make(destinationOf(place, name));
            requireWritable(place);
            checked.freeBytes = fs::space(place).available;
            for (const package::PlannedFile& file : checked.task.files) {
                if (!source->isFolder()) source->model->file->refuseToOverwrite(file.path);
                if (QFileInfo::exists(fromPath(file.path))) checked.existing.push_back(file.path);
            }
            if (!checked.task.files.empty())
                package::checkOutputs(checked.task.files, package::Existing::Replace);
        } catch (const std::exception&) {
            checked.task.obstacle = currentFailure().text;
        }
        return checked;
    };
}

void OutputPanel::refresh() {
    const QString place = fromPath(folder());
    folder_->setText(
        plainCaption(fontMetrics().elidedText(place, Qt::ElideLeft, folder_->width() - 3 * gap)));
    folder_->setToolTip(plainToolTip(place));
    question_->hide();
    button_->show();
    if (!tool_) return planning_.abandon();
    planning_.start({}, check(), [this](const Checked& checked) { showChecked(checked); });
}

void OutputPanel::showChecked(const Checked& checked) {
    const Task& task = checked.task;
    if (tool_) tool_->showTask(task);
    showFiles(checked);
    const bool blocked = !task.obstacle.isEmpty();
    message_->setText(shortened(blocked ? task.obstacle : task.hint, 400));
    message_->setVisible(!message_->text().isEmpty());
    changeRole(message_, blocked ? "warning" : "caption");
    start_->setText(!task.action.isEmpty() ? task.action : tool_ ? tool_->title() : tr("Write"));
    start_->setEnabled(task.canRun() && !runner_->isRunning());
    button_->setText(start_->text());
    button_->setEnabled(start_->isEnabled());
}

void OutputPanel::showFiles(const Checked& checked) {
    const std::vector<package::PlannedFile>& files = checked.task.files;
    files_->setRowCount(static_cast<int>(std::min(files.size(), mostFilesListed)));
    for (int row = 0; row < files_->rowCount(); ++row) {
        const auto& [path, bytes] = files[row];
        setCell(files_, row, 0, fromPath(path.filename()), fromPath(path))->setFont(smallFont());
        setCell(files_, row, 1, bytes > 0 ? bytesText(bytes) : valueText(NAN))->setFont(smallFont());
    }
    files_->setColumnWidth(1, widthNeeded(files_, 1));
    files_->setFixedHeight(std::min(files_->rowCount(), rowsShown) *
                           files_->verticalHeader()->defaultSectionSize());
    files_->setVisible(!files.empty());

    QStringList facts;
    if (files.size() > 1) {
        facts << tr("%1 files, %2").arg(numberText(std::ssize(files)), bytesText(package::totalBytes(files)));
    }
    if (checked.freeBytes) facts << tr("%1 free").arg(bytesText(*checked.freeBytes));
    if (!checked.existing.empty())
        facts << tr("%1 there already").arg(numberText(std::ssize(checked.existing)));
    space_->setText(joinFacts(facts));
    space_->setVisible(!facts.isEmpty());
}

/// The disk may have changed since the task was shown, so it is checked afresh.
void OutputPanel::start() {
    starting_.start({}, check(), [this](const Checked& checked) {
        showChecked(checked);
        if (!start_->isEnabled()) return;
        checked.existing.empty() ? run(checked.task) : askToReplace(checked);
    });
}

void OutputPanel::askToReplace(const Checked& checked) {
    const QString first = shortened(fromPath(checked.existing.front().filename()), 80);
    const auto more = std::ssize(checked.existing) - 1;
    question_->say(more == 0 ? tr("%1 is there already.").arg(first)
                             : tr("%1 and %2 more are there already.").arg(first, numberText(more)));
    question_->offer(tr("Replace"), [this, task = checked.task](const QString&) { run(task); });
    question_->offer(tr("Change the name"), [this](const QString&) {
        button_->show();
        name_->setFocus();
        name_->selectAll();
    });
    button_->hide();
}

void OutputPanel::run(const Task& task) {
    if (runner_->isRunning()) return;
    start_->setEnabled(false);
    button_->setEnabled(false);
    form_->hide();
    runner_->start(task.steps);
}

}  // namespace qs::ui

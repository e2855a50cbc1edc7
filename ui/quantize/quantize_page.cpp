#include "quantize/quantize_page.h"

#include <QDir>
#include <QMenu>
#include <QTabBar>

#include "common/notice.h"
#include "common/services.h"
#include "common/tab_tools.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/parts.h"
#include "quantize/output/output_panel.h"
#include "quantize/output/task_runner.h"
#include "quantize/parts.h"
#include "quantize/quants/quants_tool.h"
#include "quantize/source_bar.h"
#include "quantize/tools/edit_tool.h"
#include "quantize/tools/package_tools.h"
#include "quantize/tools/shard_tools.h"
#include "text/tokenizer.h"

namespace qs::ui {
namespace {

constexpr int outputWidth = 20;  // In lines of text.

bool isImportance(const std::filesystem::path& path) {
    if (!QFileInfo(fromPath(path)).isFile()) return false;
    try {
        return gguf::File::open(path)->kind() == gguf::Kind::Imatrix;
    } catch (const Error&) {
        return false;
    }
}

}  // namespace

QuantizePage::QuantizePage(Services& services)
    : services_(services),
      notice_(new Notice(u"quantizeNotice"_qs, Notice::Dismissal::ByUser)),
      quitQuestion_(new Notice(u"quitQuestion"_qs, Notice::Dismissal::Never)),
      sourceBar_(new SourceBar([this](QMenu* menu) { fillSourceMenu(menu); })),
      tabs_(new QTabBar),
      tools_(new QStackedWidget),
      toolOrRefusal_(new NoteOr(tools_)),
      quants_(new QuantsTool(services)),
      output_(new OutputPanel(services.jobs, services.settings)),
      results_(new ResultList),
      body_(new QStackedWidget),
      loading_(services.jobs),
      opening_(services.jobs) {
    addTool(quants_, tr("Makes smaller copies of a model, or converts a Hugging Face folder."));
    addTool(new EditTool(services.jobs), tr("Changes metadata, into a new file."));
    addTool(new SplitTool, tr("Cuts a model into shards that llama.cpp can load."));
    addTool(new MergeTool, tr("Makes one file of a set of shards."));
    addTool(new PackTool, tr("Cuts models into checked segments, for places that limit a file's size."));
    addTool(new JoinTool, tr("Restores a package's original files."));
    body_->addWidget(makeStartView([this] { chooseFile(); }, [this] { chooseFolder(); }));
    body_->addWidget(makeBench());
    QVBoxLayout* column = makeColumn(this, gap);
    column->addWidget(quitQuestion_);
    column->addWidget(notice_);
    column->addWidget(body_, 1);

    addAction(output_->startAction());
    addAction(tr("Choose a source &file…"), this, &QuantizePage::chooseFile);
    addAction(tr("Choose a source fol&der…"), Qt::CTRL | Qt::SHIFT | Qt::Key_O, this,
              &QuantizePage::chooseFolder);
    addActions(quants_->actions());
    addTabKeys(this, tabs_, tools_);

    connect(tabs_, &QTabBar::currentChanged, this, &QuantizePage::showTool);
    connect(sourceBar_, &SourceBar::conversionChosen, this, [this](quant::Type type) {
        load([folder = source_->path, type](const Progress& progress) {
            return openCheckpoint(folder, type, progress);
        });
    });
    connect(quants_, &QuantsTool::converted, this, [this](const SourcePtr& file) {
        if (source_ && source_->path == file->convertedFrom) setSource(file);
    });
    connect(&services.workspace, &Workspace::currentChanged, this, &QuantizePage::followModel);
    followOutput();
}

QWidget* QuantizePage::makeBench() {
    tabs_->setAccessibleName(tr("Tools"));
    tabs_->setFocusPolicy(Qt::StrongFocus);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    QVBoxLayout* left = makeColumn(nullptr, 0, 0);
    left->addWidget(sourceBar_);
    left->addSpacing(8);
    left->addWidget(tabs_);
    left->addWidget(toolOrRefusal_, 1);

    auto* side = new QWidget;
    side->setFixedWidth(fontMetrics().height() * outputWidth);
    QVBoxLayout* right = makeColumn(side);
    addCard(right)->addWidget(output_);
    addCard(right, 1)->addWidget(results_);

    auto* bench = new QWidget;
    QHBoxLayout* row = makeRow(bench);
    row->addLayout(left, 1);
    row->addWidget(side);
    orderTabs(bench);
    return bench;
}

void QuantizePage::addTool(Tool* tool, const QString& help) {
    tools_->addWidget(tool);
    tabs_->setTabToolTip(tabs_->addTab(tool->title()), plainToolTip(help));
    connect(tool, &Tool::failed, notice_, &Notice::say);
    connect(tool, &Tool::changed, this, [this, tool] {
        if (tool == tools_->currentWidget()) output_->refresh();
    });
}

void QuantizePage::followOutput() {
    connect(output_->startAction(), &QAction::triggered, notice_, &QWidget::hide);
    connect(&output_->runner(), &TaskRunner::made, results_, &ResultList::add);
    connect(&output_->runner(), &TaskRunner::failed, this, &QuantizePage::tell);
    connect(&output_->runner(), &TaskRunner::ended, quitQuestion_, &QWidget::hide);
    connect(results_, &ResultList::wanted, this, &QuantizePage::openResult);
}

bool QuantizePage::isWriting() const {
    return output_->runner().isRunning();
}

bool QuantizePage::mayQuit() {
    if (!isWriting() || quits_ || quitQuestion_->isVisible()) {
        output_->runner().cancel();
        return true;
    }
    quitQuestion_->say(
        tr("This page is still at work. Quitting stops it, and keeps only the files that are finished."));
    quitQuestion_->offer(tr("Stop and quit"), [this](const QString&) {
        quits_ = true;
        window()->close();
    });
    quitQuestion_->offer(tr("Keep working"), [](const QString&) {});
    return false;
}

bool QuantizePage::isPlanning() const {
    return loading_.busy() || opening_.busy() || output_->isPlanning() || quants_->isPlanning();
}

void QuantizePage::fillSourceMenu(QMenu* menu) {
    QSet<QString> listed;
    for (const ModelPtr& model : services_.workspace.models()) {
        listed << model->path;
        addChoice(menu, joinFacts({model->fileName, bytesText(model->file->fileBytes())}),
                  source_->model && source_->model->path == model->path, [this, model] { takeModel(model); });
    }
    menu->addSeparator();
    for (const Made& made : results_->results()) {
        if (!made.isModel || listed.contains(fromPath(made.path))) continue;
        addChoice(menu, joinFacts({nameOf(made), bytesText(made.bytes)}), made.path == source_->path,
                  [this, path = fromPath(made.path)] { take(path); });
    }
    menu->addSeparator();
    menu->addAction(tr("A GGUF &file or a package's manifest…"), this, &QuantizePage::chooseFile);
    menu->addAction(tr("A Hugging Face fol&der, or a folder of models…"), this, &QuantizePage::chooseFolder);
}

void QuantizePage::chooseFile() {
    askForFiles(this, tr("Choose a GGUF file or a manifest"),
                source_ ? fromPath(source_->outputFolder) : QDir::homePath(), false,
                [this](const QStringList& paths) { take(paths.value(0)); });
}

void QuantizePage::chooseFolder() {
    askForFolder(this, tr("Choose a Hugging Face folder, or a folder of models"),
                 source_ ? fromPath(source_->outputFolder) : QDir::homePath(),
                 [this](const QString& path) { take(path); });
}

void QuantizePage::take(const QString& path) {
    notice_->hide();
    const bool takesMatrix = source_ && quants_->refusal(*source_).isEmpty();
    loading_.start(
        tr("Reading %1…").arg(QFileInfo(path).fileName()),
        [takesMatrix, place = toPath(path)](const Progress& progress) {
            return takesMatrix && isImportance(place) ? nullptr : openSource(place, progress);
        },
        [this, path](const SourcePtr& source) {
            if (source) return setSource(source);
            tabs_->setCurrentIndex(tools_->indexOf(quants_));
            quants_->useMatrix(toPath(path));
        },
        [this](const Failure& failure) { tell(failure); });
}

/// A model that was only looked at on another page does not push work aside, and the next quant should not be
/// made from the last.
void QuantizePage::showEvent(QShowEvent*) {
    const ModelPtr& model = services_.workspace.current();
    if (source_ && model && (isWriting() || quants_->holdsWork() || isResult(*model))) followed_ = model;
    followModel();
}

void QuantizePage::followModel() {
    const ModelPtr& model = services_.workspace.current();
    const bool isClosed = !model && source_ && source_->model && source_->model == followed_.lock();
    if (isClosed && !isWriting()) setSource(nullptr);
    if (isVisible() && std::exchange(followed_, model).lock() != model && model) takeModel(model);
}

bool QuantizePage::isResult(const Model& model) const {
    return std::ranges::contains(results_->results(), model.path, [](const Made& made) {
        return QFileInfo(fromPath(made.path)).canonicalFilePath();
    });
}

void QuantizePage::takeModel(const ModelPtr& model) {
    load([model](const Progress&) { return std::make_shared<Source>(sourceOf(model)); });
}

void QuantizePage::load(const std::function<SourcePtr(const Progress&)>& open) {
    notice_->hide();
    loading_.start(
        tr("Reading the source…"), open, [this](const SourcePtr& source) { setSource(source); },
        [this](const Failure& failure) { tell(failure); });
}

void QuantizePage::setSource(const SourcePtr& source) {
    source_ = source;
    body_->setCurrentIndex(source ? 1 : 0);
    if (!source) return output_->setTool(nullptr, nullptr);
    sourceBar_->setSource(source);
    const auto takes = [&](int index) {
        return static_cast<Tool*>(tools_->widget(index))->refusal(*source).isEmpty();
    };
    int index = tabs_->currentIndex();
    for (int next = 0; !takes(index) && next < tabs_->count(); ++next) index = next;
    const QSignalBlocker quiet(tabs_);
    if (takes(index)) tabs_->setCurrentIndex(index);
    showTool();
}

/// A tool hears of a source only once it is on show.
void QuantizePage::showTool() {
    tools_->setCurrentIndex(tabs_->currentIndex());
    if (!source_) return;
    auto* tool = static_cast<Tool*>(tools_->currentWidget());
    const QString refusal = tool->refusal(*source_);
    toolOrRefusal_->setNote(refusal);
    output_->setTool(nullptr, source_);
    if (!refusal.isEmpty()) return;
    if (std::exchange(given_[tool], source_) != source_) tool->setSource(source_);
    output_->setTool(tool, source_);
}

void QuantizePage::openResult(const Made& made, ResultView view) {
    notice_->hide();
    opening_.start(
        tr("Opening…"),
        [made, view](const Progress&) {
            return std::pair(
                modelOf(gguf::File::open(made.path)),
                view == ResultView::Compare ? modelOf(gguf::File::open(made.reference)) : nullptr);
        },
        [this, view](const auto& models) {
            followed_ = models.first;
            emit resultWanted(models.first, models.second, view);
        },
        [this](const Failure& failure) { tell(failure); });
}

void QuantizePage::tell(const Failure& failure) {
    if (failure.kind == Failure::Kind::Cancelled) return;
    notice_->say(failure.text);
    if (failure.kind != Failure::Kind::PreTokenizer) return;
    notice_->offer(
        tr("Use this one"), [this](const QString& name) { quants_->usePreTokenizer(name.toStdString()); },
        textsOf(text::preTokenizerNames()));
}

}  // namespace qs::ui

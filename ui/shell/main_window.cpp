#include "shell/main_window.h"

#include <QActionGroup>
#include <QDropEvent>
#include <QFileDialog>
#include <QMenu>
#include <QMimeData>
#include <QStackedWidget>

#include "chat/chat_page.h"
#include "common/notice.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/compare_page.h"
#include "explore/explore_page.h"
#include "quantize/quantize_page.h"
#include "settings/settings_page.h"
#include "shell/header.h"
#include "shell/status_bar.h"
#include "welcome/welcome_page.h"

namespace qs::ui {
namespace {

constexpr const char* geometryKey = "geometry";
constexpr const char* folderKey = "lastFolder";
constexpr size_t quantizePlace = 3;

/// Text boxes would take a dropped file for its path.
void leaveDropsToWindow(const QWidget* owner) {
    for (QWidget* child : owner->findChildren<QWidget*>()) child->setAcceptDrops(false);
}

}  // namespace

MainWindow::MainWindow(Services& services)
    : services_(services),
      rail_(new NavigationRail),
      stack_(new QStackedWidget),
      notice_(new Notice(u"windowNotice"_qs, Notice::Dismissal::ByUser)),
      menu_(new QMenu(this)),
      pageActions_(new QActionGroup(this)),
      open_(addAction(tr("&Open…"), QKeySequence::Open, this, &MainWindow::chooseFiles)),
      close_(
          addAction(tr("&Close file"), Qt::CTRL | Qt::Key_W, &services.workspace, &Workspace::closeCurrent)),
      quit_(addAction(tr("&Quit"), Qt::CTRL | Qt::Key_Q, this, &QWidget::close)),
      welcome_(new WelcomePage(services, open_)) {
    stack_->addWidget(welcome_);
    addPage(new ExplorePage(services), tr("Explore"), u"grid-3x3"_qs, Subject::Model);
    addPage(new ChatPage(services), tr("Chat"), u"chat-left"_qs, Subject::Own);
    addPage(nullptr, tr("Compare"), u"layout-split"_qs, Subject::Model);
    pages_.back().make = [&services] { return new ComparePage(services); };
    addPage(nullptr, tr("Quantize"), u"sliders"_qs, Subject::Own);
    pages_.back().make = [this] { return makeQuantizePage(); };
    addPage(new SettingsPage(services.theme), tr("Settings"), u"gear"_qs, Subject::Application);
    pages_.front().action->setChecked(true);

    layOut();
    followWorkspace();
    showPage();

    leaveDropsToWindow(this);
    setAcceptDrops(true);
    if (!restoreGeometry(services.settings.value(geometryKey).toByteArray())) resize(1280, 800);
}

MainWindow::~MainWindow() {
    findChild<ChatPage*>()->shutDown();
}

void MainWindow::addPage(QWidget* widget, const QString& title, const QString& icon, Subject subject) {
    const bool aboutModel = subject != Subject::Application;
    const auto key = aboutModel ? static_cast<Qt::Key>(Qt::Key_1 + pages_.size()) : Qt::Key_Comma;
    QAction* action = addAction(themedIcon(icon), title, Qt::CTRL | key, this, &MainWindow::showPage);
    action->setToolTip(tr("%1 (%2)").arg(title, action->shortcut().toString(QKeySequence::NativeText)));
    action->setCheckable(true);
    action->setIconVisibleInMenu(false);
    pageActions_->addAction(action);
    rail_->addPage(action, aboutModel ? NavigationRail::Place::Top : NavigationRail::Place::Bottom);
    if (widget) stack_->addWidget(widget);
    pages_.push_back({widget, action, subject});
}

QWidget* MainWindow::makeQuantizePage() {
    auto* page = new QuantizePage(services_);
    connect(page, &QuantizePage::resultWanted, this,
            [this](const ModelPtr& model, const ModelPtr& reference, ResultView view) {
                services_.workspace.add(model);
                pages_[std::to_underlying(view)].action->trigger();
                if (reference) findChild<ComparePage*>()->lineup().startPair(reference, model);
            });
    return page;
}

void MainWindow::layOut() {
    QVBoxLayout* column = makeColumn(nullptr, 0, 0);
    column->addWidget(new Header(services_.workspace, open_, close_, menu_));
    column->addWidget(notice_);
    column->addWidget(stack_, 1);
    column->addWidget(new StatusBar(services_));
    QHBoxLayout* row = makeRow(this, 0, 0);
    row->addWidget(rail_);
    row->addLayout(column, 1);
}

void MainWindow::followWorkspace() {
    Workspace* workspace = &services_.workspace;
    connect(workspace, &Workspace::attemptStarted, notice_, &QWidget::hide);
    connect(workspace, &Workspace::failed, notice_, &Notice::say);
    connect(workspace, &Workspace::currentDamaged, this, [this, workspace](const QString& reason) {
        notice_->say(reason);
        notice_->offer(tr("Open it again"), [workspace, path = workspace->current()->path](const QString&) {
            workspace->open({path});
        });
    });
    connect(workspace, &Workspace::currentChanged, this, [this] {
        notice_->hide();
        showPage();
    });
}

void MainWindow::showPage() {
    const ModelPtr& model = services_.workspace.current();
    // Qt reads [*] in a title as the place for its "modified" mark, unless it is doubled.
    setWindowTitle(model ? QString(model->fileName).replace(u"[*]"_qs, u"[*][*]"_qs) : QString());
    close_->setEnabled(model != nullptr);

    Page& page = *std::find_if(pages_.begin(), pages_.end(),
                               [](const Page& each) { return each.action->isChecked(); });
    const bool isShown = model || page.subject != Subject::Model;
    if (isShown && !page.widget) {
        stack_->addWidget(page.widget = page.make());
        leaveDropsToWindow(page.widget);
    }
    QWidget* shown = isShown ? page.widget : welcome_;
    // Or the window could be no narrower than its widest page.
    for (int index = 0; index < stack_->count(); ++index) {
        QWidget* each = stack_->widget(index);
        each->setSizePolicy(each == shown ? QSizePolicy::Preferred : QSizePolicy::Ignored,
                            QSizePolicy::Preferred);
    }
    stack_->setCurrentWidget(shown);
    shown->setFocus();

    menu_->clear();
    menu_->addActions({open_, close_});
    menu_->addSeparator();
    menu_->addActions(shown->actions());
    menu_->addSeparator();
    menu_->addActions(pageActions_->actions());
    menu_->addSeparator();
    menu_->addAction(quit_);
}

void MainWindow::chooseFiles() {
    auto* dialog =
        new QFileDialog(this, tr("Open GGUF files"), services_.settings.value(folderKey).toString());
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setFileMode(QFileDialog::ExistingFiles);
    // Content decides what a file is: Ollama's models, for one, have no extension.
    dialog->setNameFilters({tr("All files (*)"), tr("GGUF files and packages (*.gguf manifest.json)")});
    connect(dialog, &QFileDialog::filesSelected, this, [this](const QStringList& paths) {
        services_.settings.setValue(folderKey, QFileInfo(paths.value(0)).absolutePath());
        services_.workspace.open(paths);
    });
    dialog->resize(size() * 0.7);
    dialog->open();
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (localFiles(*event->mimeData()).isEmpty()) return;
    // Accepting a proposed move would let the file manager delete the file.
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
    const QStringList paths = localFiles(*event->mimeData());
    // Only the Quantize page has a use for a folder.
    if (QFileInfo(paths.value(0)).isDir()) pages_[quantizePlace].action->trigger();
    if (auto* chat = qobject_cast<ChatPage*>(stack_->currentWidget())) {
        chat->takeFiles(paths);
    } else if (auto* quantize = qobject_cast<QuantizePage*>(stack_->currentWidget())) {
        quantize->take(paths.value(0));
    } else {
        services_.workspace.open(paths);
    }
    event->setDropAction(Qt::CopyAction);
    event->accept();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (auto* quantize = findChild<QuantizePage*>(); quantize && !quantize->mayQuit()) {
        pages_[quantizePlace].action->trigger();
        return event->ignore();
    }
    services_.settings.setValue(geometryKey, saveGeometry());
    QWidget::closeEvent(event);
}

}  // namespace qs::ui

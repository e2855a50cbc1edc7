#include "explore/explore_page.h"

#include <QHideEvent>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "common/notice.h"
#include "common/saver.h"
#include "common/services.h"
#include "common/tab_tools.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "explore/export_menu.h"
#include "explore/health/health_tab.h"
#include "explore/importance/importance_menu.h"
#include "explore/importance/importance_overlay.h"
#include "explore/importance/shown_importance.h"
#include "explore/inspector/inspector.h"
#include "explore/map/overview.h"
#include "explore/metadata/metadata_tab.h"
#include "explore/table/tensor_table.h"
#include "explore/template/template_tab.h"
#include "explore/tokenizer/tokenizer_tab.h"

namespace qs::ui {
namespace {

constexpr int inspectorWidth = 384;

QWidget* inCard(QWidget* content) {
    auto* card = new QFrame;
    setRole(card, "card");
    makeColumn(card, gap)->addWidget(content);
    return card;
}

QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, int stretching) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(gap);
    splitter->setChildrenCollapsible(false);
    splitter->addWidget(first);
    splitter->addWidget(second);
    splitter->setStretchFactor(stretching, 1);
    return splitter;
}

}  // namespace

ExplorePage::ExplorePage(Services& services)
    : exploration_(services.jobs, this),
      importance_(new ImportanceOverlay(exploration_, this)),
      problems_(new Notice(u"problems"_qs, Notice::Dismissal::Never)),
      failure_(new Notice(u"exploreFailure"_qs, Notice::Dismissal::ByUser)),
      tabs_(new QTabBar),
      views_(new QStackedWidget),
      overview_(new Overview(exploration_, *importance_, services.gpuUse)),
      table_(new TensorTable(exploration_, *importance_)),
      inspector_(new Inspector(exploration_, *importance_, services.gpuUse)) {
    addTabs();
    auto* tabbed = new QWidget;
    QVBoxLayout* left = makeColumn(tabbed, 0, 0);
    left->addLayout(makeTabRow(services));
    left->addWidget(views_, 1);
    QWidget* side = inCard(inspector_);
    QSplitter* sides = split(Qt::Horizontal, tabbed, side, 0);
    sides->setSizes({1, inspectorWidth});
    QVBoxLayout* column = makeColumn(this, gap);
    column->addWidget(problems_);
    column->addWidget(failure_);
    column->addWidget(sides, 1);

    connect(tabs_, &QTabBar::currentChanged, this, [this, side](int index) {
        views_->setCurrentIndex(index);
        side->setVisible(index == 0);
    });
    connect(&exploration_, &Exploration::tensorsWanted, this, [this] { tabs_->setCurrentIndex(0); });
    connect(&exploration_, &Exploration::failed, failure_, &Notice::say);
    connect(importance_, &ImportanceOverlay::warned, failure_, &Notice::say);
    connect(importance_, &ImportanceOverlay::loaded, this, [this] {
        failure_->hide();
        tabs_->setCurrentIndex(0);
    });
    connect(&services.workspace, &Workspace::currentChanged, this,
            [this, &services] { showModel(services.workspace.current()); });
}

void ExplorePage::addTabs() {
    tabs_->setAccessibleName(tr("Views of the file"));
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    const auto addTab = [this](const QString& caption, QWidget* view) {
        views_->addWidget(view);
        return tabs_->addTab(caption);
    };
    addTab(tr("Tensors"), split(Qt::Vertical, inCard(overview_), inCard(table_), 1));
    addTab(tr("Metadata"), new MetadataTab(exploration_));
    addTab(tr("Tokenizer"), new TokenizerTab(exploration_));
    addTab(tr("Chat template"), new TemplateTab(exploration_));
    auto* health = new HealthTab(exploration_);
    connect(health, &HealthTab::captionChanged, this,
            [this, index = addTab(tr("Health"), health)](const QString& caption) {
                tabs_->setTabText(index, caption);
            });

    addTabKeys(this, tabs_, views_);
}

QLayout* ExplorePage::makeTabRow(Services& services) {
    auto* saver = new Saver(services.jobs, services.settings, this);
    auto* exports = new ExportMenu(exploration_, *saver, *overview_, *table_, *inspector_, this);
    addAction(exports->menuAction());
    QPushButton* exportButton = makeButton(tr("Export"), "menu");
    exportButton->setMenu(exports);

    QPushButton* importanceButton = makeButton(tr("Importance"), "menu");
    importanceButton->setToolTip(plainToolTip(ShownImportance::explanation()));
    importanceButton->setMenu(new ImportanceMenu(*importance_, services.workspace, this));

    QPushButton* npyButton = makeButton(tr("Export .npy"), "small");
    QAction* npy = exports->tensorAction();
    connect(npyButton, &QPushButton::clicked, npy, &QAction::trigger);
    connect(npy, &QAction::enabledChanged, npyButton, &QWidget::setEnabled);
    inspector_->addButton(npyButton);

    connect(saver, &Saver::failed, failure_, &Notice::say);

    QHBoxLayout* tools = makeRow();
    tools->setContentsMargins(0, 0, 0, 8);
    tools->addWidget(makeReceipt(*saver), 1);
    tools->addWidget(importanceButton);
    tools->addWidget(exportButton);
    QHBoxLayout* row = makeRow();
    row->addWidget(tabs_);
    row->addLayout(tools, 1);
    return row;
}

void ExplorePage::showModel(const ModelPtr& model) {
    failure_->hide();
    exploration_.setModel(model);
    if (!model || model->file->problems().empty()) return problems_->hide();
    // The rest would push the page off the screen, and the Health tab has them all.
    const std::vector<std::string>& problems = model->file->problems();
    const int others = static_cast<int>(problems.size()) - 1;
    problems_->say(shortened(fromUtf8(problems.front()), 500) +
                   (others > 0 ? u' ' + tr("The Health tab lists %Ln more.", nullptr, others) : QString()));
}

void ExplorePage::showEvent(QShowEvent*) {
    exploration_.setWatched(true);
}

void ExplorePage::hideEvent(QHideEvent* event) {
    // A minimised window goes on, as its user may be waiting for the pass to end.
    if (!event->spontaneous()) exploration_.setWatched(false);
}

}  // namespace qs::ui

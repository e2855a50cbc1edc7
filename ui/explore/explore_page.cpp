#include "explore/explore_page.h"

#include <QHideEvent>
#include <QSplitter>
#include <QStackedWidget>
#include <QTabBar>

#include "common/filter_table.h"
#include "common/notice.h"
#include "common/services.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "explore/health/health_tab.h"
#include "explore/inspector/inspector.h"
#include "explore/map/overview.h"
#include "explore/metadata/metadata_tab.h"
#include "explore/table/tensor_table.h"
#include "explore/template/template_tab.h"
#include "explore/tokenizer/tokenizer_tab.h"

namespace qs::ui {
namespace {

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

ExplorePage::ExplorePage(Services& services) : exploration_(services.jobs, this) {
    auto* problems = new Notice(u"problems"_qs, Notice::Dismissal::Never);
    connect(&services.workspace, &Workspace::currentChanged, this, [this, &services, problems] {
        const ModelPtr& model = services.workspace.current();
        exploration_.setModel(model);
        if (!model || model->file->problems().empty()) return problems->hide();
        QStringList lines;
        for (const std::string& problem : model->file->problems()) lines << fromUtf8(problem);
        problems->say(lines.join(u'\n'));
    });

    auto* tabs = new QTabBar;
    tabs->setAccessibleName(tr("Views of the file"));
    tabs->setDrawBase(false);
    tabs->setExpanding(false);
    auto* views = new QStackedWidget;
    const auto addTab = [=](const QString& caption, QWidget* view) {
        views->addWidget(view);
        return tabs->addTab(caption);
    };
    addTab(tr("Tensors"),
           split(Qt::Vertical, inCard(new Overview(exploration_)), inCard(new TensorTable(exploration_)), 1));
    addTab(tr("Metadata"), new MetadataTab(exploration_));
    addTab(tr("Tokenizer"), new TokenizerTab(exploration_));
    addTab(tr("Chat template"), new TemplateTab(exploration_));
    auto* health = new HealthTab(exploration_);
    connect(health, &HealthTab::captionChanged, tabs,
            [tabs, index = addTab(tr("Health"), health)](const QString& caption) {
                tabs->setTabText(index, caption);
            });

    QWidget* inspector = inCard(new Inspector(exploration_));
    inspector->setMinimumWidth(380);
    connect(tabs, &QTabBar::currentChanged, this, [=](int index) {
        views->setCurrentIndex(index);
        inspector->setVisible(index == 0);
    });
    connect(&exploration_, &Exploration::tensorsWanted, tabs, [tabs] { tabs->setCurrentIndex(0); });
    addAction(tr("&Filter"), QKeySequence::Find, this, [views] {
        if (auto* table = views->currentWidget()->findChild<FilterTable*>()) table->focusFilter();
    });

    auto* left = new QWidget;
    QVBoxLayout* tabbed = makeColumn(left, 0, 0);
    tabbed->addWidget(tabs);
    tabbed->addWidget(views, 1);
    QVBoxLayout* column = makeColumn(this, gap);
    column->addWidget(problems);
    column->addWidget(split(Qt::Horizontal, left, inspector, 0), 1);
}

void ExplorePage::showEvent(QShowEvent*) {
    exploration_.setWatched(true);
}

void ExplorePage::hideEvent(QHideEvent* event) {
    // A minimised window goes on, as its user may be waiting for the pass to end.
    if (!event->spontaneous()) exploration_.setWatched(false);
}

}  // namespace qs::ui

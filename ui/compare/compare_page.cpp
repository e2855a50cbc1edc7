#include "compare/compare_page.h"

#include <QMenu>
#include <QSplitter>
#include <QTabBar>

#include "common/notice.h"
#include "common/services.h"
#include "common/tab_tools.h"
#include "common/texts.h"
#include "common/widgets.h"
#include "compare/ask/ask_options.h"
#include "compare/ask/ask_tab.h"
#include "compare/ask/suite_tab.h"
#include "compare/parts.h"
#include "compare/report_maker.h"
#include "compare/tensors/blame_tab.h"
#include "compare/tensors/differences_tab.h"
#include "compare/tensors/maps_tab.h"
#include "compare/tensors/weights_tab.h"
#include "compare/variants/variants_panel.h"

namespace qs::ui {

ComparePage::ComparePage(Services& services)
    : services_(services),
      lineup_(services, this),
      runner_(services.jobs, this),
      measurement_(services.jobs, lineup_, runner_, this),
      saver_(new Saver(services.jobs, services.settings, this)),
      notice_(new Notice(u"compareNotice"_qs, Notice::Dismissal::ByUser)),
      tabs_(new QTabBar),
      views_(new QStackedWidget),
      ask_(new AskTab(services.jobs, lineup_, runner_)),
      suite_(new SuiteTab(services.jobs, lineup_, runner_)),
      weights_(new WeightsTab(services.jobs, lineup_)),
      blame_(new BlameTab(services.jobs, lineup_, measurement_, runner_, *saver_)) {
    auto* variants = new VariantsPanel(services, lineup_, measurement_, runner_);
    addAction(variants->measureAction());
    auto* halves = new QSplitter(Qt::Vertical);
    halves->setHandleWidth(gap);
    halves->setChildrenCollapsible(false);
    halves->addWidget(variants);
    halves->addWidget(makeTabs());
    halves->setStretchFactor(1, 1);
    connect(&lineup_, &Lineup::variantsChanged, this, [this, halves, variants] {
        const int wanted = variants->wantedHeight();
        halves->setSizes({wanted, std::max(height() - wanted - 3 * gap, 1)});
    });
    body_ = new NoteOr(halves);
    QVBoxLayout* column = makeColumn(this, gap);
    column->addWidget(notice_);
    column->addWidget(body_, 1);
    setFocusProxy(ask_);

    QAction* stop = addAction(tr("&Stop"), Qt::Key_Escape, &runner_, &Runner::stop);
    stop->setEnabled(false);
    connect(&runner_, &Runner::changed, this, [this, stop] { stop->setEnabled(!runner_.runsFor(nullptr)); });
    connect(ask_, &AskTab::blameWanted, this, [this](size_t index) {
        showTab(blame_);
        blame_->blameParting(ask_->asker(), index);
    });
    connect(&lineup_, &Lineup::mixAdded, this, [this] {
        showTab(ask_);
        ask_->chatWithSelected();
    });
    connect(&lineup_, &Lineup::factsChanged, this, &ComparePage::showState);
    connect(&services.workspace, &Workspace::currentChanged, this, &ComparePage::followModel);
    followFailures();
    showState();
}

/// The views use the members, so they go first.
ComparePage::~ComparePage() {
    delete body_;
}

QWidget* ComparePage::makeTabs() {
    tabs_->setAccessibleName(tr("Ways to compare"));
    tabs_->setFocusPolicy(Qt::StrongFocus);
    tabs_->setDrawBase(false);
    tabs_->setExpanding(false);
    const auto addTab = [this](const QString& caption, QWidget* view) {
        views_->addWidget(view);
        tabs_->addTab(caption);
    };
    addTab(tr("Ask all"), ask_);
    addTab(tr("Suite"), suite_);
    addTab(tr("Precision"), new MapsTab(lineup_));
    addTab(tr("Differences"), new DifferencesTab(services_.jobs, lineup_));
    addTab(tr("Weights"), weights_);
    addTab(tr("Blame"), blame_);
    connect(tabs_, &QTabBar::currentChanged, views_, &QStackedWidget::setCurrentIndex);
    addTabKeys(this, tabs_, views_);

    auto* tabbed = new QWidget;
    QVBoxLayout* column = makeColumn(tabbed, 0, 0);
    column->addLayout(makeTabRow());
    column->addWidget(views_, 1);
    return tabbed;
}

QLayout* ComparePage::makeTabRow() {
    auto* options = new AskOptions(lineup_);
    connect(views_, &QStackedWidget::currentChanged, options, [this, options] {
        options->setVisible(views_->currentWidget() == ask_ || views_->currentWidget() == suite_);
    });
    connect(&lineup_, &Lineup::endpointsChanged, options, [this, options] {
        if (options->isHidden()) showTab(ask_);
    });
    QPushButton* exportButton = makeButton(tr("Export"), "menu");
    exportButton->setMenu(makeExportMenu());

    QHBoxLayout* tools = makeRow(nullptr, 0, 4);
    tools->setContentsMargins(0, 0, 0, 8);
    tools->addWidget(makeReceipt(*saver_), 1);
    tools->addWidget(options);
    tools->addWidget(exportButton);
    QHBoxLayout* row = makeRow();
    row->addWidget(tabs_);
    row->addLayout(tools, 1);
    return row;
}

QMenu* ComparePage::makeExportMenu() {
    auto* menu = new QMenu(tr("&Export a report"), this);
    const auto addFormat = [this, menu](const QString& kind, const QString& suffix) {
        return menu->addAction(kind + u'…', this, [=, this] {
            if (lineup_.size() == 0) return;
            saver_->save(fromUtf8(lineup_.headers().facts[0].summary.name) + u"-comparison"_qs, suffix, kind,
                         reportOf({lineup_, measurement_, *weights_, blame_->blamer(), ask_->asker(),
                                   suite_->asker()}));
        });
    };
    addFormat(tr("HTML report"), u"html"_qs)->setShortcut(Qt::CTRL | Qt::Key_E);
    addFormat(tr("Markdown"), u"md"_qs);
    addFormat(tr("JSON"), u"json"_qs);
    addAction(menu->menuAction());
    return menu;
}

void ComparePage::showTab(QWidget* view) {
    tabs_->setFocus();
    tabs_->setCurrentIndex(views_->indexOf(view));
}

void ComparePage::followFailures() {
    connect(&lineup_, &Lineup::failed, notice_, &Notice::say);
    connect(saver_, &Saver::failed, notice_, &Notice::say);
    connect(&measurement_, &Measurement::failed, this, &ComparePage::tell);
    connect(ask_, &AskTab::failed, this, &ComparePage::tell);
    connect(suite_, &SuiteTab::failed, this, &ComparePage::tell);
    connect(&blame_->blamer(), &Blamer::failed, this, &ComparePage::tell);
    connect(&lineup_, &Lineup::variantsChanged, notice_, &QWidget::hide);
    connect(&runner_, &Runner::changed, this, [this] {
        if (!runner_.runsFor(nullptr)) notice_->hide();
    });
    connect(
        &runner_, &Runner::blocked, this, [this](const QString& title, const std::function<void()>& action) {
            notice_->say(
                tr("%1 is under way. Two runs at once would take twice the memory, and spoil the timings.")
                    .arg(title));
            notice_->offer(tr("Stop it and go on"),
                           [this, action](const QString&) { runner_.stopThen(action); });
            const auto withdraw = [this, said = notice_->text()] {
                if (notice_->text() == said) notice_->hide();
            };
            connect(&runner_, &Runner::changed, this, withdraw, Qt::SingleShotConnection);
        });
}

void ComparePage::tell(const Failure& failure) {
    if (failure.kind == Failure::Kind::Cancelled) return;
    notice_->say(failure.text);
    if (failure.kind != Failure::Kind::PreTokenizer) return;
    QStringList names;
    for (const std::string& name : text::preTokenizerNames()) names << fromUtf8(name);
    const auto use = [this](const QString& name) {
        ask::Settings settings = lineup_.settings();
        settings.preTokenizer = name.toStdString();
        lineup_.setSettings(settings);
    };
    notice_->offer(tr("Use this one"), use, names);
}

void ComparePage::showEvent(QShowEvent*) {
    followModel();
}

/// Finding siblings reads a folder of headers, so it waits until someone is looking. Closing does not.
void ComparePage::followModel() {
    const ModelPtr& model = services_.workspace.current();
    if (isVisible() || !model) lineup_.follow(model);
}

void ComparePage::showState() {
    const bool appears = body_->currentIndex() != 0 && lineup_.size() > 0;
    body_->setNote(lineup_.size() > 0            ? QString()
                   : lineup_.refusal().isEmpty() ? tr("Looking for the variants of this model…")
                                                 : lineup_.refusal());
    if (appears && isVisible()) setFocus();
}

}  // namespace qs::ui
